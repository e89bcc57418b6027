"""Finds the files that may use a given one, without analysing any."""
