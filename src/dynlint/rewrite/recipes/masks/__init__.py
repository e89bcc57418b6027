"""Rewrites of boolean indexing."""
