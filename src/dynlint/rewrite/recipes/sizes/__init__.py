"""Rewrites of arithmetic on sizes."""
