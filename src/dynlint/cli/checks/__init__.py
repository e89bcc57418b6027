"""The parts of `dynlint check`."""
