"""`pipeline("metaphor-detection")`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import groupby, islice
from typing import Any, NamedTuple

from ..core.pipeline import Options, TropesPipeline, finding_shape, findings_as_json
from ..lexicon.lemmas import settle_lemmas
from ..text.document import Document
from ..text.findings import Json
from ..text.windows import Window
from ..text.words import Word, is_word
from .spelling import Sentence, table_key
from .units import name_signals, tie_units
from .verdicts import Verdict, judge


class _Piece(NamedTuple):
    """An input of the encoder: a window on a passage's `words`."""

    sentence: Sentence
    window: Window
    words: list[Word]

    @property
    def size(self) -> int:
        return self.sentence.size


class MetaphorPipeline(TropesPipeline):
    """Finds the words of a text that are used metaphorically.

    A finding has `entity_group`, `word`, `start`, `end`, `score`, `pos`, `novelty`, `lemma`, `salience`, `kind`,
    `signal`, `unit`, `source_domain` and `target_domain`.

    Options:
        threshold: The score from which a word is reported. The default is saved with the model.
        is_split_into_words: Take a sentence as a list of words. Findings then have `index` for offsets.
    """

    model_type = "basicbert"
    task_name = "metaphor-detection"
    is_reentrant = True
    options = ("threshold", "is_split_into_words")

    def postprocess(self, document: Document, **options: Any) -> list[Json]:
        results = findings_as_json(document, document.metaphors)
        starts = [item.start for item in document.items or ()]
        for unit in (one["unit"] for one in results if one["unit"] and starts):  # It then spans items.
            unit |= {"start": bisect_right(starts, unit["start"]) - 1, "end": bisect_left(starts, unit["end"])}
        return results

    def _result_shape(self, options: Options) -> object:
        unit = {"kind": str, "lemma": str, "start": int, "end": int}
        keys = {"pos": str, "novelty": float, "lemma": str, "salience": float, "kind": str, "signal": str, "unit": unit}
        return [finding_shape(options) | keys | {"source_domain": str, "target_domain": str}]

    def _cut(self, document: Document) -> list[_Piece]:
        return [
            _Piece(sentence, window, words)
            for words in self.processor.read(document, passage_words=self.model.config.passage_words)
            for window, sentence in self.processor.prepare_windows([word.text for word in words])
        ]

    def _before_batches(self, pieces: list[_Piece]) -> None:
        if not self.model.config.reads_words_alone:
            return
        unknown = [
            tokens
            for sentence, *_ in pieces
            for tokens, row in zip(sentence.tokens, sentence.word_rows, strict=True)
            if tokens and not row
        ]
        tokenizer = self.processor.tokenizer
        self.runner.remember_words(unknown, first=tokenizer.cls_token_id, last=tokenizer.sep_token_id)

    def _forward(self, pieces: list[_Piece]) -> Iterable[list[Verdict]]:
        inputs = self._on_device(self.processor.collate([piece.sentence for piece in pieces]))
        kept = [
            (range(keep.start - read.start, keep.stop - read.start), words[keep.start : keep.stop])
            for _, (read, keep), words in pieces
        ]
        return judge(self.model, self.runner(**inputs), inputs["word_rows"], kept)

    def _relate(self, passage: list[Verdict]) -> None:
        """Settle what depends on the other words of a passage."""
        if (model := self.model.facet_model).facets:
            tie_units(passage, model.processor.inventory)
            name_signals(passage)
        if "en" in self.model.config.languages:
            found = [verdict.finding for verdict in passage]
            words = [table_key(one.word) for one in found]
            lemmas = settle_lemmas(words, [one.lemma for one in found], [one.pos for one in found])
            for one, lemma in zip(found, lemmas, strict=True):
                one.lemma = lemma

    def _add_findings(
        self, document: Document, pieces: list[_Piece], results: list[list[Verdict]], options: Options
    ) -> None:
        for _, windows in groupby(zip(pieces, results, strict=True), key=lambda pair: id(pair[0].words)):
            self._relate([verdict for _, own in windows for verdict in own])
        units = (verdict.finding for own in results for verdict in own)
        if document.items is None:
            scored = list(units)
        else:  # An item such as "soared." scores as its best word, or else as its best mark.
            groups = (islice(units, len(own)) for own in document.item_words)
            scored = [max(group, key=lambda one: (is_word(one.word), one.score)) for group in groups]
        for one in scored:
            one.word = document.text[one.start : one.end]
        least = self.model.config.threshold if (given := options.get("threshold")) is None else given
        document.scored_words = [one for one in scored if is_word(one.word)]
        every_item = document.items is not None and not least
        document.metaphors = scored if every_item else [one for one in document.scored_words if one.score >= least]
