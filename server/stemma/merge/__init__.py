"""Three texts and their line merge in, a value out. No git, no disk."""
