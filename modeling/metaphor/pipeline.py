"""`pipeline("metaphor-detection")`."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import torch

from ..core.pipeline import Options, TropesPipeline, finding_shape, findings_as_json
from ..text.document import Document
from ..text.findings import Contrast, Json, Metaphor
from ..text.windows import Window
from ..text.words import Word, is_word
from .configuration import POS_TAGS
from .spelling import Sentence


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

    A finding has `entity_group`, `word`, `start`, `end`, `score`, `pos`, `novelty` and `lemma`.

    Options:
        threshold: The score from which a word is reported. The default is saved with the model.
        is_split_into_words: Take a sentence as a list of words. Findings then have `index` for offsets.
    """

    model_type = "basicbert"
    task_name = "metaphor-detection"
    options = ("threshold", "is_split_into_words")

    def postprocess(self, document: Document, **options: Any) -> list[Json]:
        return findings_as_json(document, document.metaphors)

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

    def _forward(self, pieces: list[_Piece]) -> Iterable[list[Metaphor]]:
        inputs = self._on_device(self.processor.collate([piece.sentence for piece in pieces]))
        output = self.runner(**inputs)
        columns = (
            self.model.scores(output.logits),
            output.pos_logits.argmax(dim=-1),
            output.novelty,
            1 - torch.cosine_similarity(output.word_vectors.float(), output.basic_vectors.float(), dim=-1),
            self.model.word_counts[inputs["word_rows"]],
        )
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [list(self._judge(piece, list(zip(*row, strict=True)))) for piece, row in zip(pieces, rows, strict=True)]

    def _judge(self, piece: _Piece, verdicts: list[tuple[Any, ...]]) -> Iterator[Metaphor]:
        config = self.model.config
        for index in piece.window.keep:
            word, start, end = piece.words[index]
            score, tag, novelty, distance, counts = verdicts[index - piece.window.read.start]
            pos = POS_TAGS[tag] if config.has_pos else None
            yield Metaphor(
                word=word,
                start=start,
                end=end,
                score=score,
                pos=pos,
                novelty=novelty if config.has_novelty else None,
                lemma=self.processor.lemma(word, pos if "en" in config.languages else None),
                contrast=Contrast(round(distance, 3) if config.use_basic_mip else None, *counts),
            )

    def _add_findings(
        self, document: Document, pieces: list[_Piece], results: list[list[Metaphor]], options: Options
    ) -> None:
        units = (unit for own in results for unit in own)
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
