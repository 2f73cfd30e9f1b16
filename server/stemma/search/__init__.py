"""Finding code and decisions by words and by meaning."""
