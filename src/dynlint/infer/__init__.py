"""The abstract interpreter. It knows no rule."""
