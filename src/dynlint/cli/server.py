"""`dynlint server`: the language server."""

from typing import Annotated

import typer

from dynlint.cli.command import new_command

app = new_command()


@app.command()
def server(stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True) -> None:
    """Serve an editor by the Language Server Protocol, over standard input and output."""
    from dynlint.lsp.server import serve

    raise typer.Exit(serve())
