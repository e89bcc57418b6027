"""Defining and calling functions."""
