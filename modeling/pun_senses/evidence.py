"""Gathers a pun's candidate senses, hidden words' among them, and what speaks for each sense and each pair.

Nothing here has learned from the corpus, so it is computed once for all folds of a cross-validation.
"""

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ..core.layers import pool_words
from ..lexicon.inflection import stem
from ..pun_text import Unit, hyphenated, spell_units
from ..runtime.batching import map_batches
from ..text.function_words import is_content_word
from .blank import Blank
from .candidates import Candidate, SenseInventory
from .configuration import MATCHER
from .confirming import Clues
from .dictionaries import IndexDictionary
from .hidden_words import HIDDEN_FEATURES, HiddenWord, Listener, no_hidden_word
from .processing import Pair
from .readings import read_senses

SENSE_FEATURES = 36 + HIDDEN_FEATURES
PAIR_FEATURES = 12

_MATCHED_WORDS = 24
_LONGEST_COINAGE = 30
_CACHED_TEXTS = 20_000


class Evidence(NamedTuple):
    """A pun's candidates, with what the model reads of them.

    Attributes:
        word: The written word, or the one that a coinage holds.
        candidates: The written word's senses, and then the hidden words'.
        pairs: The cross-encoder's input for each.
        features: `(candidates, SENSE_FEATURES)`, and then those of `read_senses` if the model has a sense head.
        pair_features: `(candidates, candidates, PAIR_FEATURES)`.
        pair_mask: Which two candidates may be the answer together, `(candidates, candidates)`.
        clues: What confirms an answer. The paper's method has none.
    """

    word: str
    candidates: list[Candidate]
    pairs: list[Pair]
    features: Tensor
    pair_features: Tensor
    pair_mask: Tensor
    clues: Clues | None


class EvidenceReader:
    """Reads puns with a model's two frozen encoders."""

    def __init__(self, model: Any, inventory: SenseInventory) -> None:
        self.model, self.inventory = model, inventory
        self._vectors: dict[str, Tensor] = {}

    @torch.no_grad()
    def read(self, units: Sequence[Unit], index: int) -> Evidence | None:
        """Return the evidence on a word of a short text, or `None` if it has no two senses to choose."""
        config, inventory = self.model.config, self.inventory
        listener = self.listen(units, index)
        units, index, word = listener.blank.units, listener.blank.index, listener.word
        candidates = self._written_senses(units, index, word)
        if config.hidden_weights and config.hidden_words:
            hidden, chances = listener.by_weights(config.hidden_words, config.hidden_weights)
            if hidden and not candidates and (held := listener.held_word(hidden[0].word)):
                word, candidates = held, self._written_senses(units, index, held)
                hidden = [one for one in hidden if one.word != held]
        else:
            hidden, chances = listener.by_rule(config.hidden_words, written_senses=len(candidates)), {}
        written = len(candidates)
        for one in hidden:
            taken = {candidate.key for candidate in candidates}
            senses = [sense for sense in inventory.hidden_senses(units, index, one.word) if sense.key not in taken]
            candidates += [*self._idioms(units, index, one.word), *senses][: config.hidden_senses]
        same = _same_groups(candidates)
        is_hidden = torch.arange(len(candidates)) >= written
        # One sense is the written word's. Only by the rule of thumb is a coinage taken for two hidden words.
        pair_mask = ~same["synset"] & ~(is_hidden[:, None] & is_hidden & (same["word"] | bool(written or chances)))
        if not pair_mask.any():
            return None
        pairs = self.model.processor.pairs(units, index, candidates)
        if config.decoding == "top_two":  # The paper's method reads the pairs alone.
            unmeasured = torch.zeros(len(candidates), 0), torch.zeros(*pair_mask.shape, 0)
            return Evidence(word, candidates, pairs, *unmeasured, pair_mask, None)
        features, pair_features, clues = self._measure(word, candidates, listener, hidden, chances, same)
        if config.sense_head:
            features = torch.cat([features, read_senses(self.model, units, index, candidates)], dim=1)
        return Evidence(word, candidates, pairs, features, pair_features, pair_mask, clues)

    def listen(self, units: Sequence[Unit], index: int) -> Listener:
        """Return what listens for hidden words in a word, or in the coinage that it is a hyphenated part of."""
        if self.model.config.hidden_weights:
            units, index = _with_coinage(units, index, self.inventory)
        context = [units[place].key for place in _context_places(units, index)] or ["."]
        return Listener(units[index].key, Blank(self.model, units, index), self.inventory, context, self._embed)

    def _written_senses(self, units: Sequence[Unit], index: int, word: str) -> list[Candidate]:
        own = self.inventory.senses(units, index, word) + self.inventory.converted_senses(word)
        listed = {one.name for one in own}
        idioms = [one for one in self._idioms(units, index, word) if own and one.name not in listed]
        return (idioms + own)[: self.model.config.max_senses]

    def _idioms(self, units: Sequence[Unit], index: int, word: str) -> list[Candidate]:
        return self.inventory.idiom_senses(units, index, word, self.model.processor.idioms)

    def _measure(
        self,
        word: str,
        candidates: list[Candidate],
        listener: Listener,
        hidden: list[HiddenWord],
        chances: dict[str, float],
        same: dict[str, Tensor],
    ) -> tuple[Tensor, Tensor, Clues]:
        blank, context = listener.blank, listener.context
        units, index = blank.units, blank.index
        pieces = spell_units(units)
        views = [pieces[:index] + pieces[index + 1 :], pieces, pieces[max(index - 3, 0) : index + 3], [word]]
        vectors = self._embed([*context, *map("".join, views), *(one.word for one in candidates)])
        words, texts, own_words = vectors.split([len(context), len(views), len(candidates)])
        glosses = self._gloss_vectors(candidates)

        by_word = glosses @ words.T  # (candidates, context words)
        best = F.pad(by_word, (0, 1)).topk(2, dim=1).values
        similar = 5 * torch.cat([glosses @ texts.T, best, by_word.mean(dim=1, keepdim=True)], dim=1)
        # What tells a word's senses apart is how each departs from their mean.
        peers = same["word"].float() / same["word"].sum(dim=1, keepdim=True)
        support = by_word - peers @ by_word
        own = 5 * torch.stack(
            [support.amax(dim=1), (own_words @ words.T).amax(dim=1), (own_words * glosses).sum(dim=1)], dim=1
        )
        sounds = {one.word: one.features for one in hidden}
        stems = set(map(stem, context))
        plain = torch.tensor(
            [
                [*_sense_features(one, word, stems, blank), *sounds.get(one.word, no_hidden_word(chances))]
                for one in candidates
            ]
        )
        sizes = same["word"].sum(dim=1, keepdim=True).log()
        features = torch.cat([similar, 2 * (similar - peers @ similar), own, sizes, plain], dim=1)
        clues = Clues(
            units, index, _context_places(units, index), by_word, own_words @ words.T, glosses @ glosses.T, chances
        )
        return features, _pair_features(candidates, glosses, by_word, support, peers, same), clues

    def _gloss_vectors(self, candidates: Sequence[Candidate]) -> Tensor:
        """Without WordNet, the sense index still knows what the matcher would make of each definition."""
        source, matcher = self.inventory.dictionary, self.model.config.companions.get("matcher", {}).get("name")
        is_indexed = isinstance(source, IndexDictionary) and matcher == MATCHER
        known = [source.embedding(one.entry) if is_indexed else None for one in candidates]  # type: ignore[union-attr]
        described = iter(
            self._embed([_describe(one) for one, own in zip(candidates, known, strict=True) if own is None])
        )
        return torch.stack([next(described) if own is None else torch.from_numpy(own) for own in known])

    def _embed(self, texts: list[str]) -> Tensor:
        """Return the matcher's unit vectors, `(texts, width)`. Glosses and words recur, so they are kept."""
        processor = self.model.processor.companions["matcher"]
        if not texts:
            return torch.zeros(0, self.model.config.matcher_config.hidden_size)
        if len(self._vectors) > _CACHED_TEXTS:
            self._vectors = {}
        new = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        tokens = [[tuple(processor.tokens_of([f" {piece}" for piece in text.split()])[:48])] for text in new]

        def run(batch: list[Any]) -> Tensor:
            inputs = processor.collate_tokens(batch)
            input_ids, mask = (
                inputs["input_ids"].to(self.model.device),
                inputs["attention_mask"].to(self.model.device),
            )
            hidden = self.model.matcher(input_ids=input_ids, attention_mask=mask).last_hidden_state
            return F.normalize(pool_words(hidden.float(), mask[:, None])[:, 0], dim=-1).cpu()

        self._vectors.update(zip(new, map_batches(run, tokens, [len(one[0]) + 2 for one in tokens]), strict=True))
        return torch.stack([self._vectors[text] for text in texts])


def _context_places(units: Sequence[Unit], index: int) -> list[int]:
    """The places of the other content words, nearest first, and each word once."""
    places: dict[str, int] = {}
    for place in sorted(range(len(units)), key=lambda place: abs(place - index)):
        if is_content_word(key := units[place].key) and key != units[index].key:
            places.setdefault(key, place)
    return list(places.values())[:_MATCHED_WORDS]


def _with_coinage(units: Sequence[Unit], index: int, inventory: SenseInventory) -> tuple[Sequence[Unit], int]:
    """Make one unit of a word with hyphens, if a part is no word, or the whole is heard as one: `in-cider`."""
    whole = hyphenated(units, index)
    parts = [unit.key for unit in units[whole.start : whole.stop : 2]]
    word = "-".join(parts)
    if len(parts) < 2 or len(word) > _LONGEST_COINAGE or inventory.bases(word):
        return units, index
    has_fragment = any(is_content_word(part) and not inventory.bases(part) for part in parts)
    if not has_fragment and not any(one.distance <= 0.6 for one in inventory.sounds.nearest(word, count=3, max_cost=1)):
        return units, index
    joined = Unit(word, units[whole.start].start, units[whole[-1]].end)
    return [*units[: whole.start], joined, *units[whole.stop :]], whole.start


def _describe(candidate: Candidate) -> str:
    names = ", ".join(candidate.entry.words[:4]).replace("_", " ")
    return "; ".join([f"{names}: {candidate.gloss}", *candidate.entry.examples[:1]])


def _sense_features(candidate: Candidate, written: str, context: set[str], blank: Blank) -> list[float]:
    entry, name = candidate.entry, candidate.name.lower()
    synonyms, broader = [one for one in entry.words if one.lower() != name], entry.broader[:12]

    def shared(texts: Sequence[str]) -> float:
        found = {
            stem(piece.strip(".,;:()"))
            for piece in chain.from_iterable(text.replace("_", " ").split() for text in texts)
        }
        return min(len(context & found), 2)

    return [
        math.log1p(candidate.uses) / 2,
        math.log1p(candidate.rank),
        *(entry.pos == pos for pos in "nvar"),
        candidate.phrase_gap is not None,
        candidate.phrase_gap == 0,
        (name == candidate.word) - 2 * candidate.is_converted,
        candidate.name != name,  # A proper name.
        candidate.word != written,
        shared([candidate.gloss, *synonyms, *broader]),
        shared(entry.examples),
        min(len(entry.examples), 2) / 2,
        # Could a synonym stand in the pun word's place, and how surprising is the pun word there?
        *(blank.best_fit(words) / 5 + 2 for words in (synonyms, broader, [written])),
        SequenceMatcher(None, written[:40], candidate.word[:40]).ratio(),
    ]


def _same_groups(candidates: Sequence[Candidate]) -> dict[str, Tensor]:
    """For each way of grouping senses, which two are in one group."""
    groupings: dict[str, list[Any]] = {
        "word": [one.word for one in candidates],
        "synset": [one.entry.synset for one in candidates],
        "lemma": [one.name.lower() for one in candidates],
        "pos": [one.entry.pos for one in candidates],
        "field": [one.entry.field for one in candidates],
    }
    numbers = {name: torch.tensor([groups.index(group) for group in groups]) for name, groups in groupings.items()}
    return {name: ids[:, None] == ids for name, ids in numbers.items()}


def _pair_features(
    candidates: Sequence[Candidate],
    glosses: Tensor,
    by_word: Tensor,
    support: Tensor,
    peers: Tensor,
    same: dict[str, Tensor],
) -> Tensor:
    """A pun's two senses are unlike, and each is called up by words of its own."""
    departures, profiles = F.normalize(glosses - peers @ glosses, dim=1), F.normalize(support, dim=1)
    leads = (by_word[:, None] - by_word[None]).amax(dim=-1)  # The most that a word prefers one sense to the other.
    kin = [one.entry.kin for one in candidates]
    columns = [
        3 * glosses @ glosses.T,
        2 * departures @ departures.T,
        profiles @ profiles.T,
        8 * torch.minimum(leads, leads.T),
        5 * torch.maximum(leads, leads.T),
        8 * torch.maximum(by_word[:, None], by_word[None]).mean(dim=-1),
        by_word.argmax(dim=1)[:, None] == by_word.argmax(dim=1),
        torch.tensor([[not one.isdisjoint(other) for other in kin] for one in kin]),
        *(same[name] for name in ("word", "lemma", "pos", "field")),
    ]
    return torch.stack([column.float() for column in columns], dim=-1)
