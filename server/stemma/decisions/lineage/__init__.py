"""Following a definition back through edits, renames and moves."""
