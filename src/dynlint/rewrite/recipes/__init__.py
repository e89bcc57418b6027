"""Rewrites that rules name, such as "masks.write". Each has a `build(site)`."""
