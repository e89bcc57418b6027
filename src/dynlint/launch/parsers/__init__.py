"""One module for each library that turns arguments into values."""
