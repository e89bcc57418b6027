"""Find, decode and parse source files and notebooks."""
