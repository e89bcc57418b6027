"""Rewrites of code that only reports."""
