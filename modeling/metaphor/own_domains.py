"""Assigns findings to a user's own source domains, from a few example words each and with no training.

The built-in domains carry the examples to words far from them in spelling and use, and bring in the context: they are
the model's reading of this use of the word. Word vectors then tell a narrow domain, such as SEAFARING, from the rest of
the built-in one that it lies in.
"""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex
import torch

from ..core.bundled import pretrained
from ..core.hub_files import is_on_machine, load_base_encoder, load_base_tokenizer
from ..core.processing import LEXICON_FILE
from ..files.schemes import Scheme, as_scheme, read_schemes
from ..lexicon.irregular import IRREGULAR
from ..lexicon.lemmas import lemmatize
from ..runtime.batching import map_batches, pad
from ..runtime.tuned_encoder import tune_encoder
from ..text.document import Document
from ..text.findings import DomainScore, Metaphor, Unit
from ..text.function_words import is_content_word

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

Domains = str | Path | Mapping[str, str | Iterable[str]]
"""A file of domains, or their names with their examples."""
Lexicon = Mapping[str, Sequence[str]]
"""The built-in domains of lemmas, the likeliest first."""

_SAMPLE, _SHOWN, _LONGEST_TOKENS, _CACHED_WORDS, _BATCH_WORDS = 32, 3, 32, 50_000, 256
_NEXT_SENSE = 0.4
"""How likely each of a lemma's domains is beside the one before, out of context."""
_CLEAR_LEAD = 0.03


class Weights(NamedTuple):
    """Two logistic regressions, each with its bias last. `python -m tropes.train.studies.own_domains` fits them.

    Attributes:
        with_domain: On what `OwnDomains.evidence` gives.
        words_alone: On what `OwnDomains.likeness` gives, where the word or the examples have no built-in domain.
        floor: The chance from which a word is assigned.
    """

    with_domain: Sequence[float] = (3.5, 3.8, 7.0, 13.6, -9.5)
    words_alone: Sequence[float] = (12.4, 9.2, -11.9)
    floor: float = 0.5


class WordVectors:
    """Gives words and phrases unit vectors. The encoder is loaded for the first."""

    def __init__(self) -> None:
        self._known: dict[str, np.ndarray] = {}

    @cached_property
    def tokenizer(self) -> Any:
        return load_base_tokenizer(ENCODER)

    @cached_property
    def _encoder(self) -> torch.nn.Module:
        return tune_encoder(load_base_encoder(ENCODER).eval(), self.tokenizer)

    def fetch(self) -> None:
        """Download the encoder if this machine lacks it."""
        if not is_on_machine(ENCODER):
            self(["word"])

    def __call__(self, words: Sequence[str]) -> np.ndarray:
        """Return `(words, width)`."""
        known = self._known = self._known if len(self._known) < _CACHED_WORDS else {}
        if new := [word for word in dict.fromkeys(words) if word not in known]:
            texts = [word.encode(errors="replace").decode() for word in new]
            rows = self.tokenizer(texts, truncation=True, max_length=_LONGEST_TOKENS)["input_ids"]
            known.update(zip(new, map_batches(self._encode, rows, list(map(len, rows))), strict=True))
        return np.stack([known[word] for word in words])

    def _encode(self, rows: list[list[int]]) -> np.ndarray:
        real = pad([[1] * len(row) for row in rows])
        with torch.no_grad():
            output = self._encoder(input_ids=pad(rows, self.tokenizer.pad_token_id), attention_mask=real)
        return _unit((output.last_hidden_state.float() * real[..., None]).sum(dim=1).numpy())


def load_scheme(domains: Domains) -> Scheme:
    """Read and check a scheme. Where a table's rows or its columns could be the domains, the words' meanings decide."""
    if isinstance(domains, Mapping):
        return as_scheme(domains)
    first, *others = read_schemes(Path(domains))
    if not others:
        return first
    vectors = WordVectors()

    def coherence(scheme: Scheme) -> float:
        return np.mean([(vectors(words) @ vectors([name.lower()]).T).mean() for name, words in scheme.items()]).item()

    if abs(lead := coherence(first) - coherence(others[0])) < _CLEAR_LEAD:
        raise ValueError(
            f"{domains} does not show whether its first column or its first row names the domains. "
            "Write the names in capitals, and their words in small letters."
        )
    return first if lead > 0 else others[0]


def bundled_lexicon() -> Lexicon:
    """Return the default model's lexicon, which serves a model that has none."""
    return json.loads(gzip.decompress(Path(pretrained("basicbert"), LEXICON_FILE).read_bytes())).get("domains", {})


class OwnDomains:
    """A scheme, ready to be applied. A word that it lists keeps its domain. Any other gets the likeliest, or none."""

    def __init__(
        self, scheme: Scheme, lexicon: Lexicon, vectors: WordVectors | None = None, weights: Weights | None = None
    ) -> None:
        self.names, self.lexicon = list(scheme), lexicon
        self.vectors, self.weights = vectors or WordVectors(), weights or Weights()
        self.listed: dict[str, set[int]] = defaultdict(set)
        examples = [[self._base(word) for word in words] for words in scheme.values()]
        for number, (bases, words) in enumerate(zip(examples, scheme.values(), strict=True)):
            for word in (*words, *bases):
                self.listed[word].add(number)
        self._longest = max(len(word.split()) for word in self.listed)
        names = map(self._name_words, scheme)
        examples = [list(dict.fromkeys(own + name)) for own, name in zip(examples, names, strict=True)]
        self._examples = list(map(self.vectors, examples))
        self._centres = _unit(np.stack([own.mean(axis=0) for own in self._examples]))  # (domains, width)
        shares = list(map(self._shares, examples))
        self._shared = {name: np.array([own.get(name, 0) for own in shares]) for name in set().union(*shares)}
        self.is_grounded = np.array(list(map(bool, shares)))
        self._middles = self._find_middles()

    def annotate(self, documents: Iterable[Document]) -> None:
        """Give every scored word its domain in the scheme, in place of the built-in one."""
        chosen = []
        for words in (document.scored_words for document in documents):
            for word, listed in zip(words, self._find_listed(words), strict=True):
                if word.has_content or listed or _whole(word):
                    chosen.append((word, listed))
                else:
                    word.source_domain, word.source_domains = None, ()
        for start in range(0, len(chosen), _BATCH_WORDS):
            batch = chosen[start : start + _BATCH_WORDS]
            lemmas = [_whole(word) or word.lemma for word, _ in batch]
            senses = [word.source_domains or self.senses(_whole(word) or word.lemma) for word, _ in batch]
            for (word, listed), chances in zip(batch, self.chances(lemmas, senses), strict=True):
                self._assign(word, chances, listed)

    def senses(self, lemma: str) -> list[DomainScore]:
        """Return a lemma's built-in domains out of context. A phrase that the lexicon lacks has those of its words."""
        parts = [lemma] if lemma in self.lexicon else filter(is_content_word, lemma.replace("-", " ").split())
        shares: dict[str, float] = defaultdict(float)
        for part in parts:
            for rank, name in enumerate(self.lexicon.get(part, ())):
                shares[name] += _NEXT_SENSE**rank
        return [DomainScore(name, share / sum(shares.values())) for name, share in shares.items()]

    def chances(self, lemmas: Sequence[str], senses: Sequence[Sequence[DomainScore]]) -> np.ndarray:
        """Return the chance that each word belongs to each domain, `(words, domains)`, given its built-in `senses`."""
        vectors = self.vectors(lemmas)
        alone = _chance(self.likeness(vectors), self.weights.words_alone)
        mixed, totals = np.zeros_like(alone), np.array([sum(dict(own).values()) or 1 for own in senses])
        for name in sorted({name for own in senses for name, _ in own}):
            shares = np.array([dict(own).get(name, 0) for own in senses]) / totals
            rows = np.flatnonzero(shares)
            mixed[rows] += shares[rows, None] * _chance(self.evidence(vectors[rows], name), self.weights.with_domain)
        return np.where(np.outer(list(map(bool, senses)), self.is_grounded), mixed, alone)

    def likeness(self, vectors: np.ndarray) -> np.ndarray:
        """Return words' cosines with each domain's centre and with its nearest example, `(words, domains, 2)`."""
        nearest = np.stack([(vectors @ own.T).max(axis=1) for own in self._examples], axis=1)
        return np.stack([vectors @ self._centres.T, nearest], axis=-1)

    def evidence(self, vectors: np.ndarray, sense: str) -> np.ndarray:
        """Return what speaks for each domain where words draw on one built-in domain, `(words, domains, 4)`.

        That is the cosine with its centre; whether its examples draw on the built-in domain too; whether they mean all
        of that; and where they do not, whether the word departs from the middle of it as they do.
        """
        near = vectors @ self._centres.T
        if sense not in self._shared:
            return np.stack([near, *[np.zeros_like(near)] * 3], axis=-1)
        shared, middle = self._shared[sense], self._middles[sense]
        breadth = self._centres @ self.vectors([sense.lower()])[0]
        words, centres = (_unit(own - np.outer(own @ middle, middle)) for own in (vectors, self._centres))
        columns = near, shared, shared * breadth, shared * (1 - breadth) * (words @ centres.T)
        return np.stack(np.broadcast_arrays(*columns), axis=-1)

    def _assign(self, word: Metaphor, chances: np.ndarray, listed: set[int]) -> None:
        if listed:
            chances = np.array([max(chance, 1e-9) * (number in listed) for number, chance in enumerate(chances)])
            chances /= chances.sum()
        best = np.argsort(-chances, kind="stable")[:_SHOWN]
        word.source_domains = [DomainScore(self.names[number], chances[number].item()) for number in best]
        word.source_domain = self.names[best[0]] if listed or chances[best[0]] >= self.weights.floor else None

    def _find_listed(self, words: Sequence[Metaphor]) -> list[set[int]]:
        """Return the domains that list each word, or a phrase that it stands in. The longest match counts."""
        found: list[set[int]] = [set() for _ in words]
        forms = [word.word.lower().replace("’", "'") for word in words], [word.lemma for word in words]
        for size in range(1, self._longest + 1):
            for start in range(len(words) - size + 1):
                for phrase in {" ".join(own[start : start + size]) for own in forms} & self.listed.keys():
                    for place in range(start, start + size):
                        if size == 1 or words[place].has_content:
                            found[place] = self.listed[phrase]
        units: dict[Unit, list[int]] = defaultdict(list)
        for place, word in enumerate(words):
            if word.unit and (word.has_content or _whole(word)):
                units[word.unit].append(place)
        for unit, places in units.items():
            parts = [found[place] for place in places if unit.kind != "idiom" and words[place].has_content]
            if listed := self.listed.get(unit.lemma) or set().union(*parts):
                for place in places:
                    found[place] = listed
        return found

    def _base(self, example: str) -> str:
        """Return an example's dictionary form. One that is a lemma itself, such as "rose", stays."""
        if example in self.lexicon:
            return example
        if " " in example:
            return " ".join(self._base(word) if is_content_word(word) else word for word in example.split())
        if not self.lexicon and example in IRREGULAR["VERB"]:
            return example

        def is_known(word: str) -> bool:
            return word in self.lexicon or (len(word) > 2 and len(self.vectors.tokenizer.tokenize(word)) == 1)

        bases = (lemmatize(example, pos, is_known) for pos in ("NOUN", "VERB"))
        return next((base for base in bases if base != example and is_known(base)), example)

    def _name_words(self, name: str) -> list[str]:
        """A name is an example too, unless it is a code. Of LIFE IS A JOURNEY, that is the journey."""
        name = name.lower()
        for link in (" is ", " are ", " as "):
            name = name.rpartition(link)[2]
        words = regex.findall(r"\b(?!metaphor|domain)\w+", name)
        is_code = any(not word.isalpha() for word in words) or len(words[-1] if words else "") < 2
        words = [word for word in words if is_content_word(word) or word in self.lexicon]
        return [self._base(" ".join(words))] if words and not is_code else []

    def _shares(self, examples: Sequence[str]) -> dict[str, float]:
        """Say how surely examples draw on each built-in domain, from 0 to 1. Beside "wolf", "bear" is a beast."""
        senses = list(map(self.senses, examples))
        totals: Counter[str] = Counter()
        for own in senses:
            totals.update(dict(own))
        counts: dict[str, float] = defaultdict(float)
        for own in senses:
            agreed = {name: share * (totals[name] - share + 0.1) for name, share in own}
            for name, share in agreed.items():
                counts[name] += share / sum(agreed.values())
        # One example is enough in a short list. In a long one, it is a stray.
        enough = min(max(counts.values(), default=1), max(1, len(examples) / 8))
        return {name: min(1, count / enough) ** 2 for name, count in counts.items()}

    def _find_middles(self) -> dict[str, np.ndarray]:
        """Return the mean vector of each built-in domain that the examples draw on, from a sample of its words."""
        members = defaultdict(list)
        for word in sorted(self.lexicon):
            for name in self.lexicon[word]:
                members[name].append(word)
        samples = {name: members[name][:: max(1, len(members[name]) // _SAMPLE)] for name in self._shared}
        return {name: _unit(self.vectors(words).mean(axis=0)) for name, words in samples.items()}


def _whole(word: Metaphor) -> str | None:
    """Return the phrasal verb or compound that a word belongs to, all of which has one domain."""
    return word.unit.lemma if word.unit and word.unit.kind != "idiom" else None


def _chance(features: np.ndarray, weights: Sequence[float]) -> np.ndarray:
    return 1 / (1 + np.exp(-(features @ np.array(weights[:-1]) + weights[-1])))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)
