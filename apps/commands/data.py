"""`tropes data`."""

from pathlib import Path
from typing import Annotated

import typer

from tropes_apps.mistakes import printable


def data(
    folder: Annotated[Path, typer.Argument(help="Where the corpora go. Files that are there already stay.")],
    only: Annotated[str, typer.Option(help="Just these corpora, such as vua18,vua20,novelty.")] = "",
    licences: Annotated[bool, typer.Option("--licences", help="Show the licences, and fetch nothing.")] = False,
) -> None:
    """Show the licences of the corpora for training and evaluation, and fetch them."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the corpora.")
    from tropes.eval.sources import TERMS, choose_corpora, fetch_corpora

    corpora = choose_corpora(only.replace(",", " ").split())
    for name in corpora:
        typer.echo(f"{name:<12} {TERMS[name]}")
    if not licences:
        fetch_corpora(folder, corpora)
        typer.echo(f"The corpora are ready. Name them with --data or TROPES_DATA: {printable(str(folder))}")
