"""What commits say about themselves. Everything is quoted, nothing invented."""
