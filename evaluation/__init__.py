"""What torch 2.13 did with real code, and a scorer that sets dynlint's answers against it."""
