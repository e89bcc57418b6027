"""Libraries that stand between a script and its model."""
