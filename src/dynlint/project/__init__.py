"""A project's root, its settings, its target release and its environment."""
