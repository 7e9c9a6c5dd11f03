"""Picks the recipe and the training code for a model's name."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from tropes.core.bundled import bundled_names
from tropes.core.loading import load_config
from tropes.eval.labelled.sources import is_own_data
from tropes.eval.labelled.words import read_own_labels
from tropes.eval.metaphor_corpora import Row, join_sentences, to_dataset
from tropes.train.engine.recipe import Recipe, bundled_recipe, change_recipe, load_recipe, read_keys
from tropes.train.engine.run_folder import RUN_FILE, RunRecord, read_record
from tropes.train.teaching.data import JudgedText, study_rows
from tropes.train.teaching.run import MOST_JUDGED_WORDS, teach
from tropes.train.teaching.units import can_take_units

_FOLDERS = {"basicbert": "metaphor", "metaphor-senses": "metaphor_senses", "dann": "pun", "pun-gloss": "pun_senses"}
"""The folder of `tropes.train` whose `run.train` trains each type of model."""

_SUBJECTS = dict.fromkeys(("dann", "pun-gloss"), "puns. Give it a table of puns") | {"metaphor-senses": "meanings"}

# A user's file is small beside the corpus, and should adjust a model rather than overwrite it.
_CONTINUING = {"learning_rate": 2e-4, "head_learning_rate": 2e-4}


def train_model(
    model: str,
    *,
    data: Path,
    output: Path,
    recipe_file: Path | None = None,
    only: Sequence[str] = (),
    study: Iterable[JudgedText] | None = None,
) -> RunRecord:
    """Train or resume a model, and return the run's record, which has an `outcome` once all is done.

    With no recipe file, a bundled name and a folder of corpora make that model as it was made, teachers and all, and
    a metaphor model is taught a user's own labels unless they amount to a corpus. Any other run starts from the
    model's plain recipe. With a user's own labels, or when `model` is a folder or a Hub id, it continues from that
    model, unless the recipe file names an `encoder` or a `start_from`.

    Args:
        model: A bundled name, a folder or a Hub id.
        data: A folder of corpora, or a user's own labels.
        output: The run's folder.
        recipe_file: YAML whose keys replace those of the plain recipe.
        only: The parts of a cross-validation to run now.
        study: The documents of `data`, if that is a study.
    """
    is_own, is_bundled, config = is_own_data(data), model in bundled_names(), load_config(model)
    kind = config.model_type
    if only and (kind in ("basicbert", "metaphor-senses") or is_own):
        raise ValueError("--only picks parts of a cross-validation, and this run has none.")
    if study is not None and kind != "basicbert":
        raise ValueError(f"A study teaches a metaphor model, and {model} is for {_SUBJECTS[kind]}.")
    keys = read_keys(recipe_file)
    if (is_own or not is_bundled) and not keys.keys() & {"encoder", "start_from"}:
        keys = {**_CONTINUING, "start_from": model, **keys}
    recipe = load_recipe(model if is_bundled else kind, keys)
    rows, is_sheet = _own_rows(data, study, config.passage_words) if is_own and kind == "basicbert" else ([], False)
    judged = sum(sum(row["targets"]) for row in rows)

    if begun := _begun_plainly(output, recipe):
        recipe = begun
    elif not recipe_file and not recipe.start_from:
        recipe = bundled_recipe(model)
    elif not recipe_file and 0 < judged <= MOST_JUDGED_WORDS and can_take_units(config):
        recipe = Recipe(start_from=model, teach=True)
    if recipe.teach:
        return teach(recipe, data, output, join_sentences(rows, words=config.passage_words) if is_sheet else rows)
    train = import_module(f"tropes.train.{_FOLDERS[kind]}.run").train
    return train(recipe, data, output, **({"only": only} if only else {"own": rows} if rows else {}))


def _own_rows(data: Path, study: Iterable[JudgedText] | None, passage_words: int) -> tuple[list[Row], bool]:
    """Return all of a user's sentences, judged or not, and whether they are the running text of an exported sheet."""
    if study is None:
        sentences = read_own_labels(data, split="train").sentences
        return to_dataset([one.row for one in sentences]).to_list(), any(one.suggestions for one in sentences)
    rows = study_rows(study, passage_words=passage_words)
    if not any(any(row["targets"]) for row in rows):
        raise ValueError(f"Nobody has settled a word's label in {data}. Use `tropes open` or `tropes import` first.")
    return rows, False


def _begun_plainly(folder: Path, recipe: Recipe) -> Recipe | None:
    """The recipe of a run that version 0.1 began by the same command, so that it goes on as it began.

    That version trained no teachers, and gave `basicbert-fast` the bundled `basicbert` for one.
    """
    stored = read_record(folder)["recipe"] if (folder / RUN_FILE).exists() else {}
    taught = change_recipe(recipe, {"data": {"teacher": "basicbert", "taught_sentences": 15_000, **recipe.data}})
    is_old = "teachers" not in stored
    return next(
        (one for one in (recipe, taught) if is_old and asdict(one) == {**stored, "teachers": {}, "teach": False}), None
    )
