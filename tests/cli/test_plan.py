"""The plan for a compile call, in each format that shows it."""

import json
import re
import subprocess

import pytest

from tests.cli.projects import write

TARGET = "--target-torch 2.13 --python none"
NET = """\
import torch
from torch import nn


def scale(x):
    low = x.min().item()
    high = x.max().item()
    return (x - low) / (high - low)


class Net(nn.Module):
    def forward(self, x):
        x = scale(x)
        if x.sum() > 100:
            print("large")
        return x[:, : (x[0] > 0).sum()]
"""
TRAIN = "import torch\nfrom net import Net\n\ntorch.compile(Net())(torch.randn(2, 4))\n"


@pytest.fixture(autouse=True)
def project(checkout):
    write("net.py", NET)
    write("train.py", TRAIN)


def steps(text):
    return re.findall(r"(?m)^ *\d+\. .*\[(.*)\]\n +(\S.*?)  DYN", text)


def test_steps_follow_the_run_join_one_cause_and_count_down(cli):
    status, out, _ = cli(TARGET)
    assert status == 1 and out.startswith("blocked      train.py:4  Net: 5 breaks\n")
    assert steps(out) == [
        ("5 -> 3 breaks", "net.py:6 and 7"),
        ("3 -> 1 break", "net.py:14"),
        ("1 -> 0 breaks", "net.py:16"),
    ]
    assert "In place of steps 1 and 3, `fullgraph=True`" in out


def test_a_warm_cache_gives_the_same_page_after_lines_have_moved(cli):
    cli(TARGET)
    write("net.py", NET.replace("class Net", "\n\nclass Net"))
    page = f"{TARGET} --output-format html"
    assert cli(page).out == cli(f"{page} --no-cache").out


def test_a_command_is_named_and_keeps_its_diffs_under_require_ready(cli):
    out = cli(f"{TARGET} --command 'python train.py' --require-ready").out
    assert out.startswith("blocked      python train.py\n             train.py:4  Net: 5 breaks\n")
    assert "+ if not torch.compiler.is_compiling() and x.sum() > 100:" in out
    assert out.count("blocked  ") == 1


def test_the_formats_give_the_same_steps(cli):
    items = json.loads(cli(f"{TARGET} --output-format json").out)
    found = {
        item["location"]["row"]: (step["number"], step["breaks_before"], step["breaks_after"])
        for item in items
        for step in item["steps"]
    }
    assert found == {6: (1, 5, 3), 7: (1, 5, 3), 14: (2, 3, 1), 15: (2, 3, 1), 16: (3, 1, 0)}
    markdown = cli(f"{TARGET} --output-format markdown").out
    assert re.findall(r"(?m)^\| (\d) \|.*\| net.py:(\d+).* (\d) breaks? \|", markdown) == [
        ("1", "6", "3"),
        ("2", "14", "1"),
        ("3", "16", "0"),
    ]
    site = json.loads(cli(f"{TARGET} --readiness --output-format json").out)[0]
    assert [each["location"]["row"] for each in site["breaks"]] == [6, 7, 14, 15, 16]
    assert site["settings"][0]["flags"] == ["fullgraph"]
    assert [(each["class"], each["verdict"]) for each in site["modules"]] == [("Net", "blocked")]


def test_lines_without_a_step_are_still_counted(cli):
    write("net.py", NET.replace("> 100:", "> 100:  # dynlint: ignore"))
    out = cli(f"{TARGET} --ignore print-call").out
    assert [gain for gain, _ in steps(out)] == ["5 -> 3 breaks", "3 -> 2 breaks"]
    assert "1 break is suppressed or in the baseline." in out
    assert "Outside the selected rules or the checked files: net.py:15." in out


@pytest.mark.parametrize("flags", ["", "--readiness"])
def test_blocked_never_stands_above_no_findings(cli, flags):
    status, out, _ = cli(f"{TARGET} --ignore DYN1,DYN2 {flags}")
    assert status == 0 and "blocked" in out and "no findings" not in out
    assert "not selected" in out or "Outside the selected rules" in out


def test_an_accepted_plan_takes_two_lines_and_quiet_takes_none(cli):
    cli(f"{TARGET} --write-baseline")
    assert cli(TARGET).out.split("\n\n")[0].split("\n") == [
        "blocked      train.py:4  Net: 5 breaks",
        "             5 breaks are suppressed or in the baseline.",
    ]
    assert cli(f"{TARGET} -q").out == ""


def test_readiness_names_a_file_that_it_could_not_read(cli):
    write("broken.py", "def (")
    assert "broken.py:1:5: DYN001 unreadable-source" in cli(f"{TARGET} --readiness").out


def test_a_step_that_two_calls_share_is_spelt_out_once(cli):
    write("train.py", TRAIN + "torch.compile(Net(), dynamic=False)(torch.randn(2, 4))\n")
    out = cli(TARGET).out
    assert len(steps(out)) == 6 and out.count("is_compiling() and") == 1


def test_a_long_plan_fits_sixty_rows_and_show_all_gives_the_rest(cli, monkeypatch):
    helpers = "".join(
        f"def part{n}(x):\n    if x.sum() > {n}:\n        x = x * 2\n    return x\n\n\n"
        for n in range(10)
    )
    calls = "".join(f"    x = part{n}(x)\n" for n in range(10))
    write(
        "train.py", f"import torch\n{helpers}@torch.compile\ndef run(x):\n{calls}run(torch.ones(2))"
    )
    monkeypatch.setenv("COLUMNS", "80")
    short, whole = (cli(f"{TARGET} train.py {flag}").out for flag in ("", "--show-all"))
    assert len(short.splitlines()) <= 60 < len(whole.splitlines())
    assert len(steps(short)) == len(steps(whole)) == 10 and "--show-all adds" in short
    assert max(map(len, whole.splitlines())) <= 80


def test_since_plans_only_what_is_new(cli, checkout):
    (checkout / ".git").rmdir()
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@b commit -qm start"):
        subprocess.run(["git", *words.split()], check=True)
    write("net.py", NET.replace("x = scale(x)", "x = scale(x).unique()[None]"))
    out = cli(f"{TARGET} --since HEAD").out
    assert steps(out) == [("6 -> 5 breaks", "net.py:13")] and "5 breaks are unchanged since" in out
    assert "1 new finding, 0 cured" in cli(f"{TARGET} --since HEAD --output-format html").out


def test_help_opens_with_commands_and_examples_and_lists_every_flag(cli):
    from dynlint.cli.checks.flags import FLAGS

    out = cli("--help").out
    assert re.findall(r"(?m)^(\w.*):$", out)[:3] == [
        "Commands",
        "Examples",
        "What is compiled, and how",
    ]
    assert all(flag.usage in out for flag in FLAGS)
