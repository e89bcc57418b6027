"""Turns the records that `TORCH_TRACE` writes into the lines of an ordinary log."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any

from dynlint.triage.frames import Frame, frame_at, is_users

_RECORD = re.compile(r'V\d{4} [\d:.]+ +\d+ [^\]]{1,500}:\d+\] (?=\{")')
_WANTED = re.compile(
    r'\{"(?:str|dynamo_start|compilation_metrics|create_symbol|guard_added_fast|\w+_fake_kernel'
    r"|symbolic_shape_specialization|propagate_real_tensors_provenance"
    r'|artifact": \{"name": "(?:dynamo_graph_break_reason|dynamo_error|recompile_reasons))"'
)
_EVALUATES_SIZES = re.compile(
    r"/torch/(?:__init__\.py|_logging/|fx/experimental/(?:sym|recording|proxy_tensor)"
    r"|_export/non_strict_utils)"
)
_PAYLOAD_LINES = 2_000
_MOST_KEPT = 50_000


def without_records(lines: Iterable[str]) -> Iterator[str]:
    """The same lines, with each record of a trace spelt out or dropped."""
    trace = _Trace()
    record: str | None = None
    payload: list[str] = []
    for line in lines:
        if record is not None and line.startswith("\t"):
            if record and len(payload) < _PAYLOAD_LINES:
                payload.append(line[1:])
            continue
        if record:
            yield from trace.spell(record, payload)
        record, payload = None, []
        if line.startswith("V") and (start := _RECORD.match(line)):
            record = line[start.end() :] if _WANTED.match(line, start.end()) else ""
        else:
            yield line
    if record:
        yield from trace.spell(record, payload)


class _Trace:
    def __init__(self) -> None:
        self._paths: dict[int, str] = {}
        self._functions: dict[int, Frame] = {}
        """What Dynamo compiles, by its number for the frame."""
        self._last_error = ""

    def spell(self, record: str, payload: list[str]) -> list[str]:
        try:
            return list(self._lines(json.loads(record), payload))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return []  # cut short by a killed process, or in a form that we don't know

    def _lines(self, record: dict[str, Any], payload: list[str]) -> Iterator[str]:
        number = record.get("frame_id", -1)
        match record:
            case {"str": [str(path), int(key)]} if len(self._paths) < _MOST_KEPT:
                self._paths[key] = path
            case {"dynamo_start": {"stack": stack}} if len(self._functions) < _MOST_KEPT:
                self._functions[number] = self._frames(stack)[-1]
                yield "create_env"
            case {"artifact": {"name": "dynamo_graph_break_reason"}}:
                yield from takewhile(lambda line: not line.startswith("Traceback ("), payload)
            case {"artifact": {"name": "dynamo_error"}}:
                self._last_error = "\n".join(payload)
                yield from payload
            case {"artifact": {"name": "recompile_reasons"}}:
                yield from _recompile(self._functions[number], payload)
            case {"compilation_metrics": {"fail_type": str(), "fail_reason": str()} as metrics}:
                yield from self._failure(metrics)
            case {"create_symbol": {"symbol": symbol, "val": value, "source": source}}:
                yield f"create_symbol {symbol} = {value} for {source}"
            case {"guard_added_fast": guard}:
                yield self._guard(guard)
            case {"symbolic_shape_specialization": {"symbol": symbol, "value": value}}:
                yield f"set_replacement {symbol} = {value} (specialized)"
            case {"propagate_real_tensors_provenance": {"expr": test, "user_stack": stack}}:
                yield "1. Data dependent error."
                yield f"When exporting, we were unable to evaluate the value of `{test}`."
                yield from _stack(self._frames(stack))
            case {"missing_fake_kernel": {"op": operator}}:
                yield "1. Missing fake kernel."
                yield f"torch.ops.{operator} is missing a fake kernel implementation."
            case {"mismatched_fake_kernel": {"op": operator, "reason": reason}}:
                yield "1. Mismatched fake kernel."
                yield f"torch.ops.{operator} has incorrect behavior: {reason}"

    def _frames(self, stack: list[dict[str, Any]] | None) -> list[Frame]:
        return [
            frame_at(self._paths[f["filename"]], f["line"], f["name"], f.get("loc") or "")
            for f in stack or ()
            if f["filename"] in self._paths  # draft_export keeps some of their records to itself
        ]

    def _failure(self, metrics: dict[str, Any]) -> Iterator[str]:
        reason = metrics["fail_reason"].strip().split("\n")
        if reason[0] in self._last_error:
            return
        name = re.findall(r"\w+", metrics["fail_type"])[-1]
        yield f"torch._dynamo.exc.{name}: {reason[0]}"
        yield from reason[1:]
        if path := metrics.get("fail_user_frame_filename"):
            yield from _stack([frame_at(path, metrics["fail_user_frame_lineno"])])

    def _guard(self, guard: dict[str, Any]) -> str:
        running = self._frames(guard["stack"])
        asker = [each for each in running if not _EVALUATES_SIZES.search(each.path)][-1]
        traced = self._frames(guard["user_stack"]) or running
        place = [each for each in traced if is_users(each.path)][-1]
        return (
            f"eval {guard['expr']} [guard added] {place.code}  # {place.path}:{place.row}"
            f" in {place.function} ({asker.path}:{asker.row} in {asker.function})"
        )


def _recompile(function: Frame, payload: list[str]) -> Iterator[str]:
    if payload[0].startswith("["):  # older releases write a JSON list
        payload = "\n".join(json.loads("\n".join(payload))).split("\n")
    yield f"Recompiling function {function.function} in {function.path}:{function.row}"
    yield "triggered by the following guard failure(s):"
    yield from (f"- {line}" for line in payload)


def _stack(frames: list[Frame]) -> Iterator[str]:
    yield "from user code:"
    for frame in frames:
        yield f'File "{frame.path}", line {frame.row}, in {frame.function or "<unknown>"}'
        yield frame.code
