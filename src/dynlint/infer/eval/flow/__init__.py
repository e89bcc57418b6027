"""Statements and conditions."""
