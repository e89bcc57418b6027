"""`--command` and the setting `commands`: the verdict follows the line that the user types."""

import json
from pathlib import Path
from textwrap import dedent

import pytest

import dynlint
from dynlint.cli.main import run

NETS = """
import torch

class Net(torch.nn.Module):
    def __init__(self, check=False):
        super().__init__()
        self.check = check

    def forward(self, x):
        if self.check and x.sum() > 0:
            return x.relu()
        return x + 1

class Checked(Net):
    def __init__(self):
        super().__init__(True)

def fit(model):
    torch.compile(model, fullgraph=True)(torch.ones(3))
"""
FLAG = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--check", action="store_true")
fit(Net(parser.parse_args().check))
"""
RECORDS = """
from dataclasses import dataclass, field
@dataclass
class Model:
    check: bool = False
@dataclass
class Options:
    model: Model = field(default_factory=Model)
"""
DATA = {
    "on.json": '{"check": true}',
    "off.json": '{"check": false}',
    "on.yaml": "check: true\n",
    "off.yaml": "check: false\n",
    "on.toml": "check = true\n",
    "off.toml": "check = false\n",
    "on.py": "check = True\n",
    "conf/main.yaml": "defaults:\n  - model: plain\n  - _self_\nstrict: false\n",
    "conf/model/plain.yaml": "_target_: nets.Net\ncheck: ${strict}\n",
    "conf/model/checked.yaml": "_target_: nets.Checked\n",
}
HYDRA = """
import hydra
@hydra.main(config_path="conf", config_name="main", version_base=None)
def main(config):
    fit(hydra.utils.instantiate(config.model))
main()
"""
PROGRAMS = {
    "argparse": (FLAG, "", "--check"),
    "custom action": (
        """
        import argparse
        class On(argparse.Action):
            def __call__(self, parser, namespace, values, option=None):
                setattr(namespace, self.dest, values == "yes")
        parser = argparse.ArgumentParser()
        parser.add_argument("--check", action=On)
        fit(Net(parser.parse_args().check))
        """,
        "--check no",
        "--check yes",
    ),
    "json": ("import json, sys\nfit(Net(**json.load(open(sys.argv[1]))))", "off.json", "on.json"),
    "yaml beside the file": (
        """
        import sys, yaml, pathlib
        path = (pathlib.Path(__file__).resolve().parent / sys.argv[1]).with_suffix(".yaml")
        fit(Net(**yaml.safe_load(path.read_text())))
        """,
        "off",
        "on",
    ),
    "toml by a glob": (
        """
        import glob, sys, tomllib
        with open(glob.glob(sys.argv[1] + "*.toml")[0], "rb") as file:
            fit(Net(tomllib.load(file)["check"]))
        """,
        "of",
        "on",
    ),
    "exec and globals": (
        """
        import ast, sys
        check = False
        for word in sys.argv[1:]:
            if "=" in word:
                key, text = word.split("=")
                globals()[key] = ast.literal_eval(text)
            else:
                exec(open(word).read())
        fit(Net(check))
        """,
        "on.py check=False",
        "on.py",
    ),
    "table filled by a loop": (
        "import sys\nfrom table import BY_NAME\nfit(Net(**BY_NAME[sys.argv[1]]))",
        "small-2407",
        "large-2407",
    ),
    "hydra value": (HYDRA, "", "strict=true"),
    "hydra group": (HYDRA, "model=plain", "model=checked"),
    "omegaconf": (
        """
        from omegaconf import OmegaConf
        config = OmegaConf.merge({"strict": False, "check": "${strict}"}, OmegaConf.from_cli())
        config.strict = not config.strict
        fit(Net(config.check))
        """,
        "strict=true",
        "",
    ),
    "click group": (
        """
        import click
        @click.group()
        def main(): pass
        @main.command()
        @click.option("--kind", type=click.Choice(["a", "b"]), default="a")
        def start_run(kind): fit(Net(kind == "b"))
        main()
        """,
        "start-run",
        "start-run --kind b",
    ),
    "typer app": (
        """
        import typer
        app = typer.Typer()
        @app.command()
        def main(norm: float = typer.Option(0.0, "--clip")): fit(Net(norm > 0))
        app()
        """,
        "",
        "--clip 1",
    ),
    "fire class": (
        """
        import fire
        class Job:
            def __init__(self, check=False): self.check = check
            def train(self): fit(Net(self.check))
        fire.Fire(Job)
        """,
        "train",
        "--check=True train",
    ),
    "tyro": (f"import tyro{RECORDS}fit(Net(tyro.cli(Options).model.check))", "", "--model.check"),
    "draccus choices": (
        """
        import draccus
        from dataclasses import dataclass
        @dataclass
        class Kind(draccus.ChoiceRegistry): pass
        @Kind.register_subclass("plain")
        @dataclass
        class Plain(Kind):
            check: bool = False
        @dataclass
        class Options:
            model: Kind
        fit(Net(draccus.parse(Options).model.check))
        """,
        "--model.type=plain",
        "--model.type=plain --model.check=true",
    ),
    "jsonargparse class": (
        "import jsonargparse\ndef main(model: Net): fit(model)\njsonargparse.auto_cli(main)",
        "nets.Net",
        "Checked",
    ),
    "HfArgumentParser": (
        f"from transformers import HfArgumentParser{RECORDS}"
        "[model] = HfArgumentParser(Model).parse_args_into_dataclasses()\nfit(Net(model.check))",
        "",
        "--check",
    ),
    "absl": (
        """
        from absl import app, flags
        flags.DEFINE_boolean("check", True, "")
        app.run(lambda rest: fit(Net(flags.FLAGS.check)))
        """,
        "--nocheck",
        "",
    ),
    "pydantic validator": (
        """
        import sys, pydantic
        class Options(pydantic.BaseModel):
            depth: int
            check: bool = pydantic.Field(default=False)
            @pydantic.model_validator(mode="after")
            def settle(self):
                self.check = self.depth > 2
                return self
        fit(Net(Options(depth=sys.argv[1]).check))
        """,
        "2",
        "3",
    ),
    "Lightning": (
        """
        import sys, torch, lightning
        class Task(lightning.LightningModule):
            def __init__(self, check):
                super().__init__()
                self.save_hyperparameters()
            def setup(self, stage):
                self.net = torch.compile(Net(self.hparams.check), fullgraph=True)
            def training_step(self, batch, index):
                return self.net(torch.ones(3))
        lightning.Trainer().fit(Task(len(sys.argv) > 1))
        """,
        "",
        "check",
    ),
}
TABLE = """
ROWS = []
for size in ("small", "large"):
    ROWS.append(("{}-2407".format(size), {"check": size == "large"}))
BY_NAME = {name: options for name, options in ROWS}
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    def write(program, **more):
        files = {"nets.py": NETS, "table.py": TABLE, "dynlint.toml": 'python = "none"\n', **DATA}
        files["train.py"] = "from nets import *\n" + dedent(program) + "\n"
        for name, text in (files | more).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.chdir(tmp_path)
    return write


def verdicts(capsys, *commands):
    flags = [word for each in commands for word in ("--command", each)]
    run([*flags, "--readiness", "--output-format", "json", "--no-cache", "--target-torch", "2.13"])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_arguments_decide(name, project, capsys):
    program, *arguments = PROGRAMS[name]
    project(program)
    compiles, fails = (f"python train.py {each}".strip() for each in arguments)
    said = {each["command"]: each["verdict"] for each in verdicts(capsys, compiles, fails)}
    assert said == {compiles: "ready", fails: "blocked"}


def test_a_console_script_is_followed(project, capsys):
    manifest = '[project]\nname = "lab"\n[project.scripts]\nlab = "train:main"\n'
    project("import os\ndef main(): fit(Net('ON' in os.environ))", **{"pyproject.toml": manifest})
    said = {each["command"]: each["verdict"] for each in verdicts(capsys, "lab", "ON=1 uv run lab")}
    assert said == {"lab": "ready", "ON=1 uv run lab": "blocked"}


def test_a_repository_can_assert_on_its_verdicts(project):
    project(FLAG)
    said = dynlint.readiness(commands=["python train.py", "python train.py --check"])
    assert all(isinstance(each, dynlint.Readiness) for each in said)
    assert {each.command: each.verdict for each in said} == {
        "python train.py": "ready",
        "python train.py --check": "blocked",
    }


def test_an_argument_that_the_parser_refuses_is_reported(project, capsys):
    project(FLAG)
    found = {each.name: each for each in dynlint.check(commands=["python train.py --chekk"])}
    assert "--chekk" in found["refused-command"].message
    assert [each["verdict"] for each in verdicts(capsys, "python train.py --chekk")] == ["unknown"]


@pytest.mark.parametrize(
    "addition",
    [
        "import absent; absent.add_options(parser)",
        "import absent; absent.add_options(group=parser.add_argument_group())",
        "import absent; parser._add_action(absent.ACTION)",
    ],
)
def test_a_parser_with_unseen_options_refuses_nothing(addition, project, capsys):
    project(FLAG.replace("fit(", f"{addition}\nfit("))
    said = verdicts(capsys, "python train.py --theirs 1", "python train.py --theirs 1 --check")
    assert sorted(each["verdict"] for each in said) == ["blocked", "ready"]
    project(FLAG.replace("fit(", f"{addition}\nparser.add_argument('size', type=int)\nfit("))
    found = dynlint.check(commands=["python train.py --theirs name 1"])
    assert "refused-command" not in {each.name for each in found}


@pytest.mark.parametrize(
    ("command", "verdict"),
    [("python jobs/run.py", "blocked"), ("python -m jobs.run", "ready")],
)
def test_the_folder_that_starts_the_path_comes_first(command, verdict, project, capsys):
    files = {
        "jobs/__init__.py": "NAME = 'jobs'\n",
        "jobs/run.py": "import nets, choice\nnets.fit(nets.Net(choice.CHECK))\n",
        "jobs/choice.py": "CHECK = True\n",
        "choice.py": "CHECK = False\n",
    }
    project("", **files)
    assert [each["verdict"] for each in verdicts(capsys, f"PYTHONPATH=. {command}")] == [verdict]


@pytest.mark.parametrize(
    ("part", "verdict"),
    [
        ("OmegaConf.merge(config.model, {'size': 2})", "blocked"),
        ("config.model.copy()", "blocked"),
        ("OmegaConf.merge({'size': 2}, config.model)", "ready"),
        ("OmegaConf.create(config.model)", "ready"),
    ],
)
def test_a_copied_part_of_a_config_interpolates_from_its_root(part, verdict, project, capsys):
    project(f"""
        from omegaconf import OmegaConf
        config = OmegaConf.create({{"on": True, "model": {{"on": False, "check": "${{on}}"}}}})
        fit(Net({part}.check))
    """)
    assert [each["verdict"] for each in verdicts(capsys, "python train.py")] == [verdict]


def test_a_file_that_is_not_there_is_named(project, capsys):
    project(HYDRA.replace('"main"', '"absent"'))
    [site] = verdicts(capsys, "python train.py")
    assert site["verdict"] == "unknown" and "absent" in json.dumps(site["gaps"])


def test_a_missing_config_is_named_though_its_values_lost_their_origin(project, capsys):
    project("""
        import dataclasses, json, nets
        @dataclasses.dataclass
        class Options:
            name: str
        fit(getattr(nets, Options(**json.load(open("absent.json"))).name)())
    """)
    [site] = verdicts(capsys, "python train.py")
    assert "put a copy of absent.json in place" in [gap["remedy"] for gap in site["gaps"]]


def test_a_handler_that_raises_again_does_not_end_the_program(project, capsys):
    project("""
        try:
            assert torch.ones(2).size() == 2
            fit(Checked())
        except Exception:
            print("failed")
            raise
    """)
    assert [each["verdict"] for each in verdicts(capsys, "python train.py")] == ["blocked"]


def test_a_file_outside_the_project_is_not_read(project, tmp_path_factory, capsys):
    secret = tmp_path_factory.mktemp("elsewhere") / "on.json"
    secret.write_text(DATA["on.json"])
    project(f"import json\nfit(Net(**json.load(open({str(secret)!r}))))")
    assert [each["verdict"] for each in verdicts(capsys, "python train.py")] == ["conditional"]


def test_only_what_the_commands_reach_fails_the_gate(project):
    project("import json\nfit(Net(**json.load(open('off.json'))))")
    assert run([]) == 1
    Path("dynlint.toml").write_text('python = "none"\ncommands = ["python train.py"]\n')
    assert run([]) == 0
    Path("off.json").write_text(DATA["on.json"])
    assert run([]) == 1


def test_a_named_program_answers_for_other_files(project):
    project("fit(Checked())")
    assert [Path(each.location.path).name for each in dynlint.check("train.py")] == ["nets.py"]


@pytest.mark.parametrize(("default", "verdict"), [("True", "blocked"), ("False", "conditional")])
def test_with_no_command_the_defaults_decide(default, verdict, project, capsys):
    project(FLAG.replace('action="store_true"', f"default={default}"))
    assert [each["verdict"] for each in verdicts(capsys) if each["kind"] == "site"] == [verdict]


def test_init_accepts_only_what_the_commands_reach(project):
    project("import json\nfit(Net(**json.load(open('off.json'))))")
    Path("dynlint.toml").write_text('commands = ["python train.py"]\n')
    run(["init"])
    Path("off.json").write_text(DATA["on.json"])
    assert run([]) == 1


def test_init_proposes_the_programs_that_compile(project, capsys):
    project(FLAG)
    run(["init"])
    assert 'commands = [\n    "python train.py",\n]' in capsys.readouterr().out


def test_a_mended_break_is_pruned_and_one_that_is_out_of_reach_is_kept(project):
    project(
        "fit(Checked())", **{"dynlint.toml": 'python = "none"\ncommands = ["python train.py"]\n'}
    )
    baseline = Path("dynlint-baseline.jsonl")
    run(["--write-baseline"])
    Path("train.py").write_text("from nets import *\nfit(Net())\n")
    run(["--prune-baseline"])
    assert "x.sum()" in baseline.read_text()
    Path("nets.py").write_text(NETS.replace(" and x.sum() > 0", ""))
    run(["--prune-baseline"])
    assert "x.sum()" not in baseline.read_text()


def test_an_optional_extension_that_is_built_in_place_is_what_runs(project, capsys):
    program = """
    try:
        from fused import act
    except ImportError:
        act = torch.relu
    torch.compile(lambda x: act(x), fullgraph=True)(torch.ones(3))
    """
    settings = {"dynlint.toml": 'python = "none"\nsearch-paths = ["site"]\n', "site/other.py": ""}
    project(program, **settings)
    assert [each["verdict"] for each in verdicts(capsys, "python train.py")] == ["ready"]
    Path("fused.cpython-311-x86_64-linux-gnu.so").touch()
    assert [each["verdict"] for each in verdicts(capsys, "python train.py")] == ["blocked"]
