"""The project's tests as pytest would collect them, read without running any code."""
