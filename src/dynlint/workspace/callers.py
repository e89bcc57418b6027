"""The files to analyse for what they may report in some others."""

from __future__ import annotations

from dynlint.project.root import Project
from dynlint.semantic.resolve import Resolver, folder_of
from dynlint.semantic.search.callers import Callers
from dynlint.source.git import ancestors
from dynlint.workspace.cache.scans import Scans
from dynlint.workspace.survey import Survey


def callers_of(files: set[str], known: Survey, project: Project, scans: Scans) -> set[str]:
    resolver = Resolver(project)
    callers = Callers(known.imports, resolver, scans.scan).of(files)
    # A program may get its model from a registry or a config, which no import shows.
    folders = set(map(folder_of, callers))
    if not project.marked:  # Its other folders may hold anything.
        above = {each for folder in folders for each in ancestors(folder)}
        return callers | {path for path in known.programs if folder_of(path) in above}
    roots = set(map(resolver.root_of, folders))
    return callers | {path for path in known.programs if resolver.root_of(folder_of(path)) in roots}
