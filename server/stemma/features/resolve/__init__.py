"""Resolving and verifying the merge that is in progress, or was just made."""
