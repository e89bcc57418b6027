"""An operation on an object that Dynamo has no model of.

Dynamo models tensors and Python's common containers, and reads any class that is written in Python.
Most other objects it can only pass along. It can't index an `array.array`, subtract dates, read a
`multiprocessing.Value`, or set an attribute on a function or on `os.environ`. It also doesn't
follow some of Python's rarer special methods, such as a `__getattr__` that is a builtin.

Do the operation before the compiled call, or keep what it needs in a plain attribute, a list or a
tensor.
"""

from dynlint.api import Problem, Rule, Unsupported

BAD = """
import array
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.gains = array.array("f", [2.0, 0.5])

    def forward(self, x):
        return x * self.gains[0]
"""

GOOD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.gains = [2.0, 0.5]

    def forward(self, x):
        return x * self.gains[0]
"""

rule = Rule("DYN307", "unsupported-operation", __doc__, BAD, GOOD)
rule.in_logs(
    cause="Dynamo cannot trace this operation on this kind of object",
    rewrite="do it outside the compiled code, and pass in the result",
)

_VERBS = {
    "iterate": "go through",
    "next": "take the next element of",
    "length": "take the length of",
    "contains": "search in",
    "get-item": "index",
    "set-item": "set an item of",
    "delete-item": "delete an item of",
    "set-attribute": "set an attribute of",
    "delete-attribute": "delete an attribute of",
    "truth": "test",
    "touch": "make",
    "with-tensor": "combine a tensor with",
    **dict.fromkeys(("enter", "call", "hash", "copy"), ""),
    **dict.fromkeys(("format", "str", "repr"), "make text of"),
    **dict.fromkeys(("equal", "order", "max"), "compare"),
    **dict.fromkeys(("add", "sub", "mul", "truediv", "or", "matmul", "neg"), "compute with"),
}
_OUTSIDE = "do `{}` outside the compiled code"
_FORMS = {
    "issubclass-of-alias": (
        "can't test against an alias from `typing`",
        "use the class from `collections.abc` in `{}`",
    ),
    "unbound-local": (
        "can't catch the error of an unset variable",
        "set `{}` to None beforehand, and test for that",
    ),
    "wrong-arguments": (
        "can't catch the error of a call with the wrong arguments",
        "decide before compiling which arguments `{}` takes",
    ),
    "except-star": ("can't trace `except*`", "use a plain `except`"),
    "exception-keywords": (
        "can't give an exception keywords",
        "pass the arguments of `{}` by position",
    ),
    "own-exception-keywords": (
        "can't give an exception keywords",
        "pass the arguments of `{}` by position",
    ),
    "own-exception-init": (
        "can't run an exception's own `__init__`",
        "raise a built-in exception in place of `{}`",
    ),
    "sorted-objects": (
        "can't sort objects by their own order",
        "give `{}` a `key` that returns a number or a string",
    ),
    "class-assignment": (
        "can't change an object's class",
        "make a new object in place of setting `{}`",
    ),
    "dict-assignment": (
        "can't replace an object's `__dict__`",
        "define `__getattr__` in place of setting `{}`",
    ),
    "builtin-as-getattr": (
        "can't call a `__getattr__` that is a builtin",
        "write `__getattr__` with `def`, so that `{}` can be read",
    ),
    "builtin-as-getter": (
        "can't read a property whose getter is a builtin",
        "write the getter of `{}` with `def`",
    ),
    "partialmethod": ("can't bind a `functools.partialmethod`", "write `{}` as a method"),
    "new-of-builtin": (
        "can't call the `__new__` of a builtin class",
        "make the object before the compiled call, or use the plain class",
    ),
    "optional-typed-dict": (
        "can't make a `TypedDict` that has optional keys",
        "make a plain dict in place of `{}`",
    ),
    "context-decorator": (
        "can't trace a `ContextDecorator`",
        "use it in a `with` inside the function that `{}` calls",
    ),
    "in-place-with-tensor": (
        "hands this operator to the tensor, and not to the object",
        "call the object's method by name in place of `{}`",
    ),
    "tensor-with-object": (
        "hands this operator to the tensor, and not to the object",
        "call the object's method by name in place of `{}`",
    ),
    "repr-of-tensor": (
        "can't take the `repr` of a tensor",
        "return `{}`, and format it outside the compiled code",
    ),
    "text-of-read-number": ("can't make text of a number that was read from a tensor", _OUTSIDE),
    "key-of-tensor-text": (
        "can't look up a key that is formatted from a tensor or an object",
        "format the key of `{}` from Python numbers and strings",
    ),
    "hash-of-read-number": (
        "needs this hash, which is read from a tensor",
        "hash `{}` by a Python value",
    ),
    "groupby-of-tensors": (
        "can't compare tensors to group them",
        "use `torch.unique_consecutive` outside the compiled code",
    ),
    "numpy-picks-item": (
        "holds this numpy index as a tensor",
        "make the index of `{}` an `int` beforehand",
    ),
    "numpy-picks-module": (
        "holds this numpy index as a tensor",
        "make the index of `{}` an `int` beforehand",
    ),
    "delete-global": ("can't delete a global", "set `{}` to None"),
    "stale-proxy": (
        "can't read a mapping proxy once a dict has changed",
        "read the dict itself in `{}`",
    ),
    "set.real": (
        "can't set a part of a complex tensor",
        "make a new tensor with `torch.complex` in place of setting `{}`",
    ),
    "set.imag": (
        "can't set a part of a complex tensor",
        "make a new tensor with `torch.complex` in place of setting `{}`",
    ),
    "made-from-sizes": (
        "makes a tensor subclass only from a tensor",
        "make a tensor first, and use `as_subclass` in place of `{}`",
    ),
    "dispatch-without-flatten": (
        "can't trace a subclass that has `__torch_dispatch__` but no `__tensor_flatten__`",
        "define `__tensor_flatten__` and `__tensor_unflatten__`",
    ),
    "attribute-of-super": (
        "can't read a tensor's attribute through `super()`",
        "give the subclass's attribute another name, and read the tensor's own directly",
    ),
}


@rule.on(Unsupported)
def check(use: Unsupported) -> Problem | None:
    if use.topic != "operation":
        return None
    if use.table == "forms":
        words = _FORMS.get(use.operation)
        message, advice = words or (f"can't trace this use of {use.noun}", _OUTSIDE)
    else:
        verb = _VERBS.get(use.operation, f"trace `{use.operation.removeprefix('builtins.')}` of")
        message = f"can't {verb or use.operation} {use.noun}"
        advice = f"{_OUTSIDE}, or keep what it needs in plain Python values or tensors"
    return Problem(f"Dynamo {message}", use.verdict, advice.format(use.code().rstrip(":")))
