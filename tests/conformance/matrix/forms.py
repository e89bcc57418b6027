"""The probes of forms.toml."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from tests.conformance.matrix.scripts import Probe, compiled, indented, script
from tests.conformance.tables.claims import read_toml


def program(text: str) -> str:
    parts = [part.strip() for part in text.split("||")]
    if len(parts) == 1 or (len(parts) == 2 and "compiled(" in parts[1]):
        parts.insert(0, "")
    setup, body, call = (*parts, "compiled(x)")[:3]
    return script(
        "x = torch.full((4, 4), 0.5)",
        "net = nn.Linear(4, 4)" if re.search(r"\bnet\b", text) else "",
        setup,
        f"def step(x):\n{indented(body)}",
        compiled("step", "aot_eager"),
        call,
    )


def probes() -> Iterator[Probe]:
    for subject, forms in read_toml(Path(__file__).with_name("forms.toml")).items():
        for form, texts in forms.items():
            for text in texts if isinstance(texts, list) else [texts]:
                yield Probe(subject, form.replace(" ", ""), program(text))
