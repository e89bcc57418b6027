"""The `dynlint` program: picks a command, imports only that one, and turns faults into messages."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from dynlint.cli.streams import say
from dynlint.core.errors import UsageError

COMMANDS = ("check", "init", "rule", "triage", "confirm", "server")
# What other tools call the same things.
_BORROWED_COMMANDS = {"help": "--help", "version": "--version", "explain": "rule", "fix": "--fix"}
_INTERRUPTED = 130


def main() -> NoReturn:
    # Imports and syntax trees make many objects and few cycles, so collecting often is waste.
    gc.set_threshold(100_000, 20, 100)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Runs a command line, and returns its exit code."""
    named = bool(arguments) and arguments[0] in COMMANDS
    command = arguments[0] if named else "check"
    try:
        app = import_module(f"dynlint.cli.{command}").app
        app(list(arguments[named:]), prog_name=f"dynlint {command}" if named else "dynlint")
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except UsageError as error:
        say(f"error: {error}{_command_meant(arguments, str(error))}")
        return 2
    except Exception as error:
        if os.environ.get("DYNLINT_TRACEBACK"):
            raise
        say(f"internal error: {type(error).__name__}: {error}")
        say("This is a fault in dynlint. Set DYNLINT_TRACEBACK=1 to see where it arose.")
        return 2
    return 0


def _command_meant(arguments: Sequence[str], error: str) -> str:
    """A mistyped command is taken for a path, and "no such file" alone would puzzle."""
    word = arguments[0] if arguments else ""
    if not (word.isalpha() and error.startswith(f"{word}: no such file")) or word in COMMANDS:
        return ""
    from difflib import get_close_matches

    known = {**{name: name for name in COMMANDS}, **_BORROWED_COMMANDS}
    close = get_close_matches(word.lower(), known, n=1, cutoff=0.75)
    return f"; did you mean 'dynlint {known[close[0]]}'?" if close else ""
