"""The settings that change what analysis finds."""

from __future__ import annotations

from typing import Literal, NamedTuple

from dynlint.core.targets import RELEASES, Release

Mode = Literal["compile", "fullgraph", "export"]


class Request(NamedTuple):
    """How a call site asks for something to be compiled."""

    mode: Mode = "compile"
    dynamic: bool = False
    strict: bool | None = None
    """For export; None leaves it to the release."""
    onnx: bool = False
    assumed: bool = False
    """Nothing was seen to compile it, so its user may as well export it."""


ASSUMED = Request(assumed=True)


class Hints(NamedTuple):
    """What the user says about code that dynlint cannot see, by qualified name."""

    module_bases: tuple[str, ...] = ()
    """Classes that are subclasses of `nn.Module`."""
    returns_tensor: tuple[str, ...] = ()
    compile_guards: tuple[str, ...] = ()
    """Functions that return True while compiling."""
    opaque: tuple[str, ...] = ()
    """Functions whose bodies Dynamo does not trace."""


class VaryingAxes(NamedTuple):
    parameter: str
    """Of the root; empty for every tensor input."""
    axes: tuple[int, ...]


class CommandLine(NamedTuple):
    """The line that starts a program, and the folder in which it is typed."""

    text: str
    folder: str


class AnalysisOptions(NamedTuple):
    releases: tuple[Release, ...] = RELEASES
    mode: Mode | None = None
    """None leaves it to each call site."""
    dynamic: bool = False
    dynamo_flags: tuple[str, ...] = ()
    roots: Literal["modules", "explicit"] = "modules"
    entry_points: tuple[str, ...] = ()
    hints: Hints = Hints()
    plugins: tuple[str, ...] = ()
    """Extra rules: absolute paths of folders, or names in the `dynlint.rules` entry point group."""
    verdicts: bool = False
    """Whether to judge each model class too, which takes a run of its own. Sites always are."""
    varying_axes: tuple[VaryingAxes, ...] = ()
    onnx: bool = False
    """With `mode` "export": the program goes on to ONNX."""
    rewrites: bool = True
    """Whether to build them, which an editor's quick pass does without."""
    command: CommandLine | None = None
    """If it is set, the file is followed as this command runs it, and in no other way."""
