"""Decisions that only some roles can read, kept in the journal."""
