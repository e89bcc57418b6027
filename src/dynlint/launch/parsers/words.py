"""What the parsers share in reading a list of arguments."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable

from dynlint.launch.annotations import Commands, Record
from dynlint.launch.conversion import no_such
from dynlint.launch.outcomes import Refused


class Words(deque[str]):
    """The arguments that are left."""

    def has_value(self) -> bool:
        return bool(self) and not is_option(self[0])

    def option(self) -> tuple[str, str | None]:
        """Takes `--name` or `--name=value`."""
        name, equals, value = self.popleft().partition("=")
        return name, value if equals else None

    def value(self, name: str, attached: str | None, takes_any: bool = False) -> str:
        """The one value of an option. Some parsers take a word that looks like an option too."""
        if attached is not None:
            return attached
        if not (self.has_value() or (takes_any and self)):
            raise Refused(f"{name} needs a value")
        return self.popleft()


def is_option(word: str) -> bool:
    """By argparse's rule, to which a negative number or a text with spaces is a value."""
    is_value = re.fullmatch(r"-|-\d+|-\d*\.\d+", word) or " " in word.partition("=")[0]
    return word.startswith("-") and not is_value


def no_option(name: str, known: Iterable[str]) -> Refused:
    if name in ("--help", "-h"):
        return Refused("the program would only print its help")
    return no_such("option of the program", name, known)


def subcommand(commands: Commands, name: str) -> Record | Commands:
    if name not in commands.members:
        raise no_such("subcommand of the program", name, commands.members)
    return commands.members[name]
