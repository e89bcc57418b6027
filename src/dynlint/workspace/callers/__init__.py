"""Finds the other files whose analyses may report something in a given one."""
