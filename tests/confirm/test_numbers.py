from array import array
from math import inf, nan

import pytest

from dynlint.confirm.numbers import Numbers, Stored, first_difference

FLOAT = {"dtype": "torch.float32", "epsilon": 2.0**-23}
INT = {"dtype": "torch.int64"}
NUMBER = {"epsilon": 2.0**-52}
GRADIENT = {**FLOAT, "is_gradient": True}


def numbers(path, stored):
    if stored is None:
        return Numbers({}, [])
    elements, fields = stored
    path.write_bytes(array("d", elements).tobytes())
    return Numbers({"it": Stored(path, 0, 8 * len(elements), shape=[len(elements)], **fields)}, [])


@pytest.mark.parametrize(
    ("before", "after", "difference"),
    [
        (([1, nan, inf], FLOAT), ([1.00001, nan, inf], FLOAT), ""),
        (([1, 2], FLOAT), ([1, 2.001], FLOAT), "it went from 2 to 2.001"),
        (([1e-9], FLOAT), ([2e-9], FLOAT), "it went from 1e-09 to 2e-09"),
        (([1, nan], FLOAT), ([nan, 1], FLOAT), "it went from 1 to nan"),
        (([inf], FLOAT), ([-inf], FLOAT), "it went from inf to -inf"),
        (([100000], INT), ([100001], INT), "it went from 100000 to 100001"),
        (([1], FLOAT), ([1, 1], FLOAT), "it went from shape [1] to [2]"),
        (([1], FLOAT), ([1], INT), "it went from torch.float32 to torch.int64"),
        (([0.1], NUMBER), ([0.10000001], FLOAT), ""),
        (([1], FLOAT), None, "it is gone"),
        (None, ([0], FLOAT), "it is new"),
        (None, ([0], GRADIENT), ""),
        (([0.5], GRADIENT), None, "it is gone"),
        (([1e-9], GRADIENT), ([-1e-9], GRADIENT), ""),
        (
            ([1], FLOAT),
            ([1], {**FLOAT, "not_finite": 1}),
            "it went from 0 values that are inf or NaN to 1",
        ),
    ],
)
def test_only_the_last_digits_may_differ(tmp_path, before, after, difference):
    old, new = numbers(tmp_path / "old", before), numbers(tmp_path / "new", after)
    assert first_difference(old, new) == difference


def test_a_value_that_could_not_be_stored_is_not_taken_for_equal():
    assert "could not be read" in first_difference(Numbers({}, []), Numbers({}, ["TypeError"]))
