"""The pun-gloss classifier's inputs: a pun with its word marked, paired with each gloss."""

import logging
import os
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import BatchFeature

from ..core.arguments import Arguments
from ..core.layers import IGNORED
from ..core.processing import as_batch
from ..core.senses import SenseProcessor
from ..lexicon.wordnet import WordNetNotFoundError, load_wordnet
from ..pun_text import Unit, find_unit, find_word, read_units, spell_units, split_passages, split_runs
from ..runtime.batching import pad
from ..text.document import Document
from .candidates import Candidate, SenseInventory, shared_inventory
from .configuration import FIRST_MEANING, SECOND_MEANING

logger = logging.getLogger(__name__)

IDIOMS = "(idioms)"

_CONTEXT_UNITS = 16
_GLOSS_TOKENS = 28
_NEARBY_CHARACTERS = 1000
_POS_NAMES = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}
_POS_IN_KEY = dict(zip("12345", "nvara", strict=True))


class Pair(NamedTuple):
    """One encoder input, with where its gloss starts and which tokens are the pun word's."""

    input_ids: list[int]
    gloss_start: int
    word: range


def pun_context(text: str | Document, start: int, end: int) -> tuple[list[Unit], int] | None:
    """Return the sentences around a span, and the index of its word in them; `None` if it has no word."""
    near = range(start - _NEARBY_CHARACTERS, min(end, start + _NEARBY_CHARACTERS) + _NEARBY_CHARACTERS)
    runs = [run for passage in split_passages(text, near=near) for run in split_runs(passage)]
    found = [(run, index) for run in runs if (index := find_unit(run, start, end)) is not None]
    return max(found, key=lambda one: (one[1], len(one[0])), default=None)  # A set-up comes before its pun.


class PunGlossProcessor(SenseProcessor):
    """Prepares (pun, gloss) pairs for `PunGlossForPunInterpretation`.

    Its lexicon counts what the training puns meant: see `memory`. Under `IDIOMS` it may have glosses of idioms.
    """

    @property
    def idioms(self) -> Mapping[str, str]:
        """What each idiom means."""
        return self.lexicon.get(IDIOMS, {})

    def inventory(self, wordnet: Any = None) -> SenseInventory:
        """Return the senses of WordNet, or those of the sense index if no folder is named and none can be had."""
        try:
            return shared_inventory(load_wordnet(wordnet))
        except WordNetNotFoundError as error:
            if wordnet or os.environ.get("WNSEARCHDIR"):
                raise
            _tell_once(str(error))
            return shared_inventory(self.index)

    def __call__(
        self,
        text: str | Sequence[str],
        *,
        word: str | Sequence[str] | None = None,
        wordnet: str | None = None,
        **options: Any,
    ) -> BatchFeature:
        """Pair each pun with every gloss of its word. The model then gives a logit for each of `candidates`.

        Args:
            text: One pun or a batch.
            word: The pun word of each. By default it is the last word that WordNet has.
            wordnet: A folder that holds WordNet.
            **options: A tokenizer's usual `Arguments`. A pair is short, so there is nothing to truncate. The
                offsets are those of each pun's word.
        """
        texts = as_batch(text)
        words = [word] * len(texts) if word is None or isinstance(word, str) else word
        cases = [self._look_up(*one, wordnet) for one in zip(texts, words, strict=True)]
        offsets = [[(units[index].start, units[index].end)] for units, index, _ in cases]
        return Arguments(**options).finish(
            self.collate_pairs([self.pairs(*one) for one in cases]), self.tokenizer, offsets
        )

    def collate(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        """Pad rows of a `text`, its pun `word` and its two `senses`, as sense keys, into the model's arguments."""
        has_labels = any("senses" in row for row in rows)  # Those of `Trainer.predict` may have none.
        for row in rows:
            has_senses = row.get("senses") is not None and len(row["senses"]) == 2
            if not (row.get("text") and row.get("word")) or (has_labels and not has_senses):
                raise ValueError(f"A row needs a `text`, its pun `word` and two `senses`. This is {dict(row)!r:.200}.")
        cases = [self._look_up(row["text"], row["word"], None) for row in rows]
        inputs = self.collate_pairs([self.pairs(*case) for case in cases])
        if not has_labels:
            return inputs
        labels = [
            [FIRST_MEANING * (one.key in first) + SECOND_MEANING * (one.key in second) for one in candidates]
            for row, (_, _, candidates) in zip(rows, cases, strict=True)
            for first, second in [[keys.split(";") if isinstance(keys, str) else keys for keys in row["senses"]]]
        ]
        return inputs | {"labels": pad(labels, IGNORED)}

    def candidates(self, text: str, *, word: str | None = None, wordnet: str | None = None) -> list[Candidate]:
        """Return the senses that a call pairs one pun with, in order."""
        return self._look_up(text, word, wordnet)[2]

    def pairs(self, units: Sequence[Unit], index: int, candidates: Sequence[Candidate]) -> list[Pair]:
        """Pair a text with glosses. A hidden word's glosses see the text with that word put in."""
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        pieces = spell_units(units)
        before = [first, *self.tokens_of([*pieces[max(index - _CONTEXT_UNITS, 0) : index], ' "'])]
        after = [*self.tokens_of([' "', *pieces[index + 1 : index + 1 + _CONTEXT_UNITS]]), last]
        pairs = []
        for one in candidates:
            word = self.tokens_of([f" {one.word}"])
            # The pipeline of an exported repo brings its own candidates, which may have only a key.
            pos = _POS_IN_KEY.get(one.key.partition("%")[2][:1]) or one.entry.pos
            gloss = f"{one.name} ({_POS_NAMES[pos]}): {one.gloss}"
            gloss_tokens = self.tokens_of([f" {piece}" for piece in gloss.split()])[:_GLOSS_TOKENS]
            text = before + word + after
            pairs.append(Pair([*text, *gloss_tokens, last], len(text), range(len(before), len(before) + len(word))))
        return pairs

    def collate_pairs(self, puns: Sequence[Sequence[Pair]]) -> dict[str, Tensor]:
        """Pad the pairs of all puns into one batch, with a `candidate_mask` that deals them out again."""
        pairs = list(chain.from_iterable(puns))
        input_ids = pad([pair.input_ids for pair in pairs], self.tokenizer.pad_token_id)
        positions = torch.arange(input_ids.shape[1])
        bounds = [(len(pair.input_ids), pair.gloss_start, pair.word.start, pair.word.stop) for pair in pairs]
        length, gloss_start, word_start, word_end = torch.tensor(bounds).T[..., None]
        return {
            "input_ids": input_ids,
            "attention_mask": (positions < length).long(),
            "token_type_ids": ((positions >= gloss_start) & (positions < length)).long(),
            "word_mask": (positions >= word_start) & (positions < word_end),
            "candidate_mask": pad([[True] * len(own) for own in puns], dtype=bool),
        }

    def _look_up(self, text: str, word: str | None, wordnet: Any) -> tuple[list[Unit], int, list[Candidate]]:
        inventory = self.inventory(wordnet)
        known = [(unit.start, unit.end) for unit in read_units(text) if inventory.bases(unit.key)]
        spans = known[-1:] if word is None else [find_word(text, word)]
        context = pun_context(text, *spans[0]) if spans else None
        if not context or not (candidates := inventory.senses(*context)):
            raise ValueError(
                f"WordNet has no sense of {word or text[:60]!r}. The pipeline also tries words that sound alike."
            )
        return (*context, candidates)


@cache
def _tell_once(cause: str) -> None:
    logger.warning("The senses of puns have short labels instead of definitions. %s", cause)
