"""A generated case can be answered twice: by the real library, and by dynlint's model of it."""

import contextlib
import io
import os
import random
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from dynlint.launch.context import Context
from dynlint.launch.outcomes import NotUnderstood, Refused
from tests.launch.binding import build, shown

ANSWERS = Path(__file__).parent.parent / "answers.json"
RECORDED = 120
REFUSED, NOT_UNDERSTOOD = "refused", "not understood"
VARIABLES = {"DYNLINT_TEST_NUMBER": "7", "DYNLINT_TEST_WORD": "true"}


@dataclass
class Case:
    text: str
    real: Callable[[], object]
    """It runs in the case's folder, and is the only part that imports the library."""
    ours: Callable[[Context], object]
    files: dict[str, str] = field(default_factory=dict)


class Dice(random.Random):
    """It draws only from `random()`, the one sequence that every release of Python keeps."""

    def chance(self, share):
        return self.random() < share

    def number(self, least, most):
        return least + int(self.random() * (most - least + 1))

    def pick(self, items):
        return list(items)[self.number(0, len(items) - 1)]

    def some(self, items, least, most):
        return sorted(items, key=lambda _: self.random())[: self.number(least, most)]

    def option(self, name, *values):
        return [f"{name}={values[0]}"] if len(values) == 1 and self.chance(0.4) else [name, *values]


def answer(generate, seed, side):
    case = generate(Dice(seed))
    with tempfile.TemporaryDirectory() as folder:
        for name, text in case.files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        return case, _real(case, folder) if side == "real" else _ours(case, folder)


def _ours(case, folder):
    try:
        return shown(build(case.ours(Context(folder, folder, VARIABLES, ["train.py"]))))
    except Refused:
        return REFUSED
    except NotUnderstood:
        return NOT_UNDERSTOOD


def _real(case, folder):
    start, quiet = os.getcwd(), io.StringIO()
    os.environ.update(VARIABLES)
    os.chdir(folder)
    try:
        with contextlib.redirect_stdout(quiet), contextlib.redirect_stderr(quiet):
            warnings.simplefilter("ignore")
            return shown(case.real())
    except ImportError:
        raise
    except (Exception, SystemExit):
        return REFUSED
    finally:
        os.chdir(start)
