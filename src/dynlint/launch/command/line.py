"""Turns the line that a user types into the Python process that it would start."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dynlint.core.errors import UsageError
from dynlint.launch.command import shell
from dynlint.launch.command.launchers import LAUNCHERS, Variables, leading_options
from dynlint.launch.command.scripts import console_scripts
from dynlint.launch.context import Context
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown
from dynlint.project.imports.manifests import MEMBER_MARKS, member_at
from dynlint.project.root import Package, Project, lies_in
from dynlint.source import disk
from dynlint.source.git import ancestors

_PYTHON = re.compile(r"python(3(\.\d+)?t?)?")
_MAX_LAUNCHERS = 8
_UV_SWITCHES = """
active all_extras all_groups all_packages compile_bytecode dev exact frozen isolated locked m
managed_python module n native_tls no_active no_binary no_build no_build_isolation no_cache
no_config no_default_groups no_dev no_editable no_env_file no_index no_managed_python no_progress
no_project no_python_downloads no_sources no_sync offline only_dev preview q qq quiet refresh
reinstall s script system_certs U upgrade v verbose vv
"""


@dataclass(frozen=True)
class Command:
    text: str
    folder: str
    """The working folder."""
    variables: tuple[tuple[str, str | None], ...]
    """What the line and its launcher set. None stands for a value that depends on the machine."""
    file: str
    """The file that is run as `__main__`, or that holds a console script's function."""
    module: str | None
    """That file's dotted name, if it is imported by one. A package gives `package.__main__`."""
    function: str | None
    """The dotted attribute of the module that a console script calls."""
    path: tuple[str, ...]
    """The folders that start `sys.path`, before those of the environment."""
    argv: tuple[str, ...]
    optimize: int = 0
    """How many times `-O` is given. Once drops `assert` statements."""

    def context(self, project: Project) -> Context:
        variables = {
            name: Unknown(f"{name} depends on the machine") if value is None else value
            for name, value in self.variables
        }
        return Context(project.root, self.folder, variables, self.argv, project.search_paths)


def parse_command(text: str, folder: str, project: Project) -> Command:
    """The line as typed in `folder`. Nothing is run. Raises UsageError."""
    try:
        return _Line(text, folder, project).parse()
    except (UsageError, Refused, NotUnderstood) as error:
        shown = " ".join(text[:200].split()) + "…" * (len(text) > 200)
        raise UsageError(f"the command `{shown}`: {error}") from None


class _Line:
    def __init__(self, text: str, folder: str, project: Project) -> None:
        self.text, self.folder, self.project = text, folder, project
        self.variables: Variables = {}

    def parse(self) -> Command:
        *before, last = shell.split(self.text)
        for part in before:
            if len(part) != 2 or part[0].text != "cd":
                raise UsageError("only `cd DIR` may come before `&&`; give each program by itself")
            self._enter(part[1].text)
        while last and (last[0].is_assignment or last[0].text == "env"):
            if (word := last.pop(0)).is_assignment:
                name, _, value = word.text.partition("=")
                self.variables[name] = value
        started: Command | list[str] = [word.text for word in last]
        for _ in range(_MAX_LAUNCHERS):
            assert isinstance(started, list)
            if isinstance(started := self._start(started), Command):
                return started
        raise UsageError("it has too many launchers")

    def _start(self, words: list[str]) -> Command | list[str]:
        """The process, or the words that a launcher passes on."""
        if not words:
            raise UsageError("it names no program")
        name, rest = os.path.basename(words[0]).removesuffix(".exe"), words[1:]
        if _PYTHON.fullmatch(name):
            return self._python(rest)
        if name == "accelerate" and rest[:1] == ["launch"]:
            return self._launch("accelerate-launch", rest[1:])
        if name in LAUNCHERS:
            return self._launch(name, rest)
        if name == "uv" and "run" in rest:
            return self._uv(rest)
        for folder in self._own_folders():
            if target := console_scripts(folder).get(name):
                module, _, function = target.partition(":")
                file = self._module_file(module, self._python_path(), "__init__")
                return self._command(file, module, function, self._python_path(), words)
        if name.endswith(".py"):
            return self._python(words)
        raise UsageError(
            f"{words[0]} isn't python, torchrun, `accelerate launch`, deepspeed, `uv run` or a "
            "console script of this project; give the line that starts Python"
        )

    def _launch(self, name: str, words: list[str]) -> list[str]:
        context = Context(self.project.root, self.folder, self.variables, [name, *words])
        launch = LAUNCHERS[name](words, context)
        self.variables |= launch.variables
        return launch.words

    def _uv(self, words: list[str]) -> list[str]:
        outer, rest = leading_options(words, _UV_SWITCHES)
        if rest[:1] != ["run"]:
            raise UsageError("of uv's commands, only `uv run` starts a program")
        options, rest = leading_options(rest[1:], _UV_SWITCHES)
        options = outer | options
        if "env_file" in options:
            raise UsageError("--env-file isn't read; write its variables before the command")
        if "directory" in options:
            self._enter(options["directory"])
        if {"m", "module"} & options.keys():
            return ["python", "-m", *rest]
        return ["python", *rest] if {"s", "script"} & options.keys() else rest

    def _python(self, words: list[str]) -> Command | list[str]:
        flags, module, rest = _interpreter_options(words)
        if module in LAUNCHERS:
            return self._launch(module, rest)
        reads_variables = not {"E", "I"} & set(flags)
        seen = self.variables if reads_variables else {}
        later = self._python_path() if reads_variables else []
        is_safe = bool({"I", "P"} & set(flags) or seen.get("PYTHONSAFEPATH"))
        optimize = flags.count("O") or int(seen.get("PYTHONOPTIMIZE") not in (None, "", "0"))
        if module is not None:
            path = [*[self.folder] * (not is_safe), *later]
            file = self._module_file(module, path, "__main__")
            if os.path.basename(file) == "__main__.py":
                module = f"{module.removesuffix('.__main__')}.__main__"
            return self._command(file, module, None, path, [file, *rest], optimize)
        if not rest:
            raise UsageError("python is given no file and no module")
        if disk.is_folder(file := self._absolute(rest[0])):
            file, is_safe = os.path.join(file, "__main__.py"), False
        if not disk.is_file(file):
            raise UsageError(f"there is no file {rest[0]} to run in {self.folder}")
        # Python follows a link to find the script's folder.
        is_link = disk.real_path(file) != os.path.join(
            disk.real_path(os.path.dirname(file)), os.path.basename(file)
        )
        first = os.path.dirname(disk.real_path(file) if is_link else file)
        return self._command(file, None, None, [*[first] * (not is_safe), *later], rest, optimize)

    def _command(
        self,
        file: str,
        module: str | None,
        function: str | None,
        path: Sequence[str],
        argv: Sequence[str],
        optimize: int = 0,
    ) -> Command:
        variables = tuple(sorted(self.variables.items()))
        return Command(
            self.text, self.folder, variables, file, module, function, (*path,), (*argv,), optimize
        )

    def _module_file(self, module: str, path: Sequence[str], in_package: str) -> str:
        parts = module.split(".")
        places = [*(Package("", each) for each in path), *self._installed()]
        for name, top, _ in places if all(parts) and os.sep not in module else ():
            prefix = name.split(".") if name else []
            if parts[: len(prefix)] != prefix:
                continue
            stem = os.path.join(top, *parts[len(prefix) :])
            inner = os.path.join(stem, f"{in_package}.py")
            is_package = disk.is_file(os.path.join(stem, "__init__.py"))
            if is_package and not disk.is_file(inner):
                raise UsageError(f"{module} is a package with no __main__.py")
            for file in (inner,) if is_package else (f"{stem}.py", inner):
                if disk.is_file(file):
                    return file
        raise UsageError(
            f"there is no module {module} in the project or on its search path;"
            " if an import hook or setup.py maps it, name its file, as in `python tools/train.py`"
        )

    def _installed(self) -> Iterator[Package]:
        """The project is taken to be installed, as by `pip install -e .`."""
        yield from self.project.packages
        yield from (Package("", each) for each in self.project.source_roots)
        for folder in self._own_folders():
            marks = [name for name in MEMBER_MARKS if disk.exists(os.path.join(folder, name))]
            yield from member_at(folder, marks).packages
            yield from (Package("", os.path.join(folder, "src")), Package("", folder))
        yield from (Package("", each) for each in self.project.search_paths)

    def _own_folders(self) -> list[str]:
        root = self.project.root
        above = (each for each in ancestors(self.folder) if lies_in(each, root))
        return list(dict.fromkeys([*above, root, *(each.folder for each in self.project.members)]))

    def _python_path(self) -> list[str]:
        listed = self.variables.get("PYTHONPATH")
        return [self._absolute(each) for each in listed.split(os.pathsep)] if listed else []

    def _enter(self, folder: str) -> None:
        if not disk.is_folder(self._absolute(folder)):
            raise UsageError(f"there is no folder {folder} in {self.folder}")
        self.folder = self._absolute(folder)

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folder, path))


def _interpreter_options(words: Sequence[str]) -> tuple[str, str | None, list[str]]:
    """The letters of Python's own flags, the module of `-m`, and the words that are left."""
    flags, rest = "", list(words)
    while rest and rest[0].startswith("-") and (word := rest.pop(0)) != "--":
        if not (found := re.fullmatch(r"-(?=.)([bBdEiIOPqRsSuvx]*)(?:([mWX])(.*))?", word)):
            raise UsageError(f"`python {word}` runs no file and no module")
        flags += found[1]
        if found[2] and not (found[3] or rest):
            raise UsageError(f"`python {word}` needs a value")
        value = found[2] and (found[3] or rest.pop(0))
        if found[2] == "m":
            return flags, value, rest
    return flags, None, rest
