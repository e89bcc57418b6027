"""Rewrites of older torch calls that Dynamo does not trace."""
