"""Spreads analyses over worker processes."""
