import json


def notebook(*sources: str, language: str = "python") -> bytes:
    """A Markdown cell, then a code cell for each source."""
    cells = [{"cell_type": "markdown", "metadata": {}, "source": "Not *Python*!"}]
    cells += [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": text.splitlines(True)}
        for text in sources
    ]
    metadata = {"language_info": {"name": language}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}, indent=1).encode()
