"""Reads the syntax of a function, and what the interpreter found out about it."""
