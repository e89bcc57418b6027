"""Identities for findings, by which a CI service tells new ones from old."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Sequence

from dynlint.core.findings import Finding
from dynlint.report.places import checkout_root, relative_path


def fingerprints(findings: Sequence[Finding], cwd: str) -> list[str]:
    """One each, all different, and unchanged by moved lines or another checkout folder."""
    seen: Counter[tuple[str, ...]] = Counter()
    digests = []
    for finding in findings:
        path = relative_path(finding.location.path, checkout_root(finding.location.path, cwd))
        identity = (path, finding.code, finding.scope, finding.expression)
        seen[identity] += 1
        digests.append(hashlib.sha256(ascii((identity, seen[identity])).encode()).hexdigest()[:32])
    return digests
