"""Builders of the rewrites that rules offer."""
