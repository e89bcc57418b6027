"""Where a project's imports come from: its own layout, and its environment."""
