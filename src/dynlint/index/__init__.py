"""Projects, modules and the names that they bind."""
