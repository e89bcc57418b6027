"""Settings from flags and from the project's own files."""
