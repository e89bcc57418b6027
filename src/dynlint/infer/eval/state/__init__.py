"""What a run knows and changes."""
