"""Modules, imports, and the names that they bind."""
