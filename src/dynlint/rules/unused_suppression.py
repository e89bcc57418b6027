"""A suppression comment that silences nothing.

It would hide a later, real finding on the same code. Remove it. This is reported only when asked
for, since a comment may be there for another target or mode.
"""

from dynlint.api import Rule

rule = Rule("DYN002", "unused-suppression", __doc__)
