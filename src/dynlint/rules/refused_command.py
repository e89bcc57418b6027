"""A command whose arguments the program's own parser would refuse.

The program would stop before it compiled anything, so no compile call is `ready` under this
command. The message gives the parser's reason. Correct the line that you gave to `--command`, or
the one in the setting `commands`.
"""

from dynlint.api import Rule

rule = Rule("DYN003", "refused-command", __doc__)
