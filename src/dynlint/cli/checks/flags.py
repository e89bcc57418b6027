"""The flags of `dynlint [check]`, as data."""

from __future__ import annotations

from typing import Literal, NamedTuple

from dynlint.project.keys import OUTPUT_FORMATS


class Flag(NamedTuple):
    name: str
    kind: Literal["switch", "toggle", "text", "list", "count"]
    """A toggle also has a `--no-` form, and is None when neither is given."""
    metavar: str | None
    help: str
    short: str | None = None

    @property
    def parameter(self) -> str:
        return self.name.replace("-", "_")

    @property
    def usage(self) -> str:
        """As --help spells it."""
        name = f"--[no-]{self.name}" if self.kind == "toggle" else f"--{self.name}"
        words = (self.short and f"{self.short},", name, self.metavar, "..." * (self.kind == "list"))
        return " ".join(filter(None, words))

    @property
    def default(self) -> bool | None:
        return False if self.kind == "switch" else None


GROUPS: dict[str, tuple[Flag, ...]] = {
    "What is compiled, and how": (
        Flag(
            "command", "list", "LINE", "Check the run that this command starts, without running it."
        ),
        Flag("target-torch", "text", "VERSION", "The torch release (2.13) or range ('>=2.6')."),
        Flag(
            "mode",
            "text",
            "MODE",
            "compile, fullgraph, export or onnx. Default: as each call asks.",
        ),
        Flag("dynamic", "toggle", None, "Whether input sizes vary."),
        Flag(
            "dynamic-axes",
            "list",
            "AXES",
            "The axes that vary: 0,2,3 of all inputs, or x:0,2,3 of x.",
        ),
        Flag("dynamo-flag", "list", "NAME", "Take this torch._dynamo.config flag to be on."),
        Flag(
            "roots",
            "text",
            "KIND",
            "Check every forward (modules), or only what is compiled (explicit).",
        ),
        Flag("entry-point", "list", "NAME", "Check this function too, as if it were compiled."),
        Flag(
            "python", "text", "PATH", "The environment or interpreter with your packages, or none."
        ),
        Flag("search-path", "list", "DIR", "Another folder of installed packages to read."),
    ),
    "Which files": (
        Flag("exclude", "list", "PATTERN", "Skip paths, written as in .gitignore."),
        Flag(
            "force-exclude", "toggle", None, "Skip an excluded path even if it is given as a PATH."
        ),
        Flag(
            "follow-calls", "toggle", None, "Also report findings in the files that a PATH calls."
        ),
        Flag("whole-project", "switch", None, "Check this whole folder, but edit only each PATH."),
        Flag("stdin-filename", "text", "PATH", "Check standard input as if it were this file."),
    ),
    "Which findings": (
        Flag("select", "list", "RULES", "Report only these rules: codes, prefixes or names."),
        Flag("extend-select", "list", "RULES", "Also report these rules."),
        Flag("ignore", "list", "RULES", "Do not report these rules."),
        Flag("plugin", "list", "PLUGIN", "Load more rules from a folder or an entry point."),
        Flag(
            "since",
            "text",
            "REVISION",
            "Report only what is new since your branch left this revision.",
        ),
        Flag("since-torch", "text", "VERSION", "Report only what is new since this torch release."),
        Flag("baseline", "text", "PATH", "The file of accepted findings, which are not reported."),
        Flag("no-baseline", "switch", None, "Report the accepted findings too."),
    ),
    "Changing files": (
        Flag("fix", "switch", None, "Apply the safe rewrites."),
        Flag("diff", "switch", None, "Print the rewrites as a patch, and change nothing."),
        Flag(
            "unsafe-fixes", "switch", None, "Include the rewrites that rest on a stated assumption."
        ),
        Flag("add-ignores", "switch", None, "Add a suppression comment for each finding."),
        Flag(
            "write-baseline", "switch", None, "Accept today's findings, so that only new ones fail."
        ),
        Flag("prune-baseline", "switch", None, "Drop the accepted findings that are gone."),
    ),
    "Output": (
        Flag("output-format", "text", "FORMAT", f"One of {', '.join(OUTPUT_FORMATS)}."),
        Flag("output-file", "text", "PATH", "Write the output to this file.", "-o"),
        Flag(
            "show-all",
            "toggle",
            None,
            "Show each plan in full, and each finding outside compiled code.",
        ),
        Flag("readiness", "switch", None, "List a verdict for each compile call and model class."),
        Flag("statistics", "switch", None, "Count the findings by rule."),
        Flag("quiet", "switch", None, "Print only the findings and their plans.", "-q"),
    ),
    "Exit code": (
        Flag(
            "fail-on", "text", "LEVEL", "Exit 1 for an error (the default), or for a warning too."
        ),
        Flag("require-ready", "switch", None, "Exit 1 unless every verdict is ready."),
        Flag("exit-zero", "switch", None, "Exit 0 whatever is found."),
    ),
    "Settings and running": (
        Flag("config", "text", "PATH", "Use this settings file."),
        Flag("isolated", "switch", None, "Use no settings file."),
        Flag("show-settings", "switch", None, "Print the settings that apply to the first PATH."),
        Flag("jobs", "count", "N", "The most processes to use.", "-j"),
        Flag("cache-dir", "text", "PATH", "Keep the cache in this folder."),
        Flag("no-cache", "switch", None, "Neither read nor write a cache."),
        Flag("version", "switch", None, "Print the version.", "-V"),
    ),
}
"""By their headings in --help."""
FLAGS = tuple(flag for group in GROUPS.values() for flag in group)
