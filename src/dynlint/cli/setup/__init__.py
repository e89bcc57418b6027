"""The parts of `dynlint init`."""
