"""`tropes train basicbert`: a recipe's teachers first, and then the model itself."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from transformers import set_seed

from tropes.eval.labelled.sources import is_own_data
from tropes.eval.metaphor_corpora import Row, join_sentences
from tropes.eval.semcor import read_semcor
from tropes.metaphor.modeling import BasicBertForMetaphorDetection
from tropes.train.engine.adapters import save_model, start_model
from tropes.train.engine.loop import fit, processes
from tropes.train.engine.outcome import Outcome
from tropes.train.engine.recipe import Recipe, change_recipe, section
from tropes.train.engine.run_folder import RunRecord, run_once
from tropes.train.metaphor.data import MetaphorData, in_units, load_rows
from tropes.train.metaphor.distilling import read_prose, taught_rows
from tropes.train.metaphor.facet_fitting import add_facets
from tropes.train.metaphor.pairing import add_partner
from tropes.train.metaphor.refining import RefiningTask, corrected_rows
from tropes.train.metaphor.results import calibrate
from tropes.train.metaphor.task import BasicBertTask
from tropes.train.metaphor.written import read_written

logger = logging.getLogger(__name__)


def train(
    recipe: Recipe, data: Path, output: Path, *, own: Sequence[Row] = (), teachers: Mapping[str, str] | None = None
) -> RunRecord:
    """Train or resume BasicBERT on a folder of corpora or a user's own labels, and return the run's record.

    `own` are the rows of `data`, if they were read already. A run that is itself a teacher gets the folders of the
    earlier `teachers`, by name.
    """
    settings = section(recipe, "data", MetaphorData)
    parts, join = load_rows(data, settings, own), partial(join_sentences, words=settings.passage_words)

    if settings.stage != "corpus" and not recipe.start_from:
        raise ValueError(f"The stage {settings.stage} needs a start_from: a trained model, or the name of a teacher.")

    def work() -> Outcome:
        rows, dev = (join(list(map(in_units, part))) for part in parts)
        is_taught = settings.teacher and (settings.stage == "refine" or not recipe.start_from)
        needs_teachers = is_taught or recipe.start_from in recipe.teachers
        folders = {**(teachers or {}), **(_train_teachers(recipe, data, own, output) if needs_teachers else {})}
        actual = replace(recipe, start_from=folders.get(recipe.start_from, recipe.start_from))
        models = [folders.get(name, name) for name in (settings.teacher, settings.second_teacher) if name]
        taught: list[Row] = []
        written: list[Row] = []
        if is_taught:
            prose = read_prose(settings.taught_sentences, passage_words=settings.passage_words)
            taught = taught_rows(models, prose, output / "prepared")
        if settings.stage == "refine":
            lines = read_written()[0]
            answers = taught_rows(models, [line.words for line in lines], output / "prepared" / "written")
            written = list(corrected_rows(lines, answers))
        set_seed(recipe.seed)
        model = start_model(BasicBertForMetaphorDetection, actual, [" ".join(row["words"]) for row in rows])
        model.config.passage_words = settings.passage_words or model.config.passage_words
        outcome: Outcome = {}
        if settings.stage == "corpus":
            shares = [taught[epoch :: recipe.epochs] for epoch in range(recipe.epochs)]
            outcome = fit(BasicBertTask(model, rows, dev, taught=shares), actual, output)
        elif settings.stage == "refine":
            outcome = fit(RefiningTask(model, written, taught, epochs=recipe.epochs), actual, output)
        elif processes().is_main_process:
            if settings.stage == "facets":
                outcome["facet_losses"] = add_facets(model, data, parts, output / "checkpoints", settings.pun_gate)
            else:
                add_partner(model, folders.get(settings.partner, settings.partner))
            save_model(model, actual, output)
        if processes().is_main_process:
            outcome |= calibrate(output, dev) | {"dev_texts": sorted({row["text_id"] for row in dev})}
        return outcome

    name = data if own or is_own_data(data) else settings.corpus
    return run_once(output, recipe, work, data=name, rows=join(parts[0]) + join(parts[1]))


def _train_teachers(recipe: Recipe, data: Path, rows: Sequence[Row], folder: Path) -> dict[str, str]:
    recipes = {name: change_recipe(Recipe(), keys) for name, keys in recipe.teachers.items()}
    # What would stop a later run is found now, rather than after hours of training.
    for own in recipes.values():
        section(own, "data", MetaphorData)
    if recipes:
        read_semcor()
    trained: dict[str, str] = {}
    for number, (name, own) in enumerate(recipes.items(), start=1):
        if processes().is_main_process:
            logger.info("Teacher %d of %d: %s", number, len(recipes), name)
        trained[name] = str(folder / "teachers" / name)
        train(own, data, Path(trained[name]), own=rows, teachers=trained)
    return trained
