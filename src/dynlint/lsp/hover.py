"""What is known of the value under the cursor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from lsprotocol import types

from dynlint.core.locations import Location, Position
from dynlint.lsp.places import Places
from dynlint.report.text import printable
from dynlint.workspace.probing import Known, View

_VIEWS: Mapping[View, str] = {
    "program": "as the program runs it",
    "defaults": "with the defaults",
    "anyone": "for any caller",
}
_MOST_PER_VIEW = 3


def hover_at(
    values: Mapping[Location, Sequence[Known]], cell: int, at: Position, places: Places
) -> types.Hover | None:
    """For the innermost expression there. It is plain text, as it quotes the user's code."""
    around = [each for each in values if each.cell == cell and each.start <= at < each.end]
    if not around:
        return None
    start = max(each.start for each in around)
    place = min((each for each in around if each.start == start), key=lambda each: each.end)
    by_view = {
        view: texts
        for view in _VIEWS
        if (texts := _distinct([each.text for each in values[place] if each.view == view]))
    }
    if len({tuple(texts) for texts in by_view.values()}) == 1 and "anyone" in by_view:
        lines = [f"dynlint: {text}" for text in by_view["anyone"]]
    else:
        lines = [f"dynlint, {_VIEWS[view]}: {text}" for view in by_view for text in by_view[view]]
    content = types.MarkupContent(types.MarkupKind.PlainText, "\n".join(map(printable, lines)))
    return types.Hover(content, places.range(place))


def _distinct(texts: list[str]) -> list[str]:
    """The first few descriptions, without any that only adds detail to another."""
    plain = [text for text in texts if not any(text.startswith(f"{x},") for x in texts)]
    return plain[:_MOST_PER_VIEW]
