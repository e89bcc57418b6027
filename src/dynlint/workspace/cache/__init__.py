"""Results kept on disk between runs."""
