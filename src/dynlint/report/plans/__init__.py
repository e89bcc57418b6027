"""The edits that take each compile call to one graph: as data, in words, and for a terminal."""
