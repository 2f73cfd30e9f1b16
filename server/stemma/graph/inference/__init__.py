"""Working out, across files, what expressions may hold and so what calls may reach."""
