"""Advice fits the line that it is given for."""

import pytest

from tests.rewrite.fixing import findings_in, model

INIT = 'self.ratio = 0.3\nself.spec = "[1]"\nself.segment = Fraction(3, 2)\nself.table = {"a": [1]}'


def advice(body, folder):
    return " ".join(each.suggestion for each in findings_in(folder, model(body, INIT)))


@pytest.mark.parametrize(
    ("size", "says"),
    [
        ("int(n / 4)", "`n // 4`"),
        ("int(n / self.ratio)", "`self.ratio` as a ratio of two ints"),
        ("int(n / 2.5)", "`2.5` as a ratio of two ints"),
        ("int(0.3 * n)", "`0.3` as a ratio of two ints"),
    ],
)
def test_integer_division_is_proposed_only_for_ints(size, says, tmp_path):
    assert says in advice(f"n = x.shape[0]\nreturn x[: {size}]", tmp_path)


@pytest.mark.parametrize(
    ("fixed", "varying"),
    [
        ("json.loads(self.spec)[0]", "len(json.dumps([x.shape[0]]))"),
        ("math.ceil(self.segment)", "math.ceil(self.segment * x.shape[0])"),
        ("nn.Linear(4, 4)(x)", "nn.Linear(x.size(1), 4)(x)"),
        ("np.interp(0.5, [0, 1], [1, 2])", "np.interp(y.numpy(), [0, 1], [1, 2])"),
        ("torch.ones(4, requires_grad=True)", "torch.ones(y.shape, requires_grad=True)"),
    ],
)
def test_the_constructor_is_proposed_only_for_what_reads_no_input(fixed, varying, tmp_path):
    assert "`__init__`" in advice(f"return x * {fixed}", tmp_path)
    said = advice(f"return x * {varying}", tmp_path)
    assert said and "`__init__`" not in said


@pytest.mark.parametrize(
    "size",
    ["int(n / 2.5)", "int(n / self.ratio)", "int(n / 2 / self.ratio)", "int(np.ceil(n / 2.5))"],
)
def test_a_float_divisor_is_never_given_floor_division(size, tmp_path):
    said = advice(f"n = x.shape[0]\nreturn x[: {size}]", tmp_path)
    assert said and "//" not in said


@pytest.mark.parametrize("test", ["x.sum() > 0", "x.sum().item() > 0"])
@pytest.mark.parametrize(
    ("guarded", "says"),
    [
        ("raise ValueError", "`torch._assert_async`"),
        ("LOG.warning('large')", "is_compiling()"),
        ("break", "run every step"),
        ("self.table['a'] = x", "one-off change"),
        ("x = x * 2", "`torch.cond`"),
    ],
)
def test_a_test_is_advised_by_what_it_guards(test, guarded, says, tmp_path):
    body = f"for _ in range(2):\n    if {test}:\n        {guarded}\nreturn x"
    first = findings_in(tmp_path, model(body, INIT))[0]
    assert says in first.suggestion


@pytest.mark.parametrize(
    ("use", "says"),
    [
        ("x[: n + 1]", "decides a size"),
        ("x.new_zeros((n, 4))", "decides a size"),
        ("[x * i for i in range(n)]", "how often a loop runs"),
        ("[x, y][n]", "index with"),
        ("x, n", "read it after the call"),
    ],
)
def test_a_number_is_advised_by_its_use(use, says, tmp_path):
    assert says in advice(f"n = int(y.argmax().item())\nreturn {use}", tmp_path)
