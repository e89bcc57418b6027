"""Reads the line that a user types to start a program."""
