"""What one file says, read without looking at any other."""
