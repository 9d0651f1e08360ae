"""An abstract interpreter that follows people's attributes through Python code, without running it."""
