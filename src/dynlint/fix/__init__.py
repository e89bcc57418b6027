"""Applies edits to files."""
