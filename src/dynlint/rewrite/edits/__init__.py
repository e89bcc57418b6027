"""Builds the edits of one rewrite, and decides whether they are fit to apply."""
