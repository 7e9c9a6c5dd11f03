"""BasicBERT's inputs: tokens, and each word's rows in the model's tables."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import BatchFeature, PreTrainedTokenizerBase

from ..core.arguments import Arguments
from ..core.layers import IGNORED
from ..core.processing import TropesProcessor, as_batch
from ..lexicon.hyphens import rejoin
from ..lexicon.inflection import stem
from ..lexicon.lemmas import lemmatize
from ..lexicon.phrases import Inventory
from ..runtime.batching import pad
from ..text.casing import ordinary_case
from ..text.document import Document
from ..text.findings import Json
from ..text.function_words import is_content_word
from ..text.windows import Window, split_windows
from ..text.words import Word, normalize, split_words
from .examples import labels_of, make_examples, read_rows
from .spelling import Sentence, spell, table_key

WINDOW_TOKENS = 160
"""Longer sentences are read in overlapping windows, since the training texts have next to none."""

_CACHED_LEMMAS = 100_000
_NAME_RATIO = 2
_LATER_DOMAIN = 0.8


class BasicBertProcessor(TropesProcessor):
    """Prepares sentences for `BasicBertForMetaphorDetection`.

    Its lexicon lists `words`, each in its commonest spelling, and `stems`, in the order of the model's tables.
    If it has `by_stem`, all the words of a stem share one row. A model with facets also has the likely `domains` of
    lemmas, and the inventory of `units`.
    """

    _caches = ("_tokens", "_lemmas", "_inventories")

    def __init__(self, tokenizer: PreTrainedTokenizerBase, lexicon: Json | None = None) -> None:
        super().__init__(tokenizer, lexicon or {"words": [], "stems": []})
        self.word_rows = {self.row_key(word): row for row, word in enumerate(self.lexicon["words"], start=1)}
        self.stem_rows = {key: row for row, key in enumerate(self.lexicon["stems"], start=1)}
        self._lemmas: dict[tuple[str, str | None], str] = {}
        self._inventories: dict[str, Inventory] = {}

    def __call__(
        self, text: str | Sequence[str] | Sequence[Sequence[str]], *, is_split_into_words: bool = False, **options: Any
    ) -> BatchFeature:
        """Prepare one sentence or a batch. The model then gives a logit for each unit, punctuation included.

        Args:
            text: Sentences, as strings or as lists of words. For longer text use the pipeline.
            is_split_into_words: Whether they are lists of words. Each item then has one logit, and its offsets
                are those in the items joined by spaces.
            **options: A tokenizer's usual `Arguments`.
        """
        arguments = Arguments(**options)
        sentences, offsets = [], []
        for one in as_batch(text, is_split_into_words):
            words = (Document.from_words(one).items or []) if is_split_into_words else split_words(one)
            sentence = self.prepare(self.recase([word.text for word in words]))
            count = arguments.fitting_words([len(tokens) for tokens in sentence.tokens], self.tokenizer)
            sentences.append(Sentence(sentence.tokens[:count], sentence.word_rows[:count], sentence.stem_rows[:count]))
            offsets.append([(word.start, word.end) for word in words[:count]])
        return arguments.finish(self.collate(sentences), self.tokenizer, offsets)

    def read(self, document: Document, *, passage_words: int = 0) -> list[list[Word]]:
        """Return the runs of units that the model reads together, each unit spelt as ordinary prose has it.

        They are a document's sentences, in passages of up to so many units, or else all of its items.
        """
        passages = [document.item_words] if document.items is not None else document.passages(words=passage_words)
        return [
            [
                word._replace(text=text)
                for word, text in zip(words, self.recase([one.text for one in words]), strict=True)
            ]
            for passage in passages
            if (words := list(chain.from_iterable(passage)))
        ]

    def recase(self, words: Sequence[str]) -> list[str]:
        """Undo a layout: capitals, title case and hyphens at line ends, which the training texts hardly have."""
        return ordinary_case([rejoin(word, is_known=self._seems_word) for word in words], self._usual_case)

    def lemma(self, word: str, pos: str | None) -> str:
        """Return a word's dictionary form, in lower case."""
        if len(known := self._lemmas) > _CACHED_LEMMAS:
            self._lemmas = {}
        if (word, pos) not in known:
            known[word, pos] = lemmatize(normalize(word).lower(), pos, self._has_word)
        return known[word, pos]

    @property
    def inventory(self) -> Inventory:
        """The idioms, phrasal verbs and compounds that the lexicon lists."""
        if "units" not in self._inventories:
            self._inventories["units"] = Inventory(self.lexicon.get("units", {}))
        return self._inventories["units"]

    def domain_priors(self, lemmas: Sequence[str], domains: Sequence[str]) -> Tensor:
        """Return `(lemmas, domains)`: 1 for a lemma's first domain in the lexicon, less for its others, else 0."""
        listed, columns = self.lexicon.get("domains", {}), {name: number for number, name in enumerate(domains)}
        priors = np.zeros((len(lemmas), len(domains)), dtype=np.float32)
        for row, lemma in enumerate(lemmas):
            for rank, name in enumerate(listed.get(lemma, ())):
                priors[row, columns[name]] = _LATER_DOMAIN if rank else 1
        return torch.from_numpy(priors)

    def _has_word(self, word: str) -> bool:
        return self.row_key(word) in self.word_rows

    def _seems_word(self, word: str) -> bool:
        return self._has_word(word) or (len(word) > 3 and len(self.tokenize([f" {word}"])[0]) == 1)

    def _usual_case(self, word: str) -> str:
        row = self.word_rows.get(self.row_key(word))
        if not is_content_word(word) or (row and self.lexicon["words"][row - 1].islower()):
            return word
        # A vocabulary has the commoner spelling in fewer tokens, or at a lower id. In doubt it is no name.
        spellings = [word, word.capitalize(), word.upper()]
        costs = [
            (len(tokens), max(tokens) * (1 if spelling == word else _NAME_RATIO) if len(tokens) == 1 else 0)
            for spelling, tokens in zip(spellings, self.tokenize([f" {one}" for one in spellings]), strict=True)
        ]
        return spellings[costs.index(min(costs))]

    def row_key(self, word: str) -> str:
        """Return a word's key in `word_rows`."""
        return stem(table_key(word)) if self.lexicon.get("by_stem") else table_key(word)

    def prepare(self, words: Sequence[str]) -> Sentence:
        """Look up one sentence's words."""
        return Sentence(
            self.tokenize([spell(word) for word in words]),
            [self.word_rows.get(self.row_key(word), 0) for word in words],
            [self.stem_rows.get(stem(table_key(word)), 0) for word in words],
        )

    def prepare_windows(self, words: Sequence[str]) -> list[tuple[Window, Sentence]]:
        """Look up a sentence of any length."""
        whole = self.prepare(words)
        limit = min(WINDOW_TOKENS, self.tokenizer.model_max_length) - 2
        windows = split_windows([len(tokens) or 1 for tokens in whole.tokens], limit=limit)
        spans = [slice(window.read.start, window.read.stop) for window in windows]
        return [
            (window, Sentence(whole.tokens[span], whole.word_rows[span], whole.stem_rows[span]))
            for window, span in zip(windows, spans, strict=True)
        ]

    def collate(self, sentences: Sequence[Any]) -> dict[str, Tensor]:
        """Pad rows of `tokens` and `labels`, or else prepared sentences, into the arguments of the model."""
        if isinstance(sentences[0], Mapping):
            unlabelled = all(labels_of(row) is None for row in sentences)  # As for `Trainer.predict`.
            examples = make_examples(self, read_rows(sentences, unlabelled=unlabelled), unlabelled=True)
            inputs = self.collate([one.sentence for one in examples])
            labels = pad([example.labels for example in examples], IGNORED, np.float32)
            is_whole = bool((labels == labels.round()).all())
            return inputs if unlabelled else inputs | {"labels": labels.long() if is_whole else labels}
        return self.collate_tokens([sentence.tokens for sentence in sentences]) | {
            "word_rows": pad([sentence.word_rows for sentence in sentences]),
            "stem_rows": pad([sentence.stem_rows for sentence in sentences]),
        }
