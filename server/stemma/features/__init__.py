"""What users ask for: functions over a frozen snapshot that return plain data."""
