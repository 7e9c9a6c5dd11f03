"""`tropes evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tropes_apps.commands.train import Data
from tropes_apps.mistakes import printable

if TYPE_CHECKING:
    from tropes.text.findings import Json

_LEXICAL = ("phrasal_verbs", "direct", "personification")
_GROUPS = ("by_pos", "by_genre", "by_literal_example", "detection", "location", "interpretation")


def evaluate(
    model: Annotated[str, typer.Argument(help="A bundled name, a folder or a Hub id.")],
    data: Data,
    dataset: Annotated[
        str | None,
        typer.Option(
            help="For a metaphor model vua20, the default, or vua18, vua-verb, moh-x, trofi, lcc, magpie or domains. "
            "For metaphor-senses munch, wsd or chainnet. For a pun model semeval."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    dtype: Annotated[str | None, typer.Option(help="float32 scores plain torch instead of the tuned path.")] = None,
    save: Annotated[bool, typer.Option(help="Keep a metaphor model's figures with it, for its model card.")] = False,
    by_sentence: Annotated[
        bool, typer.Option("--by-sentence", help="Give a model that reads passages one sentence at a time.")
    ] = False,
) -> None:
    """Score a model on a corpus, or against your own labels."""
    if not data.exists() and len(data.parts) != 2:  # Two parts may be a Hub id.
        raise FileNotFoundError(f"There is no file or folder {data}. Name the labelled data with --data.")
    if dtype not in (None, "float32", "bfloat16", "float16"):
        raise ValueError(f"--dtype must be float32, bfloat16 or float16, not {dtype!r}.")
    from rich.console import Console
    from rich.progress import Progress

    from tropes.core.bundled import locate
    from tropes.eval.results_file import results_folder, save_results
    from tropes.eval.scoring.dispatch import evaluate_model

    if save and not Path(locate(model)).is_dir():
        raise ValueError(
            f"--save keeps the figures in the model's folder, and {model} is no folder here. "
            "Download the model and name its folder, or print the figures with --json."
        )
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Scoring", total=1)
        results = evaluate_model(
            model,
            data=data,
            dataset=dataset,
            dtype=dtype,
            progress=lambda share: bar.update(task, completed=share),
            by_sentence=by_sentence,
        )
    if save and results.keys() & {"f1", "shares"}:  # Cross-validation writes a pun model's figures itself.
        save_results(results_folder(model), **{results["dataset"]: results})
    typer.echo(json.dumps(results, indent=2) if as_json else printable(describe(results)))


def describe(results: "Json") -> str:
    """Lay figures out as a table, in per cent, with a line for each of the rest."""
    if shares := results.get("shares"):
        lines = [f"{100 * one['share']:5.1f}% of {one['items']:5,}  {name}" for name, one in shares.items()]
        return "\n".join([results["dataset"], *lines])
    rows = {"all": results} if "f1" in results else {}
    rows |= {name.replace("_", " "): results[name] for name in _LEXICAL if name in results}
    for group in _GROUPS:
        rows |= {
            f"{group.removeprefix('by_').replace('_', ' ')}: {name}": one
            for name, one in results.get(group, {}).items()
        }
    width = max(map(len, [*rows, results["dataset"]]))
    lines = [f"{results['dataset']:{width}}  precision  recall      F1    items"]
    for name, one in rows.items():
        figures = "{:>9}  {:>6}  {:>6}".format(*_per_cent(one))
        lines.append(f"{name:{width}}  {figures}  {one.get('targets', one.get('texts')):7,}")
    lines.append("")
    if "kappa" in results and _per_cent(results)[2] != "-":
        lines.append(f"Cohen's kappa {results['kappa']:.3f}, at a threshold of {results['threshold']}")
    if novelty := results.get("novelty"):
        lines.append(f"Novelty: Spearman {novelty['spearman']:.3f} on {novelty['rated']:,} rated metaphors")
    if salience := results.get("salience"):
        lines.append(
            f"Salience: average precision {salience['average_precision']:.3f} for {salience['fresh']:,} fresh "
            f"metaphors, against {salience['baseline']:.3f} by score and novelty"
        )
    if lemmas := results.get("lemmas"):
        lines.append(f"Lemmas: {100 * lemmas['accuracy']:.1f}% of {lemmas['words']:,} are the corpus's")
    if density := results.get("density"):
        lines.append(
            f"Density: off by {density['mean_absolute_error']:.1f} metaphors per 1,000 words on average, "
            f"over {density['texts']} text(s) that average {density['gold_mean']:.1f}. "
            f"The estimate is off by {density['estimate_mean_absolute_error']:.1f}, "
            f"and by {density['estimate_mean_error']:+.1f} with the sign"
        )
    return "\n".join([*lines, results.get("note", "")]).rstrip()


def _per_cent(scores: "Json") -> list[str]:
    """Precision, recall and F1. Without a mark or without a metaphor, a share of them is a dash and not 0."""
    is_known = {"precision": True, "recall": True, "f1": True}
    if "metaphors" in scores and not scores["precision"]:
        mistakes = round((1 - scores["accuracy"]) * scores["targets"])
        is_known = {"precision": mistakes > scores["metaphors"], "recall": scores["metaphors"] > 0, "f1": mistakes > 0}
    return [f"{100 * scores[name]:.1f}" if known else "-" for name, known in is_known.items()]
