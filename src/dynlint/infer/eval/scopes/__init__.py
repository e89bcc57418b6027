"""Names, imports, and what importing a module does."""
