"""`tropes fetch`."""

from typing import Annotated

import typer
from typer import Option

from tropes_apps.analysis.settings import Settings, read_find


def fetch(
    find: Annotated[str, Option(help="What you will look for: metaphors, puns or both.")] = "metaphors,puns",
    model: Annotated[str, Option(help="The metaphor model: a bundled name, a folder or a Hub id.")] = Settings.model,
    sense_model: Annotated[str, Option(help="The model that explains metaphors.")] = Settings.sense_model,
    pun_model: Annotated[str, Option(help="The model that locates puns.")] = Settings.pun_model,
    gloss_model: Annotated[str, Option(help="The model that chooses their meanings.")] = Settings.gloss_model,
    wordnet: Annotated[str | None, Option(help="A folder that holds WordNet.")] = None,
) -> None:
    """Download all that an analysis needs, so that it runs without the internet."""
    wanted = read_find(find)
    from tropes import Analyzer
    from tropes.lexicon.wordnet import fetch_wordnet

    analyzer = Analyzer(
        model=model, sense_model=sense_model, pun_model=pun_model, gloss_model=gloss_model, wordnet=wordnet
    )
    analyzer.fetch(wanted, explain="metaphors" in wanted)
    if "puns" in wanted:
        fetch_wordnet(wordnet)
    typer.echo(f"All that is needed to find {' and '.join(wanted)} is on this machine.", err=True)
