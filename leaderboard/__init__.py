"""What people see: scores as tables."""
