"""What records, docstrings and comments refer to: names, paths and records."""
