"""Finds what a file compiles, or offers for compiling, and runs it."""
