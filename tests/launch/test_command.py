import os
import pickle
import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dynlint.core.errors import UsageError
from dynlint.launch.command import shell
from dynlint.launch.command.line import parse_command
from dynlint.launch.outcomes import Unknown
from dynlint.project.root import Project

FILES = """
train.py jobs/run.py lab/__init__.py lab/__main__.py lab/cli.py src/kit/__init__.py src/kit/fit.py
"""


@pytest.fixture
def parse(root, write):
    write(dict.fromkeys(FILES.split(), ""))
    return lambda text: parse_command(text, str(root), Project(str(root)))


@pytest.mark.parametrize(
    ("text", "file", "module", "arguments"),
    [
        ("python train.py -m 'a b'", "train.py", None, ["-m", "a b"]),
        ("python3.11 -u -W ignore -Xfaulthandler train.py", "train.py", None, []),
        (".venv/bin/python -um lab --x", "lab/__main__.py", "lab.__main__", ["--x"]),
        ("python -mlab.cli", "lab/cli.py", "lab.cli", []),
        ("python lab", "lab/__main__.py", None, []),
        ("python -m kit.fit", "src/kit/fit.py", "kit.fit", []),
        ("./train.py a", "train.py", None, ["a"]),
        ("cd jobs && A=1 python run.py", "jobs/run.py", None, []),
        (
            "python train.py \\\r\n  --a 1 \\ \n  b=[1,2] ~c # note\n",
            "train.py",
            None,
            ["--a", "1", "b=[1,2]", "~c"],
        ),
        (
            "python train.py 'a=${b}' \"c=\\${d}\" '' e=*",
            "train.py",
            None,
            ["a=${b}", "c=${d}", "", "e=*"],
        ),
        (
            "torchrun --standalone --nproc_per_node=2 train.py --nnodes 3",
            "train.py",
            None,
            ["--nnodes", "3"],
        ),
        ("torchrun --nproc-per-node 8 -m lab.cli a=1", "lab/cli.py", "lab.cli", ["a=1"]),
        ("python -m torch.distributed.run --no-python python train.py", "train.py", None, []),
        (
            "python -m torch.distributed.launch train.py a",
            "train.py",
            None,
            ["--local-rank=0", "a"],
        ),
        ("python -m torch.distributed.launch --use_env train.py", "train.py", None, []),
        ("accelerate launch --multi_gpu --mixed_precision bf16 train.py", "train.py", None, []),
        ("deepspeed --num_gpus 2 train.py a", "train.py", None, ["--local_rank=0", "a"]),
        ("uv run --extra cuda --no-sync train.py a", "train.py", None, ["a"]),
        ("uv run -m lab.cli a", "lab/cli.py", "lab.cli", ["a"]),
        ("uv --directory jobs run -- torchrun run.py", "jobs/run.py", None, []),
    ],
)
def test_the_program_and_its_arguments_are_found(parse, root, text, file, module, arguments):
    command = parse(text)
    assert (command.file, command.module) == (str(root / file), module)
    assert list(command.argv[1:]) == arguments
    assert {pickle.loads(pickle.dumps(command))} == {command}


@pytest.mark.parametrize(
    ("text", "folders"),
    [
        ("python jobs/run.py", ["jobs"]),
        ("python -m lab", [""]),
        ("cd jobs && PYTHONPATH=..:../src python run.py", ["jobs", "", "src"]),
        ("PYTHONPATH=src python -P train.py", ["src"]),
        ("PYTHONPATH=src python -I train.py", []),
    ],
)
def test_the_import_path_is_pythons(parse, root, text, folders):
    assert parse(text).path == tuple(str(root / each) for each in folders)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "A='x y' env B= python train.py C=1",
            {"A": "x y", "B": "", "C": "unset", "RANK": "unset"},
        ),
        ("torchrun train.py", {"RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1"}),
        ("torchrun --nnodes 2 --nproc 4 train.py", {"WORLD_SIZE": "8", "LOCAL_WORLD_SIZE": "4"}),
        ("torchrun --nproc_per_node gpu train.py", {"RANK": "0", "WORLD_SIZE": None}),
        ("torchrun --nnodes 1:4 train.py", {"WORLD_SIZE": None}),
        ("deepspeed train.py", {"LOCAL_RANK": "0", "WORLD_SIZE": None}),
        ("accelerate launch train.py", {"RANK": None, "ACCELERATE_DYNAMO_BACKEND": "NO"}),
        ("accelerate launch --num_processes 1 train.py", {"RANK": "unset"}),
        (
            "accelerate launch --config_file fsdp.yaml --dynamo_use_fullgraph train.py",
            {
                "WORLD_SIZE": "4",
                "ACCELERATE_USE_FSDP": "true",
                "ACCELERATE_DYNAMO_BACKEND": "INDUCTOR",
                "ACCELERATE_DYNAMO_USE_FULLGRAPH": "True",
            },
        ),
    ],
)
def test_the_environment_holds_what_the_launcher_sets(parse, write, text, wanted):
    settings = "distributed_type: FSDP\nnum_processes: 4\ndynamo_config: {dynamo_backend: inductor}"
    write({"fsdp.yaml": settings})
    variables = dict(parse(text).variables)
    assert {name: variables.get(name, "unset") for name in wanted} == wanted


def test_a_variable_that_depends_on_the_machine_is_unknown(parse, root):
    variables = parse("deepspeed train.py").context(Project(str(root))).variables
    assert (variables["RANK"], type(variables["WORLD_SIZE"])) == ("0", Unknown)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[project.scripts]\nfit = "kit.fit:App.main"'),
        ("pyproject.toml", '[tool.poetry.scripts]\nfit = {reference = "kit.fit:App.main"}'),
        (
            "setup.cfg",
            "[options.entry_points]\nconsole_scripts =\n  a = b:c\n  fit = kit.fit:App.main",
        ),
        ("setup.py", 'setup(entry_points={"console_scripts": ["fit = kit.fit:App.main [gpu]"]})'),
        ("setup.py", 'setup(entry_points="[console_scripts]\\nfit=kit.fit:App.main")'),
    ],
)
def test_a_console_script_names_its_function(parse, root, write, name, text):
    write({name: text})
    command = parse("cd jobs && uv run fit --a")
    assert (command.file, command.function) == (str(root / "src/kit/fit.py"), "App.main")
    assert (command.argv, command.path) == (("fit", "--a"), ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("python trian.py", "no file trian.py"),
        ("python -m labs", "no module labs"),
        ("python -m kit", "no __main__.py"),
        ("cd nowhere && python train.py", "no folder nowhere"),
        ("touch ran", "touch isn't python"),
        ("bash run.sh", "bash isn't python"),
        ("python -c pass", "-c"),
        ("python", "no file and no module"),
        ("", "no program"),
        ("torchrun --nproc_per_node 2", "no program"),
        ("torchrun --nproc_per_node=two train.py", "'two'"),
        ("accelerate launch --config_file none.yaml train.py", "none.yaml isn't there"),
        ("uv run --env-file .env train.py", "--env-file"),
        ("python train.py && python train.py", "only `cd DIR`"),
        ("python train.py\npython train.py", "second line"),
        ("python train.py 'a", "quote isn't closed"),
        ("python train.py $(touch ran)", "`$(`"),
        ('python train.py "$HOME"', "`$HOME`"),
        ("python train.py `touch ran`", "```"),
        ("python train.py > log", "`>`"),
        ("python train.py | tee", "`|`"),
        ("python train.py; ls", "`;`"),
        ("python train.py *.json", "`*`"),
        ("python train.py a={b:1,c:2}", "`{b:1,c:2}`"),
    ],
)
def test_a_line_that_starts_no_known_program_is_a_usage_error(parse, root, text, cause):
    with pytest.raises(UsageError) as caught:
        parse(text)
    assert cause in str(caught.value)
    assert not (root / "ran").exists()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.text(st.characters(codec="utf-8", exclude_characters="\0\r"), max_size=6), max_size=4
    )
)
def test_any_quoted_words_come_back(words):
    [found] = shell.split(shlex.join(words))
    assert [each.text for each in found] == words


@pytest.mark.skipif(os.name != "posix", reason="it needs a POSIX shell")
@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab= \\'\"#$", max_size=9))
def test_words_are_those_of_a_real_shell(tail):
    text = f"printf '%s\\n' first {tail}."
    try:
        [words] = shell.split(text)
    except UsageError:
        return
    printed = subprocess.run(["sh", "-c", text], capture_output=True, text=True, check=True).stdout
    assert [each.text for each in words[2:]] == printed.splitlines()
