"""Which torch releases a project targets."""
