"""A value that Dynamo can't take into compiled code, or hand back from it.

Dynamo converts each argument, attribute and global when compiled code first uses it, and builds
each result again after the graph has run. It can't take in a generator, most other iterators or a
dict's views, a quantized or strided nested tensor, or a numpy array that holds objects or has
negative strides. It can't hand back some objects that exist only in the trace, and it can't compile
a generator function.

Turn an iterator into a list before the call. Copy a reversed array, and keep text in a list. Return
tensors and plain data.
"""

from dynlint.api import Problem, Rule, Unsupported

BAD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weights = {"box": 1.0, "mask": 0.5}.values()

    def forward(self, x):
        return sum(x * weight for weight in self.weights)
"""

GOOD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weights = list({"box": 1.0, "mask": 0.5}.values())

    def forward(self, x):
        return sum(x * weight for weight in self.weights)
"""

rule = Rule("DYN308", "untraceable-value", __doc__, BAD, GOOD)
rule.in_logs(
    cause="Dynamo cannot take this kind of value into compiled code, or hand it back",
    rewrite="pass and return tensors, numbers, and lists or dicts of them",
)

_CURES = {
    "reversed array": "call `.copy()` on the array before the compiled call",
    "array of objects": "keep its elements in a list",
    "quantized tensor": "dequantize it before the compiled call",
    "mkldnn tensor": "call `.to_dense()` on it before the compiled call",
    "strided nested tensor": "make it with `layout=torch.jagged`, or pad it and keep a mask",
}
_LEAVING = {
    "class-by-type-leaves": "a class that was made in the trace",
    "context-manager-leaves": "a context manager that was made in the trace",
    "context-leaves": "the `ctx` of an `autograd.Function`",
    "endless-generator-leaves": "a generator that never ends",
    "stored-generator-leaves": "a generator that is stored on an object",
    "iterator-alone-leaves": "an iterator",
    "id-leaves": "the `id` of an object that was made in the trace",
}


@rule.on(Unsupported)
def check(use: Unsupported) -> Problem | None:
    if use.topic != "value":
        return None
    if use.operation == "generator-as-root":
        advice = "compile the function that makes one element, and loop over it outside"
        return Problem("Dynamo can't compile a generator function", use.verdict, advice)
    if use.operation in _LEAVING or use.subject.startswith("new "):
        advice = "hand back tensors and plain data, and make the object outside the compiled code"
        noun = _LEAVING.get(use.operation, use.noun)
        return Problem(f"Dynamo can't hand back {noun}", use.verdict, advice)
    advice = _CURES.get(use.subject, "turn it into a list before the compiled call")
    return Problem(f"Dynamo can't take in {use.noun} that was made outside", use.verdict, advice)
