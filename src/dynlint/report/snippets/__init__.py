"""Draws lines of source: the frame around a finding, and a fix as a diff."""
