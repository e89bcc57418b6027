"""Finds, from bytes, the files that may use a given one."""
