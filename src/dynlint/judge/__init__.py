"""From events to problems, and from problems to findings and verdicts."""
