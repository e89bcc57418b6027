"""The README shows what dynlint really prints, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
LAST_RELEASE = re.compile(r"(?<= to )2\.\d+$", re.MULTILINE)


def test_the_sample_is_the_start_of_real_output():
    (sample,) = re.findall(r"```text\n(.*?)```", PAGES[0].read_text(), re.DOTALL)
    command = [sys.executable, "-m", "dynlint", "examples", "--no-cache", "--python", "none"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert LAST_RELEASE.sub("", done.stdout).startswith(LAST_RELEASE.sub("", sample))
    assert "found 3 errors" in done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
