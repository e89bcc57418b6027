"""The questions that an analysis can put to an outlined file. Each is logged as it is asked.

A query is a string: its kind, the class that it is about if any, a colon, and its subject.
"""

WHOLE = "*:"
"""Something read the file in a way that no query describes."""

NAMING = "n"
"""The statements that may bind a name."""
NAMED = "p"
"""The definitions of a name, or for no name the statements between definitions."""
EDGES = "e"
"""As `NAMED`, with the comments and blank lines after each, and what it borders on."""
BODY = "b"
LAST = "l"
DECORATED = "d"
FIND = "f"
"""Whatever spells a word."""
REQUESTS = "r"
"""What compiles something, as opposed to whatever spells "compile"."""
STORES = "s"
BUILDERS = "u"
GLOBALS = "g"
MAY_BIND = "w"
