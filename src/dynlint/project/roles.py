"""What a file is for, going by where it lies."""

from __future__ import annotations

import os
import re

_TESTS_AND_DATA = re.compile(
    r"(^|/)((tests?|data|datasets?)/|test_[^/]*$|[^/]*_tests?\.py$|conftest\.py$)"
)


def holds_tests_or_data(path: str, root: str) -> bool:
    return bool(_TESTS_AND_DATA.search(os.path.relpath(path, root).replace(os.sep, "/")))
