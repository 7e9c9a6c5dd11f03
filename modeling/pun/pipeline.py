"""`pipeline("pun-location")`."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

from torch import Tensor

from ..core.pipeline import Options, TropesPipeline, finding_shape, findings_as_json
from ..pun_text import Unit, report_puns, split_passages, split_runs
from ..text.document import Document
from ..text.findings import Attention, Json, Pun
from .gate import passes, second_opinion
from .processing import Run


class _Piece(NamedTuple):
    """An input of the encoder, and the number of the passage that it is from."""

    run: Run
    passage: int

    @property
    def size(self) -> int:
        return self.run.size


class _Verdict(NamedTuple):
    """A run's chance of holding a pun, and its best word."""

    score: float
    word: Unit
    start: int
    end: int
    sense_weights: list[float]
    phoneme_weights: list[float]


class PunLocationPipeline(TropesPipeline):
    """Finds the puns of a text, if it has any.

    A finding has `entity_group`, `word`, `start`, `end`, and as `score` the chance that there is a pun.

    Options:
        threshold: The score from which a passage's best word is reported. The default is saved with the
            model. A passage's further puns must also reach the model's `possible_threshold`.
        assume_pun: Return the input's one best word, whatever its score.
        is_split_into_words: Take a text as a list of words. Findings then have `index` for offsets.
        return_attention: Add `attention`, with the weights over the word's `senses` and `phonemes`.
    """

    model_type = "dann"
    task_name = "pun-location"
    is_reentrant = True
    options = ("threshold", "assume_pun", "is_split_into_words", "return_attention")

    def postprocess(self, document: Document, **options: Any) -> list[Json]:
        return findings_as_json(document, document.puns)

    def _result_shape(self, options: Options) -> object:
        weights = {"senses": [{"sense_key": str, "weight": float}], "phonemes": [{"phoneme": str, "weight": float}]}
        return [finding_shape(options) | ({"attention": weights} if options.get("return_attention") else {})]

    def _cut(self, document: Document) -> list[_Piece]:
        return [
            _Piece(self.processor.prepare(run), number)
            for number, passage in enumerate(split_passages(document))
            for run in split_runs(passage)
            if passes(document.pun_gate, run[0].start, run[-1].end)
        ]

    def _forward(self, pieces: list[_Piece]) -> Iterable[_Verdict]:
        runs = [piece.run for piece in pieces]
        output = self.runner(**self._on_device(self.processor.collate(runs)))
        best = output.logits.argmax(dim=-1).tolist()

        def at_best(weights: Tensor | None) -> list[list[float]]:
            return [[] for _ in best] if weights is None else weights[list(range(len(best))), best].float().tolist()

        senses, phonemes = at_best(output.sense_weights), at_best(output.phoneme_weights)
        # In float32 the surest puns would all tie at 1. Apple's GPUs have no float64.
        scores = output.pun_logits.cpu().double().sigmoid().tolist()
        return [
            _Verdict(score, run.units[index], run.units[0].start, run.units[-1].end, *weights)
            for run, score, index, *weights in zip(runs, scores, best, senses, phonemes, strict=True)
        ]

    def _add_findings(
        self, document: Document, pieces: list[_Piece], results: list[_Verdict], options: Options
    ) -> None:
        def pun(verdict: _Verdict) -> Pun:
            _, start, end = verdict.word
            attention = self._attention(verdict) if options.get("return_attention") else None
            return Pun(word=document.text[start:end], start=start, end=end, score=verdict.score, attention=attention)

        results = [
            one._replace(score=second_opinion(document.pun_gate, one.start, one.end, one.score)) for one in results
        ]
        if options.get("assume_pun"):
            document.puns, document.possible_puns = list(map(pun, sorted(results, reverse=True)[:1])), []
            return
        config = self.model.config
        least = config.threshold if (given := options.get("threshold")) is None else given
        possible = config.threshold if config.possible_threshold is None else config.possible_threshold
        passages = groupby(zip(pieces, results, strict=True), key=lambda pair: pair[0].passage)
        chosen = [
            pun(one)
            for _, pairs in passages
            for one in _choose([verdict for _, verdict in pairs], first=min(least, possible), further=possible)
        ]
        near = [one for one in chosen if one.score < least and config.possible_threshold is not None]
        report_puns(document, [one for one in chosen if one.score >= least], possible=near)

    def _attention(self, verdict: _Verdict) -> Attention:
        senses = zip(self.processor.senses(verdict.word.key), verdict.sense_weights, strict=False)
        phonemes = zip(self.processor.phonemes(verdict.word.key), verdict.phoneme_weights, strict=False)
        return Attention(list(senses), list(phonemes))


def _choose(runs: list[_Verdict], *, first: float, further: float) -> list[_Verdict]:
    """Take a passage's best runs, but none that holds the word of a better one, which may be all that it shows."""
    chosen: list[_Verdict] = []
    taken: list[int] = []
    for run in sorted(runs, reverse=True):
        if run.score < (further if chosen else first):
            break
        if bisect_left(taken, run.start) == bisect_left(taken, run.end):
            chosen.append(run)
            insort(taken, run.word.start)
    return chosen
