"""Reads a function's syntax and edits its text. Knows nothing of torch."""
