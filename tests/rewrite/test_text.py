"""Rewrites keep the author's comments, strings, indentation and aliases, and respect the target."""

import ast
import math
import random
import subprocess
import sys

import pytest

from dynlint.rewrite.edits.layout import Piece, laid_out
from dynlint.rewrite.edits.wrapping import wrapped
from tests.rewrite.fixing import findings_in, fixed, model

BARE = "class Net(Module):\n    def forward(self, x):\n        print(x.shape)\n        return x\n"


def test_comments_survive_a_branch(tmp_path):
    body = "if x.sum() > 0:  # one\n    # two\n    x = x * 2  # three\nreturn x"
    result = fixed(tmp_path, model(body))
    assert "# one\n        # two\n        # three\n        x = torch.where(" in result


def test_a_guard_indents_code_but_not_strings(tmp_path):
    source = model("print(\n    TEXT,  # why\n)\nreturn x").replace("TEXT", '"""a\n          b"""')
    result = fixed(tmp_path, source)
    assert 'print(\n                """a\n          b""",  # why\n            )' in result


def test_a_guard_indents_with_tabs_where_the_file_does(tmp_path):
    source = "from torch.nn import Module\n" + BARE.replace("    ", "\t")
    assert "is_compiling():\n\t\t\tprint(" in fixed(tmp_path, source)


def test_a_test_over_several_lines_still_parses(tmp_path):
    body = 'if (x.sum()\n        + 1 > 0):\n    raise ValueError("é")\nreturn x'
    assert "_assert_async(~((x.sum()\n" in fixed(tmp_path, model(body))


def test_the_files_own_alias_is_used(tmp_path):
    result = fixed(tmp_path, "import torch as th\nfrom torch.nn import Module\n" + BARE)
    assert "th.compiler.is_compiling()" in result
    assert result.count("import torch") == 1


def test_a_missing_import_is_added_once_below_the_future(tmp_path):
    top = '"""Doc."""\nfrom __future__ import annotations\nimport os\n'
    source = f"{top}from torch.nn import Module\n{BARE}{BARE.replace('Net', 'Other')}"
    result = fixed(tmp_path, source)
    assert result.startswith(f"{top}import torch\nfrom torch.nn")
    assert result.count("is_compiling") == 2


def test_an_import_for_typing_alone_is_not_relied_on(tmp_path):
    top = "from typing import TYPE_CHECKING\nfrom torch.nn import Module\n"
    source = f"{top}if TYPE_CHECKING:\n    import torch\n{BARE}"
    assert fixed(tmp_path, source) == source


def test_a_new_variable_takes_no_name_in_use(tmp_path):
    body = "condition = y\nif x.sum() > 0:\n    x = -x\n    y = -y\nreturn x, y, chosen"
    assert "condition_2 = x.sum() > 0" in fixed(tmp_path, model(body))


@pytest.mark.parametrize(("target", "says"), [(None, True), (">=2.1", True), ("2.6", False)])
def test_the_guard_names_its_release_if_the_target_is_older(target, says, tmp_path):
    (finding,) = findings_in(tmp_path, model("print(1)\nreturn x"), target)
    assert finding.fix.grade == "unsafe"
    assert ("2.3 or newer" in finding.fix.condition) == says


def test_there_is_no_guard_for_a_release_without_it(tmp_path):
    (finding,) = findings_in(tmp_path, model("print(1)\nreturn x"), "2.1")
    assert finding.fix is None


@pytest.mark.parametrize(
    ("target", "grade"), [("2.4", None), (None, "suggestion"), ("2.6", "suggestion")]
)
def test_cond_follows_the_target(target, grade, tmp_path):
    source = model("return x if y.sum() > 0 else x + self.proj(x)", "self.proj = nn.Linear(4, 4)")
    (finding,) = findings_in(tmp_path, source, target)
    assert (finding.fix and finding.fix.grade) == grade


def test_safe_size_arithmetic_keeps_its_value_in_any_surroundings(tmp_path):
    rng = random.Random(0)
    terms = ["h", "w", "h * w", "(h + w)", "(h + 3) * 2", "(h // 2)", "(h % w)", "h * 1.5"]
    places = ["{}", "-{}", "7 - {}", "3 * {}", "{} ** 2", "99 // (1 + {})", "{}.real", "9 % -~{}"]
    roundings = ["int({})", "int(np.ceil({}))", "int(math.floor({}))"]
    quotients = [
        f"{rng.choice(terms)} / {rng.choice(['w', '3', '(w + 1)', '4.0'])}" for _ in range(60)
    ]
    items = [rng.choice(places).format(rng.choice(roundings).format(each)) for each in quotients]
    source = model("h, w = x.shape\nreturn [\n" + "".join(f"    {each},\n" for each in items) + "]")
    returned = ast.parse(fixed(tmp_path, source, unsafe=False)).body[-1].body[0].body[-1].value
    changed = [ast.unparse(each) for each in returned.elts]
    assert sum(" / " not in each for each in changed) > 25
    for h, w in [(h, w) for h in range(12) for w in range(1, 8)]:
        names = {"h": h, "w": w, "math": math, "np": math}
        assert [eval(each, names) for each in changed] == [eval(each, names) for each in items]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("print(\n        x,  # why\n    )", "print(\n            x,  # why\n        )"),
        ("print(x, \\\n        x)", "print(x, \\\n        x)"),
        ('print(t"""a\n    {x}""")', 'print(t"""a\n    {x}""")'),
    ],
)
def test_nesting_keeps_comments_continuations_and_strings_of_any_python(before, after):
    assert laid_out((Piece(before, " " * 4, 0),), " " * 8, " " * 4) == " " * 8 + after


def test_comments_and_strings_decide_no_rewrite(tmp_path):
    body = (
        "if x.sum() > 0:\n    print(json.loads(self.spec)[0])\nreturn x * json.loads(self.spec)[0]"
    )
    plain = model(body, 'self.spec = "[2]"')
    remarks = "# self.spec.append(1); condition, _cached_spec_loads; not while compiling\n"
    assert fixed(tmp_path, plain) != plain
    assert fixed(tmp_path, plain + remarks) == fixed(tmp_path, plain) + remarks


def test_libcst_is_not_loaded_for_findings_without_a_fix(tmp_path):
    (tmp_path / "model.py").write_text(model("print(\n    self.drop(x),\n)\nreturn x[x > 0]"))
    script = (
        "import sys, dynlint; found = dynlint.check('model.py', isolated=True); "
        "print(len(found), 'libcst' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"2 False\n"


def test_a_new_import_goes_to_its_sorted_place(tmp_path):
    body = BARE.replace("print(x.shape)", "x = x * float(np.log(x.shape[0]))")
    rest = "import numpy as np\nfrom torch.nn import Module\n"
    for top, wanted in [
        ("import json\nimport os\n\n", "import json\nimport math\nimport os\n\n"),
        ('"""Doc."""\n\n# For arrays.\n', '"""Doc."""\n\nimport math\n\n# For arrays.\n'),
        ("# Licence\n", "# Licence\nimport math\n\n"),
    ]:
        assert fixed(tmp_path, top + rest + body).startswith(wanted + rest)


def test_a_comment_outlives_its_statement(tmp_path):
    source = model("norm = nn.LayerNorm(4)  # Left untrained.\nreturn norm(x)")
    assert "):\n        # Left untrained.\n        return F.layer_norm(" in fixed(tmp_path, source)


def test_wrapping_a_line_keeps_its_meaning():
    rng = random.Random(0)
    forms = [
        "{} + {}",
        "{} * -{}",
        "f({}, k={})",
        "g[{}, {}]",
        "({} if {} else z)",
        "h({}).sum({})",
    ]
    forms += ["[{} for a, b in {}]", "({}, '), [', {})", "({} and not {})", "m[{} : {}]"]

    def expression(depth):
        if not depth:
            return rng.choice(["name", "é.attribute", "1e-3", "(x,)"])
        return rng.choice(forms).format(expression(depth - 1), expression(depth - 1))

    fitting = 0
    for _ in range(300):
        line = rng.choice(["a = {}", "return {}  # why, (", "a[0] += {}", "{}"]).format(
            expression(3)
        )
        lines = wrapped(line, 50, "    ")
        assert ast.dump(ast.parse("\n".join(lines))) == ast.dump(ast.parse(line))
        fitting += max(map(len, lines)) <= 60
    assert fitting > 200


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (
            "x = x * 2\nm = x > 0\nx[m] = x[m].log() / x[m].sqrt() / x[m].exp()\nreturn x",
            "needs tidying",
        ),
        ("return Variable(x * 2).unique()", "would still break"),
        ("u = x.unique()\nassert not (u > 1).any()\nreturn u", "would still break"),
    ],
)
def test_a_rewrite_that_is_not_worth_merging_is_only_suggested(body, reason, tmp_path):
    source = model(body, top="from torch.autograd import Variable")
    assert fixed(tmp_path, source) == source
    assert any(each.fix and reason in each.fix.condition for each in findings_in(tmp_path, source))


def test_a_short_expression_loses_line_breaks_that_no_longer_line_up(tmp_path):
    source = model("n = int(np.ceil(x.shape[0] /\n                self.k))\nreturn x * n")
    assert "n = math.ceil(x.shape[0] / self.k)\n" in fixed(tmp_path, source)
