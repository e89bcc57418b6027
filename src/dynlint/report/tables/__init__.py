"""Tables: the counts by rule, and the verdicts."""
