"""Explains Dynamo's logs and tracebacks."""
