"""`tropes open`."""

from pathlib import Path
from typing import Annotated

import typer

from tropes_apps.analysis.settings import Settings

_ANY_MODEL = "a bundled name, a folder or a Hub id."


def open(  # A command is named as its function is.
    study: Annotated[
        Path | None, typer.Argument(metavar="[NAME.tropes]", help="A study, or the name of a new one.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. By default 7861, or any that is free.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Show the workbench in your browser.")] = True,
    model: Annotated[str, typer.Option(help=f"The metaphor model for new documents: {_ANY_MODEL}")] = Settings.model,
    sense_model: Annotated[str, typer.Option(help="The one that explains metaphors.")] = Settings.sense_model,
    pun_model: Annotated[str, typer.Option(help="The model that finds their puns.")] = Settings.pun_model,
    gloss_model: Annotated[str, typer.Option(help="The one that explains those.")] = Settings.gloss_model,
    wordnet: Annotated[str | None, typer.Option(metavar="DIR", help="A WordNet database.")] = None,
    device: Annotated[str | None, typer.Option(help="Where the models run, such as cpu or cuda.")] = None,
) -> None:
    """Open the workbench, to make, code, compare and export a study in a browser."""
    from tropes_apps.workbench.desk import Desk
    from tropes_apps.workbench.server import serve

    settings = Settings(
        model=model, sense_model=sense_model, pun_model=pun_model, gloss_model=gloss_model, wordnet=wordnet
    )
    with Desk(study, settings, device=device) as desk:
        serve(desk, port=port, browser=browser)
