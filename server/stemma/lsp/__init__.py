"""The language server: convert, ask a feature, convert back."""
