"""Stack frames in the styles that logs use, and whose code each one is."""

from __future__ import annotations

import re
import sys
from functools import lru_cache
from typing import NamedTuple


class Frame(NamedTuple):
    path: str
    """As logged, with forward slashes."""
    row: int
    function: str = ""
    code: str = ""


LONGEST_CODE = 300

_PATH = r"(?P<path>.{1,400}?)"
_ROW = r"(?P<row>\d{1,9})"
_NAME = r"(?P<function><graph break in .*>|[\w.<>]{1,200})"
_SCRIPT = r"(?P<path>(?:[A-Za-z]:)?[^\s:(]{1,400}\.py|<ipython-input-[\w-]+>)"
_STYLES = tuple(
    map(
        re.compile,
        (
            # A log that lost its line ends has the code on the same line.
            rf'File ?"{_PATH}", line {_ROW}(?:, in ?{_NAME}(?P<code>.*))?',
            rf"File {_PATH}, lineno {_ROW}, in {_NAME}",  # draft_export
            rf"<FrameSummary file {_PATH}, line {_ROW} in {_NAME}>",
            rf"File {_PATH}:{_ROW}(?:, in {_NAME}|$)",  # IPython
            rf"(?:Cell|Input) (?P<path>In ?\[\d+\]), line {_ROW}(?:, in {_NAME})?",
            rf"{_SCRIPT}:{_ROW}:? in {_NAME}$",  # pytest and rich
            rf"{_SCRIPT} in {_NAME}\(",  # IPython 7 and Colab, which mark the row further down
        ),
    )
)
_RESUMED = re.compile(
    r"(?:torch_dynamo_resume_in_|<(?:graph break|resume) in )+(.+?)(?:_at_\d+|>)*"
)

_TORCH = re.compile(
    r"""-packages/(?:torch|functorch|torchdynamo|torchinductor|torchgen)/
      | (?:^|/)(?:py)?torch[\w.-]*/torch/
      | (?:^|/)torch/(?:_(?!_)\w+|nn|fx|autograd|export|onnx|jit|func|compiler|testing)/
      | (?:^|/)torch/(?:distributed/|distributions/|optim/|amp/|cuda/|utils/checkpoint\.py)
      | (?:^|/)torch/(?:_tensor|_ops|_compile|_utils_internal|_guards|overrides|utils/_\w+)\.py
      | (?:^|/)(?:_dynamo|_inductor|_functorch|_subclasses|functorch/_src)/
      | (?:^|/)torch(?:dynamo/torchdynamo|inductor(?:_[^/]*)?|_compile_cache)/
      | ^nn/(?:modules/\w+|functional)\.py | ^utils/_\w+\.py | ^torchdynamo/""",
    re.VERBOSE,
)
_SUPPORT = re.compile(
    r"-packages/(?:numpy|scipy|sympy|mpmath|triton|tqdm|loguru|rich|einops|onnxscript|onnx_ir"
    r"|_pytest|pluggy|IPython|ipykernel|setuptools|packaging|typing_extensions)[/.]"
    r"|^<(?!stdin|ipython)|/(?:_pytest|pluggy)/"
)
_STANDARD = re.compile(
    r"(?:/lib(?:64)?/python[\d.]+t?|^[A-Za-z]:/.*/[Ll]ib|/Lib|/python\d+\.zip)/(\w+)(?:\.py$|/)"
)


def parse_frame(text: str) -> Frame | None:
    if not (text.startswith(("File", "Cell")) or " in " in text):
        return None
    for style in _STYLES:
        if found := style.match(text):
            parts = found.groupdict("")
            row, code = int(parts.get("row", 0)), parts.get("code", "").strip()
            return frame_at(parts["path"], row, parts["function"], code)
    return None


def frame_at(path: str, row: int, function: str = "", code: str = "") -> Frame:
    if resumed := _RESUMED.fullmatch(function):
        function = resumed[1]
    if "\\" in path:
        path = re.sub(r"\\+", "/", path)
    return Frame(path[-400:], row, function[:200], code[:LONGEST_CODE])


def is_torch(path: str) -> bool:
    return bool(_TORCH.search(path))


@lru_cache(maxsize=4096)
def is_users(path: str) -> bool:
    """False for torch, Python and the libraries that models call but are not written in."""
    if is_torch(path) or _SUPPORT.search(path):
        return False
    standard = _STANDARD.search(path)
    return not (standard and standard[1] in sys.stdlib_module_names)
