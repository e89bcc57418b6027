"""Rewrites of what a module builds or keeps."""
