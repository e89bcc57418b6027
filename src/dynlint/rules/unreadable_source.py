"""A file that can't be read or parsed.

Nothing in it was checked, so it is an error whatever rules are selected. The message names the
cause. Repair the file, or list it under `exclude`.
"""

from dynlint.api import Rule

rule = Rule("DYN001", "unreadable-source", __doc__)
