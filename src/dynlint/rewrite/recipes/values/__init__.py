"""Rewrites that keep a value in the graph."""
