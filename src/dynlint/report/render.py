"""Chooses an output format. Each is the module of its name, imported when it is asked for."""

from __future__ import annotations

from importlib import import_module

from dynlint.core.errors import UsageError
from dynlint.report.model import Report

FORMATS = ("full", "concise", "json", "github", "sarif", "gitlab", "junit", "markdown")


def render(output_format: str, report: Report) -> str:
    """The whole output: empty, or ending in a newline."""
    if output_format not in FORMATS:
        raise UsageError(f"unknown output format {output_format!r}; use {', '.join(FORMATS)}")
    output: str = import_module(f"dynlint.report.formats.{output_format}").render(report)
    return output
