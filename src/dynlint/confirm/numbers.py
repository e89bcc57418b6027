"""What compiled code gave in one run, and how it differs from another's."""

from __future__ import annotations

import math
from array import array
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from dynlint.confirm.running import records

_SINGLE = 2.0**-23
_GRADIENT_NOISE = 1e-6
"""A gradient that should be zero, as of a bias before a norm, is all rounding error."""


class Stored(NamedTuple):
    file: Path
    start: int
    size: int
    text: str | None = None
    dtype: str = ""
    """The tensor's dtype, or "" for a Python number or a numpy value."""
    shape: list[int] | None = None
    epsilon: float = 0
    not_finite: int = 0
    """How many elements are NaN or infinite in the whole tensor, even if it is sampled."""
    code: str = "d"
    is_sampled: bool = False
    is_gradient: bool = False

    def elements(self) -> array[float]:
        with self.file.open("rb") as file:
            file.seek(self.start)
            return array(self.code, file.read(self.size))


class Numbers(NamedTuple):
    values: dict[str, Stored]
    faults: list[str]
    """Why some values could not be stored."""

    def of_compiled_calls(self) -> Numbers:
        return self._replace(values={k: v for k, v in self.values.items() if not is_eager(k)})


def is_eager(text: str) -> bool:
    """Whether a value's key, or a difference in words, is about a call that was not compiled."""
    return "eager call " in text


def read_numbers(folder: Path) -> Numbers:
    """Processes are told apart by their rank, and then by when they first gave a value."""
    processes = [(rows, path) for path in folder.glob("*.index") if (rows := [*records(path)])]
    processes.sort(key=lambda each: (each[0][0]["rank"], each[0][0]["time"]))
    values, faults = {}, []
    for number, (rows, path) in enumerate(processes, 1):
        times: Counter[str] = Counter()
        for row in rows:
            if "fault" in row:
                faults.append(row["fault"])
                continue
            key = row["key"] + (f" in process {number}" if number > 1 else "")
            times[key] += 1
            fields = {name: row[name] for name in Stored._fields if name in row}
            again = f" (time {times[key]})" if times[key] > 1 else ""
            values[key + again] = Stored(path.with_suffix(".data"), **fields)
    return Numbers(values, faults)


def first_difference(before: Numbers, after: Numbers) -> str:
    """The first difference in words; empty if there is none beyond the last digits."""
    if after.faults:
        return f"a value could not be read ({after.faults[0]})"
    for key in {**before.values, **after.values}:
        old, new = before.values.get(key), after.values.get(key)
        if old and new:
            if how := _difference(old, new):
                return f"{key} {how}"
        elif (only := old or new) and not _is_zero_gradient(only):
            return f"{key} is {'gone' if old else 'new'}"
    return ""


def _is_zero_gradient(value: Stored) -> bool:
    """A side that `torch.where` doesn't take gets zeros, where a branch gave it nothing."""
    return value.is_gradient and not value.not_finite and not any(value.elements())


def _difference(old: Stored, new: Stored) -> str:
    if old.text != new.text:
        return f"went from {old.text or 'a number'} to {new.text or 'a number'}"
    if old.shape != new.shape:
        return f"went from shape {old.shape} to {new.shape}"
    if old.dtype and old.dtype != new.dtype:  # A number may become a tensor that holds it.
        return f"went from {old.dtype} to {new.dtype or 'a number'}"
    if old.not_finite != new.not_finite:
        return f"went from {old.not_finite:,} values that are inf or NaN to {new.not_finite:,}"
    wanted, got = old.elements(), new.elements()
    if wanted == got:
        return ""
    # A Python float has most often been read from a float32 tensor.
    epsilon = max(old.epsilon, new.epsilon, _SINGLE if old.epsilon and not old.dtype else 0)
    relative = 0 if not old.epsilon else 1e-9 if epsilon < _SINGLE else max(1e-4, 2 * epsilon)
    typical = math.fsum(abs(each) / len(wanted) for each in wanted if math.isfinite(each))
    absolute = relative * typical / 10 + _GRADIENT_NOISE * old.is_gradient
    for first, second in zip(wanted, got, strict=True):
        is_close = math.isclose(first, second, rel_tol=relative, abs_tol=absolute)
        if not is_close and not (math.isnan(first) and math.isnan(second)):
            return f"went from {first:.7g} to {second:.7g}"
    return ""
