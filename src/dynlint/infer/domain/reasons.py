"""Why a value may be unknown, and the operations that may be lost with it."""

from __future__ import annotations

from typing import Final, Literal

Reason = Literal[
    "plain", "opaque", "input", "import", "name", "attribute", "element", "result", "unlisted",
    "decorator", "choice", "captured", "form", "exposed", "patched", "size", "raises", "cycle",
    "limit", "skipped", "flag", "range", "pytree",
]  # fmt: skip

PythonProtocol = Literal[
    "iterate", "enter", "get-item", "set-item", "delete-item", "get-attribute", "set-attribute",
    "delete-attribute", "length", "contains", "operator", "compare", "format", "hash", "truth",
    "raise",
]  # fmt: skip
"""Python's protocols, other than the call."""

Use = (
    PythonProtocol
    | Literal["call", "number", "index", "size", "catch", "statement", "pass", "leave"]
    | Literal["set-up", "backward", "unused", "range", "export"]
)
"""What compiled code does where a gap is left."""


class Why:
    """Plain strings, since enum members are slow."""

    PLAIN: Final = "plain"  # numbers, strings and containers of them, such as an option
    OPAQUE: Final = "opaque"  # an object of a library that isn't read, such as a lock
    INPUT: Final = "input"  # an argument of a compile root: tensors or plain data
    IMPORT: Final = "import"  # it comes from a package that wasn't found
    NAME: Final = "name"  # nothing was seen to bind it
    ATTRIBUTE: Final = "attribute"  # nothing was seen to set it
    ELEMENT: Final = "element"  # it was in a collection whose contents weren't followed
    RESULT: Final = "result"  # of an operation that has no model
    UNLISTED: Final = "unlisted"  # a library call that no table knows to trace
    DECORATOR: Final = "decorator"  # one that couldn't be followed stands around the function
    CHOICE: Final = "choice"  # a library picks its class by a name or a file that is not known
    CAPTURED: Final = "captured"  # data decides a number or size, where no run showed that to trace
    FORM: Final = "form"  # it traces in some forms, and this may not be one
    EXPOSED: Final = "exposed"  # a module was given to code that may have changed it
    PATCHED: Final = "patched"  # set-up code changed torch, or ran code that isn't known
    FLAG: Final = "flag"  # set-up code set a flag of Dynamo's whose effect isn't known
    SIZE: Final = "size"  # it comes from a shape that wasn't followed
    RANGE: Final = "range"  # a guard on a size may not hold for all of a declared range
    PYTREE: Final = "pytree"  # a class crosses the boundary of an export, and may not be registered
    RAISES: Final = "raises"  # the code that should give it raises
    CYCLE: Final = "cycle"  # it depends on itself
    LIMIT: Final = "limit"  # a bound on depth, size or steps was hit
    SKIPPED: Final = "skipped"  # uncompiled code that a summary run doesn't follow
