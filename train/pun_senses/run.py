"""`tropes train pun-gloss`: the cross-encoder on SemCor once, then each fold, then the model that ships."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch
from tqdm.auto import tqdm
from transformers import set_seed

from tropes.core.loading import load_model, load_pipeline
from tropes.core.sense_head import SIZES
from tropes.eval.labelled.sources import is_own_data
from tropes.eval.semcor import read_semcor
from tropes.eval.semeval import Row
from tropes.lexicon.wordnet import load_wordnet
from tropes.pun_senses.candidates import shared_inventory
from tropes.pun_senses.modeling import PunGlossForPunInterpretation
from tropes.pun_senses.pipeline import PunInterpretationPipeline
from tropes.pun_senses.processing import IDIOMS, pun_context
from tropes.train.engine.adapters import start_model
from tropes.train.engine.cross_validation import HeldOut, cross_validate, plan_folds
from tropes.train.engine.loop import fit, processes
from tropes.train.engine.outcome import Outcome
from tropes.train.engine.recipe import Recipe, change_recipe, section
from tropes.train.engine.run_folder import RunRecord, once, prepare_model, run_once
from tropes.train.pun_senses.data import ExplainedPun, GlossData, pun_examples, read_rows, semcor_examples
from tropes.train.pun_senses.hidden import fit_weights, gather_hearings
from tropes.train.pun_senses.results import Answer, GlossPart, write_results
from tropes.train.pun_senses.task import GlossTask
from tropes.train.written import written_idioms, written_puns


def train(recipe: Recipe, data: Path, output: Path, *, only: Sequence[str] = ()) -> RunRecord:
    """Train or resume the classifier on a folder of corpora or a user's own labels, and return the run's record."""
    settings, is_own = section(recipe, "data", GlossData), is_own_data(data)
    run = _Run(recipe, settings, read_rows(data, settings), output)
    plan = [] if is_own else plan_folds(folds=settings.folds, unseen_folds=settings.unseen_folds)
    results = partial(write_results, output, data, run.rows)
    work = partial(
        cross_validate, output, plan, test=run.test_folds, train_final=run.train_final, results=results, only=only
    )
    return run_once(output, recipe, work, data=data if is_own else "semeval", rows=run.rows)


class _Run:
    """The parts of a run, and what they share. Nothing that they share has learned from the corpus."""

    def __init__(self, recipe: Recipe, settings: GlossData, rows: list[Any], output: Path) -> None:
        self.recipe, self.settings, self.rows, self.output = recipe, settings, rows, output

    def test_folds(self, held_out: HeldOut, folder: Path) -> GlossPart:
        """Train on the other folds, and answer for these."""
        train, test = held_out.split(self.rows)
        outcome = self._fit(train, folder)
        pipeline = load_pipeline(folder, "pun-gloss", device=processes().device)
        return {"outcome": outcome, "folds": list(held_out.folds), "answers": self._answer(pipeline, test)}

    def train_final(self, folder: Path) -> GlossPart:
        """Train on every pun."""
        return {"outcome": self._fit(self.rows, folder)}

    def _fit(self, rows: Sequence[Row], folder: Path) -> Outcome:
        puns = [self.puns[row["id"]] for row in rows if row["id"] in self.puns]
        recipe = replace(self.recipe, start_from=self.pretrained)
        model = self._with_written_puns(self._start(recipe))
        return fit(GlossTask(model, pun_examples(model.processor, puns)), recipe, folder)

    def _with_written_puns(self, model: Any) -> Any:
        if self.settings.written_puns:
            model.config.update({"hidden_weights": self.hidden_weights, "confirms": True})
            model.processor.lexicon[IDIOMS] = written_idioms()
        return model

    @torch.no_grad()
    def _answer(self, pipeline: PunInterpretationPipeline, rows: Sequence[Row]) -> dict[str, Answer]:
        """Return each pun's two sense keys and its candidates' keys, by the pun word's id."""
        answers = {}
        for row in rows:
            if not (pun := self.puns.get(row["id"])):
                continue
            logits = pipeline.score_pairs(pun.evidence.pairs) if pun.logits is None else pun.logits
            if (meaning := pipeline.choose(pun.evidence, logits)).senses:
                senses, candidates = ([one.sense_key for one in own] for own in (meaning.senses, meaning.candidates))
                answer = Answer(senses=senses, candidates=candidates, kind=meaning.kind)
                answers[row["word_ids"][row["pun_index"]]] = answer
        return answers

    def _start(self, recipe: Recipe) -> Any:
        set_seed(recipe.seed)
        companions = {"matcher": self.settings.matcher, "language_model": self.settings.language_model}
        name = "" if recipe.start_from else self.settings.sense_model
        lender = load_model(name, "metaphor-senses", with_parts=False) if name else None
        if lender:
            sizes = {key: getattr(lender.config, key) for key in SIZES}
            recipe = change_recipe(recipe, {"model": {"sense_head": sizes}})
        model = start_model(PunGlossForPunInterpretation, recipe, [row["text"] for row in self.rows], **companions)
        if lender:
            if (base := lender.config.base_encoder) != self.settings.language_model:
                raise ValueError(f"The recipe's data.sense_model reads {base}, and so must its data.language_model.")
            model.sense_head.load_state_dict(lender.sense_head.state_dict())
        if model.config.sense_head:
            model.sense_head.requires_grad_(False)
            model.processor.own_index = (lender or model).processor.index  # The head's tables go by its rows.
        return model

    @cached_property
    def pretrained(self) -> str:
        """Teach a new cross-encoder SemCor's senses, and return the model that every part starts from."""
        if self.recipe.start_from or not self.settings.semcor_words:
            return self.recipe.start_from

        def train(folder: Path) -> Outcome:
            recipe = replace(
                self.recipe,
                epochs=1,
                frozen_layers=0,
                batch_tokens=self.settings.semcor_batch_tokens,
                head_learning_rate=self.recipe.learning_rate,
            )
            model = self._start(recipe)
            inventory = shared_inventory(load_wordnet())
            examples = semcor_examples(model.processor, inventory, read_semcor(), count=self.settings.semcor_words)
            return fit(GlossTask(model, examples), recipe, folder)

        return prepare_model(self.output / "prepared" / "semcor", train)

    @cached_property
    def hidden_weights(self) -> dict[str, float]:
        """How much each cue says about a hidden word, as the written puns show."""

        def learn() -> dict[str, float]:
            model = self._start(replace(self.recipe, start_from=self.pretrained))
            model.config.hidden_weights = {"rule": 1.0}  # With any weights, it takes a coinage's parts together.
            reader = PunInterpretationPipeline(model, device=processes().device).reader
            return fit_weights(gather_hearings(reader, written_puns("training"), count=self.settings.written_puns))

        return once(self.output / "prepared" / "hidden_weights.json", learn)

    @cached_property
    def puns(self) -> dict[str, ExplainedPun]:
        """Every row that has two senses to choose, with its evidence."""
        model = self._with_written_puns(self._start(replace(self.recipe, start_from=self.pretrained)))
        is_frozen = (
            self.recipe.frozen_layers >= model.config.encoder_config.num_hidden_layers
            and model.config.decoding == "pair"
        )
        dtype = "float32" if self.recipe.precision == "fp32" else None
        pipeline = PunInterpretationPipeline(model, device=processes().device, dtype=dtype)
        puns = {}
        for row in tqdm(self.rows, desc="evidence", disable=not processes().is_main_process, mininterval=1):
            context = pun_context(row["text"], row["start"], row["end"])
            if context and (evidence := pipeline.reader.read(*context)):
                with torch.no_grad():
                    logits = pipeline.score_pairs(evidence.pairs) if is_frozen else None
                text = " ".join(unit.form for unit in context[0] if unit.is_word)
                puns[row["id"]] = ExplainedPun(text, evidence, row["senses"], logits)
        return puns
