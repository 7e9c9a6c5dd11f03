"""`tropes train dann`: a warm-up without the corpus, then each fold and the model that ships."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file
from transformers import set_seed

from tropes.eval.labelled.puns import read_labelled_puns
from tropes.eval.labelled.sources import is_own_data
from tropes.eval.semeval import Row, read_semeval
from tropes.lexicon.wordnet import load_wordnet
from tropes.pun.configuration import NO_PUN
from tropes.pun.modeling import DannForPunLocation
from tropes.pun.processing import DannProcessor
from tropes.pun_text import Unit, read_units, split_passages, split_runs
from tropes.train.engine.adapters import copy_model, saves_delta, start_model
from tropes.train.engine.calibration import best_threshold
from tropes.train.engine.cross_validation import HeldOut, cross_validate, plan_folds
from tropes.train.engine.fast_encoder import FrozenStates
from tropes.train.engine.loop import fit, processes
from tropes.train.engine.outcome import Outcome
from tropes.train.engine.recipe import Recipe, section
from tropes.train.engine.run_folder import RunRecord, once, prepare_model, run_once, update_config
from tropes.train.pun.averaging import average_deltas
from tropes.train.pun.data import (
    Passage,
    PunData,
    PunText,
    beside,
    read_prose,
    take_sentences,
    without_repeats,
    written_pairs,
)
from tropes.train.pun.fiction import read_fiction
from tropes.train.pun.near_misses import propose_replacements, swap_words
from tropes.train.pun.results import LocationPart, write_results
from tropes.train.pun.scoring import Judge, prose_threshold
from tropes.train.pun.sense_table import SenseLexicon, build_sense_table
from tropes.train.pun.task import DannTask, Source
from tropes.train.written import written_prose, written_puns

logger = logging.getLogger(__name__)

_JOKE_UNITS = 28
_ENOUGH_DEV_TEXTS = 20
_NEIGHBOUR_UNITS = 12
_AVERAGE_RANK = 2
"""Times `lora_rank`. A single model has twice that, with its warm-up."""


def train(recipe: Recipe, data: Path, output: Path, *, only: Sequence[str] = ()) -> RunRecord:
    """Train or resume DANN on a folder of corpora or a user's own labels, and return the run's record."""
    settings = section(recipe, "data", PunData)
    if is_own_data(data):
        rows = read_labelled_puns(data)
        texts = [PunText.from_span(row["text"], row["start"], row["end"]) for row in rows]
        return run_once(output, recipe, partial(_fit_own, recipe, settings, texts, output), data=data, rows=rows)
    if settings.average_folds and not (settings.folds and settings.warm_up_epochs and saves_delta(recipe)):
        raise ValueError("The recipe's data.average_folds needs data.folds, data.warm_up_epochs and low-rank updates.")
    run = _Run(recipe, settings, data, output)
    plan = plan_folds(folds=settings.folds, unseen_folds=settings.unseen_folds)
    results = partial(write_results, output, data)
    work = partial(
        cross_validate, output, plan, test=run.test_folds, train_final=run.train_final, results=results, only=only
    )
    return run_once(output, recipe, work, data="semeval", rows=run.rows)


def start_dann(recipe: Recipe, settings: PunData, output: Path, texts: Sequence[PunText] = ()) -> Any:
    """Start a model, and give a new one its gloss table."""
    set_seed(recipe.seed)
    model = start_model(DannForPunLocation, recipe, [text.as_text() for text in texts])
    if recipe.start_from or not model.config.use_senses:
        return model
    table = output / "prepared" / "senses.safetensors"

    def build() -> SenseLexicon:
        lexicon, vectors = build_sense_table(
            load_wordnet(), encoder=settings.gloss_encoder, width=model.config.sense_width, device=processes().device
        )
        if processes().is_main_process:
            table.parent.mkdir(parents=True, exist_ok=True)
            save_file({"vectors": vectors}, table)
        return lexicon

    lexicon = once(table.with_suffix(".json"), build)
    model.processor = DannProcessor(model.processor.tokenizer, {**lexicon, "every_pronunciation": True})
    model.sense_table.fill(load_file(table)["vectors"])
    model.config.num_synsets = len(model.sense_table.values)
    return model


def _fit_own(recipe: Recipe, settings: PunData, texts: Sequence[PunText], output: Path) -> Outcome:
    held = random.Random(0).sample(range(len(texts)), int(settings.dev_share * len(texts)))
    has_pun = [texts[number].pun != NO_PUN for number in held]
    if min(has_pun.count(True), has_pun.count(False)) < _ENOUGH_DEV_TEXTS:
        held = []
    train = [text for number, text in enumerate(texts) if number not in set(held)]
    # A file of puns alone would teach the model that everything is one.
    sources = [Source.of(train), Source(written_pairs(), min(settings.written_pairs, len(train)))]
    outcome = fit(DannTask(start_dann(recipe, settings, output, texts), sources, seed=recipe.seed), recipe, output)
    if not held:
        logger.warning("The file has too few puns or non-puns to set a threshold, so it stays as it was.")
    elif processes().is_main_process:
        scores = Judge(output).score_texts([texts[number] for number in held])
        outcome["threshold"], outcome["dev_f1"] = best_threshold(scores, has_pun)
        update_config(output, threshold=outcome["threshold"])
    return outcome


class _Run:
    """The parts of a run on SemEval, and what they share. Nothing that they share has learned from it."""

    def __init__(self, recipe: Recipe, settings: PunData, data: Path, output: Path) -> None:
        self.recipe, self.settings, self.data, self.output = recipe, settings, data, output
        self.rows = read_semeval(data)["detection"].to_list()
        self.texts = {row["id"]: PunText.from_row(row) for row in self.rows}
        self.prepared = output / "prepared"
        self.frozen_states: FrozenStates = {}
        self.fiction = read_fiction() if settings.fiction else []  # If it is missing, the user hears so at once.

    def test_folds(self, held_out: HeldOut, folder: Path) -> LocationPart:
        """Train on the other folds, answer for these and their near misses, and set a threshold on dev prose."""
        train, test = held_out.split(self.rows)
        outcome = self._fit(train, folder, seed=self.recipe.seed + 1 + held_out.folds[0])
        judge = Judge(folder)
        part = LocationPart(outcome=outcome, folds=list(held_out.folds), answers=judge.answer(test))
        if held_out.column != "fold":
            taught = {pun.pun_stem for pun, _ in self.written}
            return part | {"written_word": [row["id"] for row in test if self.texts[row["id"]].pun_stem in taught]}
        if self.settings.average_folds and processes().is_main_process:
            copy_model(folder, self.output / "members" / held_out.name)
        keys = [row["id"] for row in test if self.replacements.get(row["id"])]
        part["near_misses"] = dict(zip(keys, judge.score_texts(self._near_misses(test)), strict=True))
        return part | {"threshold": self._threshold(judge, self.settings.fold_prose, turn=held_out.folds[0] // 2)}

    def train_final(self, folder: Path) -> LocationPart:
        """Train on every fold, and set the thresholds on dev prose and tuning pairs."""
        is_mean = self.settings.average_folds
        outcome = self._average(folder) if is_mean else self._fit(self.rows, folder, seed=self.recipe.seed)
        judge = Judge(folder)
        threshold = outcome["threshold"] = self._threshold(judge, self.settings.dev_prose, turn=0)
        prose = judge.read_prose(take_sentences(self.prose["test"], self.settings.test_prose))
        possible = judge.joke_threshold(written_puns("tuning"))
        update_config(folder, threshold=threshold, possible_threshold=min(possible, threshold))
        return {"outcome": outcome, "threshold": threshold, "prose": prose}

    def _average(self, folder: Path) -> Outcome:
        parts = [
            self.output / "parts" / f"{one.name}.json" for one in plan_folds(folds=self.settings.folds, unseen_folds=0)
        ]
        if left := [path.stem for path in parts if not path.exists()]:
            raise ValueError(f"The final model is the mean of the folds' models. Run {', '.join(left)} first.")
        mean, rank = self.prepared / "mean", _AVERAGE_RANK * self.recipe.lora_rank
        if processes().is_main_process:
            average_deltas([self.output / "members" / path.stem for path in parts], mean, rank=rank)
        processes().wait_for_everyone()
        outcome = self._fit(self.rows, trained := folder / "checkpoints/trained", seed=self.recipe.seed, mean=str(mean))
        if processes().is_main_process:
            average_deltas([trained], folder, rank=rank)  # Its updates are larger by one run's rank.
        processes().wait_for_everyone()
        return outcome

    def _fit(self, rows: Sequence[Row], folder: Path, *, seed: int, mean: str = "") -> Outcome:
        """Go on from the warm-up, or from the `mean` of the folds."""
        settings, start = self.settings, mean or self.warmed_up
        sources = [
            Source.of([self.texts[row["id"]] for row in rows]),
            Source.of(self._near_misses(rows), settings.near_misses),
            Source(self.written_in_context, settings.written_pairs),
            Source.of(self.written_plain, settings.written_pairs // 4),
            Source.of(self.prose_texts, settings.prose),
            Source.of(self._hard_prose(start, turn=1 if mean else 0), settings.hard_prose),
        ]
        recipe = replace(self.recipe, start_from=start, seed=seed)
        return self._train(recipe, sources, folder)

    def _train(self, recipe: Recipe, sources: Sequence[Source], folder: Path) -> Outcome:
        model = start_dann(recipe, self.settings, self.output)
        return fit(DannTask(model, sources, seed=recipe.seed, frozen_states=self.frozen_states), recipe, folder)

    def _threshold(self, judge: Judge, sentences: int, *, turn: int) -> float:
        prose = judge.read_prose(take_sentences(self.prose["dev"], sentences, turn=turn))
        return prose_threshold(prose, rate=self.settings.false_pun_rate)

    def _near_misses(self, rows: Sequence[Row]) -> list[PunText]:
        return [self.texts[row["id"]].replaced(word) for row in rows if (word := self.replacements.get(row["id"]))]

    def _propose(self, puns: Sequence[PunText]) -> list[str]:
        return propose_replacements(puns, language_model=self.settings.language_model, device=processes().device)

    @cached_property
    def replacements(self) -> dict[str, str]:
        def propose() -> dict[str, str]:
            puns = {key: text for key, text in self.texts.items() if text.pun != NO_PUN}
            return dict(zip(puns, self._propose(list(puns.values())), strict=True))

        return once(self.prepared / "near_misses.json", propose)

    @cached_property
    def written(self) -> list[tuple[PunText, PunText]]:
        return without_repeats(written_pairs(), list(self.texts.values()))

    @cached_property
    def written_in_context(self) -> list[Sequence[PunText]]:
        """The written pairs, some of them beside an unrelated sentence, which must not change their labels."""
        rng = random.Random(0)
        plain = [*(look_alike for _, look_alike in self.written), *self.prose_texts]
        short = [text.units for text in plain if len(text.units) <= _NEIGHBOUR_UNITS]
        return [
            beside(pair, rng.choice(short), comes_first=rng.random() < 0.5)
            if rng.random() < self.settings.neighbour_share
            else pair
            for pair in self.written
        ]

    @cached_property
    def written_plain(self) -> list[PunText]:
        return [PunText(read_units(text)) for text in written_prose()]

    @cached_property
    def swapped(self) -> list[PunText]:
        """Near misses of the written puns, enough for the warm-up."""
        count = min(2 * self.settings.swapped * self.settings.warm_up_epochs, len(self.written))
        puns = [pun for pun, _ in random.Random(0).sample(self.written, count)]
        words = swap_words(puns, wordnet=load_wordnet()) if puns else []
        return [pun.replaced(word) for pun, word in zip(puns, words, strict=True) if word]

    @cached_property
    def prose(self) -> dict[str, list[Passage]]:
        return read_prose(self.data)

    @cached_property
    def prose_texts(self) -> list[PunText]:
        """Runs of training prose as the pipeline cuts them, and fragments of them, like headings and captions."""
        rng = random.Random(0)
        runs: list[Sequence[Unit]] = []
        for sentences in self.prose["train"]:
            for run in (run for passage in split_passages(" ".join(sentences)) for run in split_runs(passage)):
                start = rng.choice([index for index, unit in enumerate(run) if unit.is_word])
                runs.append(run[start : start + rng.randint(1, 8)] if rng.random() < 0.08 else run)
        # Long sentences cost the most, and are seldom mistaken for jokes.
        return [PunText(run) for run in runs if len(run) <= _JOKE_UNITS or rng.random() < 0.3]

    @cached_property
    def warmed_up(self) -> str:
        """Train on the written puns and prose once, and return the model that every part starts from."""
        if not self.settings.warm_up_epochs:
            return self.recipe.start_from
        recipe = replace(self.recipe, epochs=self.settings.warm_up_epochs)
        sources = [
            Source(self.written_in_context, len(self.written)),
            Source.of(self.written_plain),
            Source.of(self.swapped, self.settings.swapped),
            Source.of(self.prose_texts, 3 * self.settings.prose),
        ]
        return prepare_model(self.prepared / "warm-up", partial(self._train, recipe, sources))

    def _hard_prose(self, model: str, *, turn: int) -> list[PunText]:
        """The prose that a model most takes for puns. Each turn searches other sentences."""
        settings = self.settings
        if not model or not settings.hard_prose:
            return []

        def mine() -> list[str]:
            short = [text for text in self.prose_texts if len(text.units) <= _JOKE_UNITS]
            texts = short[turn * settings.mined_prose :][: settings.mined_prose] or short
            texts += random.Random(turn).sample(self.fiction, min(settings.fiction, len(self.fiction)))
            ranked = sorted(zip(Judge(model).score_texts(texts), texts, strict=True), reverse=True)
            return [text.as_text() for _, text in ranked[: settings.hard_prose * self.recipe.epochs]]

        return [PunText(read_units(text)) for text in once(self.prepared / f"hard_prose{turn or ''}.json", mine)]
