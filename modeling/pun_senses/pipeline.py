"""`pipeline("pun-interpretation")`."""

import importlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core.pipeline import Options, TropesPipeline
from ..pun_text import Unit, find_word
from ..runtime.batching import map_batches
from ..text.document import Document
from ..text.findings import Json, Pun, PunMeaning, PunSense, Support
from .candidates import Candidate
from .confirming import alike_senses, find_support, leanings
from .evidence import Evidence, EvidenceReader
from .memory import recall
from .processing import Pair, pun_context

_FORMS = 'a text, {"text", "word"} or {"text", "start", "end"}'
_SHORTLIST = 12
_NO_SENSES = "WordNet has fewer than two senses of the word, and no word that sounds like it fits."
_ONE_MEANING = "The senses of the word are nearly the same, and no word that sounds like it fits."


class _Piece(NamedTuple):
    """A pun among the units around it."""

    pun: Pun
    units: list[Unit]
    position: int
    text: str

    @property
    def size(self) -> int:
        return len(self.units)


class PunInterpretationPipeline(TropesPipeline):
    """Says which two WordNet senses a pun plays on.

    An input is `{"text", "word"}`, `{"text", "start", "end"}`, or a text, in which the pun is located first.
    A result has `word`, `start`, `end`, `kind`, the two `senses`, all `candidates`, best first, and a `reason`
    that is `None` unless `senses` is empty. A sense's `score` is its chance of being one of the two, and each
    of the two has as `support` the words of the text that speak for it.

    Args:
        model: A `PunGlossForPunInterpretation`.
        wordnet: A folder that holds WordNet. By default one is looked for, and else downloaded. Without any,
            the senses are those of the sense index, with labels for glosses.
        locator: The `pun-location` pipeline for bare texts, or its model's name. By default the bundled one.

    Options:
        assume_pun: Explain a bare text's best word even if the locator finds no pun in it.
    """

    model_type = "pun-gloss"
    task_name = "pun-interpretation"
    options = ("assume_pun",)

    def __init__(self, model: Any, *, wordnet: str | Path | None = None, locator: Any = None, **options: Any) -> None:
        super().__init__(model, **options)
        self.wordnet, self._locator, self._dtype = wordnet, locator, options.get("dtype") or model.pipeline_dtype

    @cached_property
    def reader(self) -> EvidenceReader:
        return EvidenceReader(self.runner, self.processor.inventory(self.wordnet))

    @cached_property
    def locator(self) -> Any:
        if callable(self._locator):
            return self._locator
        try:
            loading = importlib.import_module("tropes.core.loading")
        except ImportError as error:
            raise ValueError(
                'To explain a bare text, make this pipeline with locator=pipeline("pun-location", ...), or install '
                'tropes. Or name the pun: {"text": ..., "word": ...}.'
            ) from error
        return loading.load_pipeline(self._locator or "dann", "dann", device=self.device, dtype=self._dtype)

    @torch.inference_mode()
    def rank_senses(self, document: Document, start: int, end: int) -> list[PunSense]:
        """Rank a word's own senses in its context by the cross-encoder and their frequency, whether a pun or not."""
        context = pun_context(document, start, end)
        candidates = self.reader.inventory.senses(*context)[: self.model.config.max_senses] if context else []
        if not context or not candidates:
            return []
        counts = torch.tensor([one.uses for one in candidates])
        chances = (self.score_pairs(self.processor.pairs(*context, candidates)) + counts.log1p() / 2).softmax(dim=0)
        return _ranked(candidates, chances)

    def score_pairs(self, pairs: Sequence[Pair]) -> Tensor:
        """Return the cross-encoder's logit for each pair."""

        def run(batch: list[Pair]) -> list[float]:
            return self.runner(**self._on_device(self.processor.collate_pairs([batch]))).logits[0].tolist()

        return torch.tensor(map_batches(run, pairs, [len(pair.input_ids) for pair in pairs]))

    def choose(self, evidence: Evidence, logits: Tensor, text: str = "") -> PunMeaning:
        """Decide on a pun's `kind`, `senses` and `candidates`, given its evidence and its pairs' logits."""
        candidates, clues = evidence.candidates, evidence.clues
        scores, chances = self._weigh(evidence, logits)
        chosen = sorted(divmod(int(scores.argmax()), len(candidates)))
        if not (is_on_sound := candidates[chosen[1]].word != evidence.word):
            chosen.sort(key=lambda number: -chances[number])
        senses = list(map(_sense, candidates, chances))
        if clues and self.model.config.confirms and alike_senses(candidates, clues)[chosen[0], chosen[1]]:
            return PunMeaning(reason=_ONE_MEANING)
        for number, units in zip(chosen, find_support(candidates, chosen, clues) if clues else (), strict=False):
            senses[number].support.extend(Support(text[start:end], start, end) for _, start, end in units)
        ranked = sorted(senses, key=lambda sense: -sense.score)
        return PunMeaning("heterographic" if is_on_sound else "homographic", [senses[one] for one in chosen], ranked)

    def preprocess(self, inputs: Any, **options: Any) -> Document:
        if isinstance(inputs, str):
            if not (found := self.locator(inputs, assume_pun=options.get("assume_pun", False))):
                return Document(inputs)
            inputs = max(found, key=lambda finding: finding["score"]) | {"text": inputs}
        text, start, end = _read_input(inputs)
        return Document(text, puns=[Pun(word=text[start:end], start=start, end=end, score=1.0)])

    def postprocess(self, document: Document, **options: Any) -> Json:
        for pun in document.puns:
            meaning = pun.meaning or PunMeaning()
            return {"word": pun.word, "start": pun.start, "end": pun.end} | asdict(meaning)
        return dict.fromkeys(("word", "start", "end")) | asdict(PunMeaning(reason="No pun was found in the text."))

    def _result_shape(self, options: Options) -> object:
        support = [{"word": str, "start": int, "end": int}]
        senses = [{"lemma": str, "sense_key": str, "gloss": str, "score": float, "support": support}]
        return {
            "word": str,
            "start": int,
            "end": int,
            "kind": str,
            "senses": senses,
            "candidates": senses,
            "reason": str,
        }

    def _cut(self, document: Document) -> list[_Piece]:
        contexts = ((pun, pun_context(document, pun.start, pun.end)) for pun in document.puns + document.possible_puns)
        return [_Piece(pun, *context, document.text) for pun, context in contexts if context]

    def _forward(self, pieces: list[_Piece]) -> Iterable[PunMeaning]:
        read = ((self.reader.read(piece.units, piece.position), piece.text) for piece in pieces)
        nothing = PunMeaning(reason=_NO_SENSES)
        return [self.choose(one, self._logits(one), text) if one else nothing for one, text in read]

    def _add_findings(
        self, document: Document, pieces: list[_Piece], results: list[PunMeaning], options: Options
    ) -> None:
        for pun in document.puns + document.possible_puns:
            pun.meaning = PunMeaning(reason="The span holds no word.")
        for piece, meaning in zip(pieces, results, strict=True):
            piece.pun.meaning = meaning

    def _logits(self, evidence: Evidence) -> Tensor:
        """On the tuned path, the cross-encoder reads only the senses that the other evidence leaves a chance."""
        count = len(evidence.pairs)
        if self.runner is self.model or self.model.config.decoding != "pair" or count <= _SHORTLIST:
            return self.score_pairs(evidence.pairs)
        shortlist = self._weigh(evidence, torch.zeros(count))[1].topk(_SHORTLIST).indices
        logits = self.score_pairs([evidence.pairs[number] for number in shortlist])
        return logits.mean().repeat(count).index_copy(0, shortlist, logits)

    def _weigh(self, evidence: Evidence, logits: Tensor) -> tuple[Tensor, Tensor]:
        """Return the score of every two candidates, and each one's chance of being in the answer."""
        keys = [one.key for one in evidence.candidates]
        recalled, pairs_recalled = recall(self.processor.lexicon, evidence.word, keys)
        inputs = {
            "candidate_mask": torch.ones(len(keys), dtype=torch.bool),
            "logits": logits,
            "features": torch.cat([evidence.features, recalled], dim=-1),
            "pair_features": torch.cat([evidence.pair_features, pairs_recalled], dim=-1),
            "pair_mask": evidence.pair_mask,
        }
        output = self.runner(**{name: tensor[None].to(self.device) for name, tensor in inputs.items()})
        scores = output.pair_logits[0].cpu()
        if evidence.clues and self.model.config.confirms:
            scores = scores + leanings(evidence.word, evidence.candidates, evidence.clues)
        return scores, (2 * scores.flatten().softmax(dim=0).view_as(scores).sum(dim=1)).clamp(max=1)

    def _is_one_input(self, inputs: Any, options: Options) -> bool:
        return isinstance(inputs, str | Mapping)


def check_span(text: str, start: Any, end: Any) -> tuple[int, int]:
    """Return a span, or raise `ValueError` unless it selects part of the text."""
    if not (isinstance(start, Integral) and isinstance(end, Integral) and 0 <= int(start) < int(end) <= len(text)):
        raise ValueError(
            f"The span ({start!r}, {end!r}) is empty or outside the text: it must satisfy 0 <= start < end <= "
            f"{len(text)}. Pass character offsets, such as those that the pun locator returns."
        )
    return int(start), int(end)


def _read_input(inputs: Any) -> tuple[str, int, int]:
    if not isinstance(inputs, Mapping):
        raise TypeError(f"Expected {_FORMS}, not {type(inputs).__name__}.")
    text = inputs.get("text")
    if isinstance(text, str) and (inputs.get("start") is not None or inputs.get("end") is not None):
        return text, *check_span(text, inputs.get("start"), inputs.get("end"))
    if isinstance(text, str) and isinstance(inputs.get("word"), str):
        return text, *find_word(text, inputs["word"])
    raise ValueError(f"Expected {_FORMS}, with the text and the word as strings. The keys given are {list(inputs)}.")


def _sense(candidate: Candidate, chance: Tensor) -> PunSense:
    return PunSense(candidate.name, candidate.key, candidate.gloss, float(chance))


def _ranked(candidates: Sequence[Candidate], chances: Tensor) -> list[PunSense]:
    return sorted(map(_sense, candidates, chances), key=lambda sense: -sense.score)
