"""Tables that were written from runs of small programs, one cell for each."""
