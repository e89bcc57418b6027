"""Random models from a small grammar. They parse, but make no sense and need not run."""

import random
import re
import textwrap

ATOMS = """
x x x y y n items self self.weight self.layer self.blocks self.count self.cache self.flag x.shape
x.shape[0] x.sum() None True 0 1 -1 2.5 1e999 'a' b'a' ... () [] {} helper Box Net torch np super()
""".split()  # noqa: SIM905
CALLEES = """
int float bool str len range list tuple dict set zip enumerate sorted reversed min max sum any all
map filter getattr setattr hasattr isinstance issubclass callable type id iter next print divmod
round abs pow slice super helper Box Pair self self.layer self.method self.blocks partial Fraction
math.ceil math.log math.prod np.ceil np.array copy.deepcopy random.uniform torch.cat torch.where
torch.zeros torch.tensor torch.nonzero torch.cond torch.compile torch.export.export F.one_hot F.pad
torch.compiler.disable torch.repeat_interleave nn.Linear nn.Sequential nn.ModuleDict nn.Parameter
self.register_buffer self.register_forward_hook self.add_module checkpoint Op.apply
""".split()  # noqa: SIM905
METHODS = """
item tolist size view to any max split numpy append extend insert pop remove add get items update
setdefault format join register_hook backward
""".split()  # noqa: SIM905
# E is an expression, A arguments, C a callee, M a method, T a target and B a block.
EXPRESSIONS = (
    *["C(A)"] * 8,
    *["(E).M(A)"] * 4,
    *(f"(E {op} E)" for op in ("+", "*", "/", "//", "%", "**", "<<", "@", "&", "<", "==", "in")),
    *("(E is E)", "(E and E)", "(E or E)", "(not E)", "(-E)", "(~E)", "(E < E < E)", "(E)(A)"),
    *("(E)[E]", "(E)[E:E]", "(E)[E, ::E]", "(E).weight", "(E if E else E)", "(lambda y=E: E)"),
    *("(E, E)", "[E, *E]", "{E, E}", "{E: E, **E}", "[E for y in E if E]", "{E: E for n in E}"),
    *("f'{x:{n}} {y!r}'", "(E for y, n in E)"),
)
ARGUMENTS = ("", "E", "E", "E", "E, E", "E, E, E", "*E", "E, **E", "E, dim=E", "E, key=E")
TARGETS = ("x", "y", "n", "items", "self.count", "self.layer", "self.cache[E]", "x[E]", "(E).data")
STATEMENTS = (
    *["T = E"] * 5,
    *("E", "E", "T += E", "T, T = E", "y, *items = E", "y: E = E", "del T", "assert E, E"),
    *("if E:B", "if E:B\nelse:B", "if (y := E):B", "if E:\n    return E", "if E:\n    raise E"),
    *("for T in E:B", "for y, n in E:B\n    break\nelse:B", "while E:B\n    continue"),
    *("with E as y:B", "try:B\nexcept E as y:B\nfinally:B", "def y(n=E, *items):B\n    yield E"),
    *("@E\ndef y(x):B", "class y(E):\n    n = E"),
    "match E:\n    case [y, *items] if E:\n        E\n    case {'a': n} | Box(n):\n        E",
)
PROGRAM = """\
import collections, copy, math, random, torch, numpy as np, torch.nn.functional as F
from fractions import Fraction
from functools import partial
from torch import nn
from torch.utils.checkpoint import checkpoint
Pair = collections.namedtuple("Pair", "weight count")
def helper(x, y=None, *items, n=2):{}
class Box:
    def __init__(self, x=0, *items):{}
    def __getitem__(self, x):{}
class Op(torch.autograd.Function):
    @staticmethod
    def forward(self, x):{}
class Net(nn.Module):
    def __init__(self, n=3, y=False):
        super().__init__()
        self.weight, self.layer = nn.Parameter(torch.ones(n)), nn.Linear(n, n)
        self.blocks, self.count, self.cache, self.flag = nn.ModuleList([]), 0, dict(), y{}
    def method(self, x, y=1):{}
    def forward(self, x: torch.Tensor, y=None, n: int = 1, *items):{}
"""
_SLOT = re.compile(r"\b[EACMTB]\b")


def random_program(chance: random.Random) -> str:
    def expand(form: str, depth: int) -> str:
        return _SLOT.sub(lambda slot: fill(slot[0], depth + 1), form)

    def fill(slot: str, depth: int) -> str:
        if slot == "B":
            return block(1, 1, depth)
        if slot == "E" and chance.random() < depth * 0.2:
            return chance.choice(ATOMS)
        forms = {"E": EXPRESSIONS, "A": ARGUMENTS, "C": CALLEES, "M": METHODS, "T": TARGETS}
        return expand(chance.choice(forms[slot]), depth)

    def block(length: int, level: int, depth: int = 0) -> str:
        lines = [expand(chance.choice(STATEMENTS), depth) for _ in range(length)]
        if not depth:
            lines.append(expand("return E", depth))
        return "\n" + textwrap.indent("\n".join(lines), "    " * level)

    return PROGRAM.format(block(2, 1), *(block(length, 2) for length in (1, 1, 1, 2, 2, 8)))
