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
    def default(self) -> bool | None:
        return False if self.kind == "switch" else None


FLAGS = (
    Flag("command", "list", "LINE", "Follow the program that this line starts. It is not run."),
    Flag("target-torch", "text", "VERSION", "A release (2.13) or a specifier ('>=2.6')."),
    Flag("mode", "text", "MODE", "compile, fullgraph, export or onnx."),
    Flag("dynamic", "toggle", None, "Whether input sizes vary."),
    Flag("dynamic-axes", "list", "AXES", "Which vary: 0,2,3, or x:0,2,3 for one parameter."),
    Flag("dynamo-flag", "list", "NAME", "A torch._dynamo.config flag that is on."),
    Flag("roots", "text", "KIND", "modules (every forward) or explicit."),
    Flag("entry-point", "list", "NAME", "Another function that is compiled."),
    Flag("python", "text", "PATH", "The project's environment or interpreter, or none."),
    Flag("search-path", "list", "DIR", "A folder of installed packages to follow calls into."),
    Flag("select", "list", "RULES", "Report only these codes, prefixes or names."),
    Flag("extend-select", "list", "RULES", "Also report these."),
    Flag("ignore", "list", "RULES", "Do not report these."),
    Flag("plugin", "list", "PLUGIN", "Load rules from a folder or an entry point."),
    Flag("exclude", "list", "PATTERN", "Skip paths, written as in .gitignore."),
    Flag("force-exclude", "toggle", None, "Exclude even the paths named here."),
    Flag("follow-calls", "toggle", None, "Also report what the files reach elsewhere."),
    Flag("whole-project", "switch", None, "Check this whole folder, but edit only the paths."),
    Flag("stdin-filename", "text", "PATH", "The file that standard input stands for."),
    Flag("fix", "switch", None, "Apply the safe rewrites."),
    Flag("diff", "switch", None, "Print the rewrites as a patch instead."),
    Flag("unsafe-fixes", "switch", None, "Include rewrites that hold under a stated condition."),
    Flag("add-ignores", "switch", None, "Add a suppression comment for each finding."),
    Flag("since", "text", "REVISION", "Report only what is new since the fork from this revision."),
    Flag("since-torch", "text", "VERSION", "Report only what is new since this torch release."),
    Flag("baseline", "text", "PATH", "The file of accepted findings."),
    Flag("no-baseline", "switch", None, "Report accepted findings too."),
    Flag("write-baseline", "switch", None, "Accept today's findings."),
    Flag("prune-baseline", "switch", None, "Drop accepted findings that are gone."),
    Flag("output-format", "text", "FORMAT", f"One of {', '.join(OUTPUT_FORMATS)}."),
    Flag("output-file", "text", "PATH", "Write the output here.", "-o"),
    Flag("show-all", "toggle", None, "Unfold the findings that no compile call reaches."),
    Flag("statistics", "switch", None, "Count the findings by rule."),
    Flag("readiness", "switch", None, "Give each compile call and model class a verdict."),
    Flag("require-ready", "switch", None, "Exit 1 unless every verdict is ready."),
    Flag("quiet", "switch", None, "Leave out the summary and progress.", "-q"),
    Flag("fail-on", "text", "LEVEL", "error or warning: what makes the exit code 1."),
    Flag("exit-zero", "switch", None, "Exit 0 whatever is found."),
    Flag("config", "text", "PATH", "Use this settings file."),
    Flag("isolated", "switch", None, "Use no settings file."),
    Flag("show-settings", "switch", None, "Print the settings for the first path."),
    Flag("jobs", "count", "N", "The most processes to use.", "-j"),
    Flag("cache-dir", "text", "PATH", "Keep the cache here."),
    Flag("no-cache", "switch", None, "Neither read nor write a cache."),
    Flag("version", "switch", None, "Print the version.", "-V"),
)
