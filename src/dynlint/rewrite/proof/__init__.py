"""What can be proved of an expression: that it is pure, total, new, or of some shape."""
