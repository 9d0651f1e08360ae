"""What generated code does to people, on real rows."""
