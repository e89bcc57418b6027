"""The part of the probe that loads rewritten copies in place of the user's files.

They load under their own names, from wherever Python finds them, so editable installs and paths
relative to `__file__` work as ever. No bytecode of a copy is ever cached.
"""

from __future__ import annotations

import importlib.machinery
import io
import json
import os
import sys
import tokenize
from typing import Any


def install(recorder: Any) -> None:
    with open(os.path.join(recorder.folder, "copies.json"), encoding="ascii") as file:
        copies: dict[str, str] = json.load(file)
    loader: Any = importlib.machinery.SourceFileLoader
    get_code, open_code, open_text = loader.get_code, io.open_code, tokenize.open

    def copy_of(path: Any) -> str | None:
        return copies.get(os.path.realpath(path)) if isinstance(path, str) else None

    def load(path: str) -> Any:
        recorder.write(loaded=os.path.realpath(path))
        return open_code(copies[os.path.realpath(path)])

    def compiled(path: str) -> Any:
        with load(path) as file:
            return compile(file.read(), path, "exec", dont_inherit=True)

    def get_copys_code(self: Any, name: str) -> Any:
        return compiled(self.path) if copy_of(self.path) else get_code(self, name)

    def run_script(event: str, arguments: tuple[Any, ...]) -> None:
        """Python reads a script in C, so this runs the copy first, and exits."""
        if event == "cpython.run_file" and copy_of(arguments[0]):
            main = vars(sys.modules["__main__"])
            main.update(__file__=arguments[0], __cached__=None)
            exec(compiled(arguments[0]), main)
            raise SystemExit

    loader.get_code = get_copys_code
    # runpy reads through the first, and tracebacks, Dynamo's logs and `inspect` through the second.
    vars(io)["open_code"] = lambda path: load(path) if copy_of(path) else open_code(path)
    vars(tokenize)["open"] = lambda filename: open_text(copy_of(filename) or filename)
    if sys.argv and copy_of(sys.argv[0]):
        vars(run_script)["__cantrace__"] = True
        sys.addaudithook(run_script)
