"""What people see: tables, reports, and the leaderboard with its site."""
