import pytest

from dynlint.semantic.module import Module
from dynlint.source.file import read_source
from dynlint.source.syntax import outline

SETS = [
    "self.n = 1",
    "self.n=1",
    "self.n //= 2",
    "self.n >>= 2",
    "self.n: dict[str, int] = {}",
    "a = other.n = 1",
    "self.n, table[i + 1] = pair",
    "(\n    self.n,  # the count\n    # and more\n    b\n) = pair",
    "[self.n\n  , b] = pair",
    "self.n \\\n    = 1",
    "for self.n in items: pass",
    "def inner():\n    if a:\n        self.n = 1",
]
LEAVES = [
    "self.name = 1",
    "self.n.size = 1",
    "self.n[0] = 1",
    "f(self.n, key=1)",
    "a = self.n == 1",
    "'''\nself.n = 1\n'''",
]


@pytest.fixture(params=[False, True], ids=["whole", "outlined"])
def module_with(request, monkeypatch):
    monkeypatch.setattr(outline, "LONG_CLASS", 0)

    def make(statement, method="update"):
        body = statement.replace("\n", "\n        ")
        text = f"class A:\n    def a(self): pass\n    def {method}(self):\n        {body}\nb = 1\n"
        return Module(read_source("/p/m.py", text.encode(), lazily=request.param))

    return make


@pytest.mark.parametrize("statement", SETS + LEAVES)
def test_a_store_is_found_however_it_is_laid_out(module_with, statement):
    assert module_with(statement).stores_of("n").exist == (statement in SETS)


def test_a_constructor_does_not_count(module_with):
    assert not module_with("self.n = 1", "__init__").stores_of("n").exist


def test_a_call_that_builds_an_attribute_is_filed_under_its_class(module_with):
    module = module_with("(self).n = make()\nself.n = 1\nmyself.n = f()\nother.n = f()")
    [(method, call)] = module.builders_of("n")[module.bindings.of("A")[0].statement]
    assert (method.name, call.func.id) == ("update", "make")


def test_globals_that_functions_rebind(module_with):
    assert module_with("global a, b\nc = 'global d'").rebound_globals == {"a", "b"}
