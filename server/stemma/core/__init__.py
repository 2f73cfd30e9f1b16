"""Errors, cancellation, progress and settings."""
