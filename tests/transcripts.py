"""Compares the output that a page of the manual shows with real output."""

import re


def blocks(page):
    """The language and text of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)


def assert_shown(shown, output):
    """`...` alone on a line stands for any lines, and within a line for any part of it."""
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )
    assert re.fullmatch(pattern, output), f"The page shows:\n{shown}\nThe output is:\n{output}"
