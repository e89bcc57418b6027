"""Python's own semantics. What a library does is asked of the registry that the state holds."""
