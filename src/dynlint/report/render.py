"""Chooses an output format. Each is the module of its name, imported when it is asked for."""

from __future__ import annotations

from importlib import import_module

from dynlint.core.errors import UsageError
from dynlint.project.keys import OUTPUT_FORMATS
from dynlint.report.model import Report


def render(output_format: str, report: Report) -> str:
    """The whole output: empty, or ending in a newline."""
    if output_format not in OUTPUT_FORMATS:
        known = ", ".join(OUTPUT_FORMATS)
        raise UsageError(f"unknown output format {output_format!r}; use {known}")
    output: str = import_module(f"dynlint.report.formats.{output_format}").render(report)
    return output
