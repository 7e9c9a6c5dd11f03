"""`tropes reproduce`: the two papers' tables and figures, on our models."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from tropes_apps.mistakes import printable
from tropes_apps.writers.whole_file import write_whole

app = typer.Typer(help="Make the papers' tables and figures.", no_args_is_help=True, rich_markup_mode=None)

Corpora = Annotated[Path, typer.Option(envvar="TROPES_DATA", exists=True, file_okay=False, help="The corpora.")]
Picture = Annotated[Path, typer.Option("--output", "-o", help="The picture to write: PNG, SVG or PDF.")]
RecipeFile = Annotated[Path | None, typer.Option(help="A YAML file whose keys replace those of the plain recipe.")]
Model = Annotated[str, typer.Option(help="A bundled name, a folder or a Hub id.")]
WordNet = Annotated[Path | None, typer.Option(help="A folder that holds WordNet.")]


@app.command()
def ablation(
    study: Annotated[str, typer.Argument(help="heads-vua18, heads-vua20, attentions, sense-counts or decoding.")],
    data: Corpora,
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the runs, which resume.")],
    repeats: Annotated[int | None, typer.Option(min=1, help="How many seeds, or an even number of folds.")] = None,
    recipe: RecipeFile = None,
) -> None:
    """Train variants of a model, and compare their F1 on test data."""
    from tropes.train.engine.loop import processes
    from tropes.train.studies.ablations import run_study

    lines = run_study(study, data=data, output=output, repeats=repeats, recipe_file=recipe)
    if processes().is_main_process:
        typer.echo(as_table(lines))


@app.command()
def teaching(
    data: Corpora,
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the taught models.")],
    model: Model = "basicbert",
    seed: Annotated[int, typer.Option(min=0, help="Chooses the texts and sentences that are checked.")] = 0,
) -> None:
    """Teach a model simulated corrections of VUA20's dev texts, and score what it learns and what it forgets."""
    from tropes.train.studies.corrections import measure_teaching

    typer.echo(as_table(measure_teaching(model, data=data, output=output, seed=seed)))


@app.command()
def contrast(
    data: Corpora,
    words: Annotated[
        list[str] | None, typer.Argument(help="Words to show by themselves. By default: get back.")
    ] = None,
    model: Model = "basicbert",
) -> None:
    """Compare VUA20's test words with their basic meanings."""
    from tropes.core.loading import load_pipeline
    from tropes.eval.scoring.metaphors import read_test_rows
    from tropes.train.studies.meanings import contrast_table, measure_uses, telling_cases

    words = words or ["get", "back"]
    rows = read_test_rows("vua20", data)
    uses = measure_uses(load_pipeline(model, "basicbert"), rows)
    typer.echo(as_table(contrast_table(uses, words)))
    cases = [
        {"word": word, "cosine to aggregated": use.aggregated, "cosine to basic": use.basic, "case": use.sentence}
        for word in words
        for use in telling_cases(uses, word)
    ]
    if cases:
        typer.echo(f"\n{as_table(cases)}")


@app.command()
def size(data: Corpora, recipe: RecipeFile = None) -> None:
    """Count BasicBERT's parameters, and time an epoch."""
    from tropes.train.engine.recipe import load_recipe, read_keys
    from tropes.train.studies.epoch_time import measure_recipe

    typer.echo(as_table([measure_recipe(load_recipe("basicbert", read_keys(recipe)), data)]))


@app.command()
def senses(
    word: Annotated[str, typer.Argument(help="A lemma, such as back or get.")],
    output: Picture,
    encoder: Annotated[str, typer.Option(help="A public encoder, or its folder.")] = "FacebookAI/roberta-base",
    wordnet: WordNet = None,
) -> None:
    """Plot a word's SemCor senses in two dimensions."""
    from tropes.eval.semcor import read_semcor
    from tropes.lexicon.wordnet import load_wordnet
    from tropes.train.studies.sense_plots import plot_senses

    _save(plot_senses(word, read_semcor(), encoder=encoder, wordnet=load_wordnet(wordnet)), output)


@app.command()
def pun(
    text: Annotated[str, typer.Argument(help="A pun.")],
    output: Picture,
    word: Annotated[str | None, typer.Option(help="The pun word. By default it is located.")] = None,
    model: Model = "pun-gloss",
    wordnet: WordNet = None,
) -> None:
    """Chart a pun's five best senses."""
    from tropes.core.loading import load_pipeline
    from tropes.lexicon.wordnet import load_wordnet
    from tropes.train.studies.sense_plots import chart_pun

    explainer = load_pipeline(model, "pun-gloss", wordnet=wordnet)
    meaning = explainer(text if word is None else {"text": text, "word": word}, assume_pun=True)
    _save(chart_pun(text, meaning, wordnet=load_wordnet(wordnet)), output)


@app.command()
def typed_puns(
    data: Corpora,
    model: Model = "dann",
    gloss_model: Model = "pun-gloss",
    tuning: Annotated[bool, typer.Option("--tuning", help="Take the tuning pairs and dev prose instead.")] = False,
    sentences: Annotated[int, typer.Option(min=0, help="How many sentences of prose to read.")] = 2000,
    explained: Annotated[int, typer.Option(min=0, help="How many of the pairs to explain too.")] = 150,
) -> None:
    """Score the pun models on model-written pairs that were held apart, and on unseen prose."""
    from tropes.analysis import Analyzer
    from tropes.train.studies.typed_puns import measure_explainer, measure_locator

    analyzer = Analyzer(pun_model=model, gloss_model=gloss_model)
    part: Literal["tuning", "scoring"] = "tuning" if tuning else "scoring"
    lines = measure_locator(analyzer, data, part=part, sentences=sentences)
    typer.echo(as_table(lines + (measure_explainer(analyzer, part=part, count=explained) if explained else [])))


def as_table(lines: Sequence[Mapping[str, object]]) -> str:
    """Lay lines out in columns, under every title that any of them has."""
    titles = list(dict.fromkeys(title for line in lines for title in line))
    styles = {float: ".3f", int: ","}
    cells = [[format(value := line.get(title, ""), styles.get(type(value), "")) for title in titles] for line in lines]
    widths = [max(map(len, column)) for column in zip(titles, *cells, strict=True)]
    return printable("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in [titles, *cells]))


def _save(figure: Any, path: Path) -> None:
    path = path if path.suffix else path.with_suffix(".png")
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_whole(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=110)
    typer.echo(f"The picture is in {printable(str(path))}")
