"""Errors that users see as a message, never as a traceback."""


class UsageError(Exception):
    """A bad flag, path, setting or stored file. The message names it and the cause."""
