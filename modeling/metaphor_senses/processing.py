"""The metaphor interpreter's inputs: a sentence's tokens, and the features of a word's senses."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import BatchFeature

from ..core.arguments import Arguments
from ..core.processing import Tokens, as_batch
from ..core.sense_head import collate_senses
from ..core.senses import SenseProcessor
from ..lexicon.hyphens import rejoin
from ..lexicon.sense_index import Sense
from ..metaphor.spelling import spell
from ..text.casing import ordinary_case
from ..text.document import Document
from ..text.function_words import is_content_word
from ..text.windows import split_windows
from ..text.words import normalize
from .candidates import phrase_senses, word_senses
from .paraphrases import Vocabulary
from .spans import Place, find_word, place_of

_WINDOW_TOKENS = 94
# The first copy only shows the word. The second has to say what fits, and so needs more of the sentence.
_SHOWN_WORDS, _CONTEXT_WORDS = 3, 8


class Reading(NamedTuple):
    """An input of the encoder, as each word's tokens, and which of the words are asked about."""

    tokens: tuple[Tokens, ...]
    places: tuple[int, ...]


class Blank(NamedTuple):
    """A word among its neighbours, and then the same with a mask for it. Both are at these positions."""

    input_ids: list[int]
    word: int
    mask: int


class MetaphorSensesProcessor(SenseProcessor):
    """Prepares words in context for `MetaphorSensesForInterpretation`. Its lexicon is that of its `vocabulary`."""

    needs_own_index = True

    def __call__(self, text: str | Sequence[str], *, word: str | Sequence[str], **options: Any) -> BatchFeature:
        """Prepare a word of each text. The model then gives a logit for each of its `candidates`.

        Args:
            text: One text or a batch. Only the word's sentence is read, so there is nothing to truncate.
            word: The word or phrase of each.
            **options: A tokenizer's usual `Arguments`. The offsets are those of each text's word.
        """
        texts = as_batch(text)
        rows = [
            {"text": one, "word": own}
            for one, own in zip(texts, [word] * len(texts) if isinstance(word, str) else word, strict=True)
        ]
        offsets = [[find_word(row["text"], row["word"])] for row in rows]
        return Arguments(**options).finish(self.collate(rows), self.tokenizer, offsets)

    def collate(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        """Pad rows of a `text`, its `word` and perhaps that word's `sense`, as a key, into the model's arguments."""
        readings, candidates = zip(*map(self._look_up, rows), strict=True)
        inputs = self.collate_tokens([reading.tokens for reading in readings])
        masks = [mask[list(one.places)].any(dim=0) for mask, one in zip(inputs["word_mask"], readings, strict=True)]
        inputs |= {"word_mask": torch.stack(masks)} | self.collate_senses(candidates)
        if not any("sense" in row for row in rows):
            return inputs
        senses = [self.index.find(row.get("sense") or "") for row in rows]
        for row, sense, own in zip(rows, senses, candidates, strict=True):
            if sense not in own:
                raise ValueError(f"A row's `sense` must be a sense key of its word. This is {dict(row)!r:.200}.")
        return inputs | {"labels": torch.tensor([own.index(one) for one, own in zip(senses, candidates, strict=True)])}

    def candidates(self, text: str, *, word: str) -> list[Sense]:
        """Return the senses that a call gives logits for, in order."""
        return self._look_up({"text": text, "word": word})[1]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.lexicon, self.index)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in super().__getstate__().items() if name != "vocabulary"}

    def recase(self, words: Sequence[str]) -> list[str]:
        """Write a sentence's words as ordinary prose has them, whatever their layout."""
        joined = [rejoin(word, is_known=lambda one: bool(self.index.bases(one))) for word in words]
        return [normalize(word) for word in ordinary_case(joined, self._usual_case)]

    def spell(self, words: Sequence[str]) -> list[Tokens]:
        """Return the tokens of each of a sentence's words, once it is recased."""
        return self.tokenize([spell(word) for word in words])

    def senses(self, words: Sequence[str]) -> list[Sense]:
        """Return the senses of a recased word, or of a phrase."""
        return word_senses(self.index, words[0]) if len(words) == 1 else phrase_senses(self.index, words)

    def read(self, tokens: Sequence[Tokens], asked: Sequence[Place]) -> list[Reading]:
        """Return the window of a sentence in which each of some places is read. None depends on the others."""
        windows = split_windows([len(own) or 1 for own in tokens], limit=_WINDOW_TOKENS)
        by_word: list[tuple[range, tuple[Tokens, ...]]] = []
        for read, keep in windows:
            by_word += [(read, tuple(tokens[read.start : read.stop]))] * len(keep)
        return [
            Reading(own, tuple(number - read.start for number in place if number in read))
            for place in asked
            for read, own in [by_word[place[0]]]
        ]

    def blank(self, tokens: Sequence[Tokens], place: Place) -> Blank:
        """Hide a word, or a phrase, behind one mask. The object within a phrasal verb then follows the mask."""
        tokenizer, first, stop = self.tokenizer, place[0], place[-1] + 1
        near = range(first, min(stop, first + _CONTEXT_WORDS))
        before = [tokenizer.cls_token_id, *chain(*tokens[max(first - _SHOWN_WORDS, 0) : first])]
        ids = [*before, *chain(*tokens[first : near.stop + _SHOWN_WORDS]), *[tokenizer.sep_token_id] * 2]
        ids += chain(*tokens[max(first - _CONTEXT_WORDS, 0) : first])
        after = [*(tokens[number] for number in near if number not in place), *tokens[stop : stop + _CONTEXT_WORDS]]
        masked = [*ids, tokenizer.mask_token_id, *chain(*after)][: tokenizer.model_max_length - 1]
        return Blank([*masked, tokenizer.sep_token_id], len(before), len(ids))

    def collate_senses(self, candidates: Sequence[Sequence[Sense]]) -> dict[str, Tensor]:
        """Pad the senses of several words into the arguments of the model's sense head."""
        return collate_senses(self.index, candidates)

    def _look_up(self, row: Mapping[str, Any]) -> tuple[Reading, list[Sense]]:
        if not (isinstance(row.get("text"), str) and isinstance(row.get("word"), str)):
            raise ValueError(f"A row needs a `text` and its `word`. This is {dict(row)!r:.200}.")
        sentence, place = place_of(Document(row["text"]), *find_word(row["text"], row["word"]))
        words = self.recase([word.text for word in sentence])
        if not (senses := self.senses([words[number] for number in place])):
            raise ValueError(f"WordNet has no sense of {row['word'][:60]!r}. The pipeline can still paraphrase it.")
        return self.read(self.spell(words), [place])[0], senses

    def _usual_case(self, word: str) -> str:
        senses = word_senses(self.index, word) if is_content_word(word) else []
        return word.capitalize() if senses and all(sense.is_name for sense in senses) else word
