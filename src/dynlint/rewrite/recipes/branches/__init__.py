"""Rewrites of tests on a tensor's value."""
