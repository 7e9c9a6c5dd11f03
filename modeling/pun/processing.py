"""DANN's inputs: tokens, and each word's senses and phonemes."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F
from transformers import BatchFeature, PreTrainedTokenizerBase

from ..core.arguments import Arguments
from ..core.processing import Tokens, TropesProcessor, as_batch
from ..lexicon.inflection import regular_bases
from ..lexicon.phonemes import PHONEMES, pronounce, pronunciations
from ..pun_text import Unit, find_unit, find_word, read_units, spell_units
from ..runtime.batching import pad
from ..text.findings import Json
from .configuration import MAX_SENSES, NO_PUN

_CACHED_WORDS = 100_000
_PHONEME_IDS = {phoneme: number for number, phoneme in enumerate(PHONEMES, start=1)}


class Run(NamedTuple):
    """One encoder input: a sentence or a few. `tokens` has an entry a unit, and may add a full stop."""

    units: Sequence[Unit]
    tokens: list[Tokens]

    @property
    def size(self) -> int:
        """Its number of tokens, with the two that enclose it."""
        return 2 + sum(map(len, self.tokens))


class DannProcessor(TropesProcessor):
    """Prepares short texts for `DannForPunLocation`.

    Its lexicon has `senses`, which gives each lemma's `LEX_SENSE=ROW` pairs, and the `irregular` forms' lemmas.
    With `every_pronunciation`, the model has learned to attend over the phonemes of all of a word's pronunciations.
    """

    _caches = ("_tokens", "_rows")

    def __init__(self, tokenizer: PreTrainedTokenizerBase, lexicon: Json | None = None) -> None:
        super().__init__(tokenizer, lexicon or {"senses": {}, "irregular": {}})
        self._rows: dict[str, tuple[list[int], list[int]]] = {}

    def __call__(
        self, text: str | Sequence[str] | Sequence[Sequence[str]], *, is_split_into_words: bool = False, **options: Any
    ) -> BatchFeature:
        """Prepare one text or a batch. The model then gives a logit for each of `read_units(text)`.

        Args:
            text: Short texts, as strings or as lists of words. For longer text use the pipeline.
            is_split_into_words: Whether they are lists of words.
            **options: A tokenizer's usual `Arguments`.
        """
        arguments = Arguments(**options)
        runs = []
        for one in as_batch(text, is_split_into_words):
            units, tokens = self.prepare(read_units(" ".join(one) if is_split_into_words else one))
            count = arguments.fitting_words([len(own) for own in tokens], self.tokenizer)
            runs.append(Run(units[:count], tokens[:count]))
        offsets = [[(unit.start, unit.end) for unit in run.units] for run in runs]
        return arguments.finish(self.collate(runs), self.tokenizer, offsets)

    def prepare(self, units: Sequence[Unit]) -> Run:
        """Tokenise a run of units. Should they not fit the encoder, each word gives up its last tokens."""
        tokens = self.tokenize(spell_units(units))
        room = self.tokenizer.model_max_length - 2
        if sum(map(len, tokens)) > room >= len(tokens):
            tokens = [word[: room // len(tokens)] for word in tokens]
        return Run(units, tokens)

    def senses(self, word: str) -> dict[str, int]:
        """Return the sense keys of a lower-case word and its lemmas, with their rows in the gloss table."""
        irregular = [tuple(entry.split("%")) for entry in self.lexicon["irregular"].get(word, ())]
        lists = [
            [
                (f"{lemma}%{pair}").split("=")
                for pair in self.lexicon["senses"].get(lemma, "").split()
                if pair.startswith(digits)
            ]
            for lemma, digit in [(word, ""), *irregular, *regular_bases(word)]
            for digits in [("3", "5") if digit == "3" else digit]  # 5 marks the other kind of adjective.
        ]
        # Taken in turns, so that a limit on senses leaves every lemma its commonest ones.
        pairs = filter(None, chain.from_iterable(zip_longest(*lists)))
        return dict(islice({key: int(row) for key, row in pairs}.items(), MAX_SENSES))

    def phonemes(self, word: str) -> list[str]:
        """Return the phonemes of a word's usual pronunciation, and then those that only its others have."""
        usual = pronounce(word)
        ways = pronunciations(word) if self.lexicon.get("every_pronunciation") else []
        return [*usual, *dict.fromkeys(phoneme for way in ways for phoneme in way if phoneme not in usual)]

    def _collate_rows(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        has_labels = any("word" in row for row in rows)  # Those of `Trainer.predict` may have none.
        for row in rows:
            if not isinstance(row.get("text"), str) or (has_labels and "word" not in row):
                raise ValueError(f"A row needs a `text`, and its pun `word` or None. This is {dict(row)!r:.200}.")
        inputs = dict(self([row["text"] for row in rows]))
        places = [
            find_unit(read_units(row["text"]), *find_word(row["text"], row["word"])) if row.get("word") else NO_PUN
            for row in rows
        ]
        return inputs | {"labels": torch.tensor(places)} if has_labels else inputs

    def collate(self, runs: Sequence[Any]) -> dict[str, Tensor]:
        """Pad rows of a `text` and its pun `word` or `None`, or else prepared runs, into the model's arguments."""
        if isinstance(runs[0], Mapping):
            return self._collate_rows(runs)
        inputs = self.collate_tokens([run.tokens for run in runs])
        words = max(1, *(len(run.units) for run in runs))
        inputs["word_mask"] = F.pad(inputs["word_mask"], (0, 0, 0, 1))[:, :words]
        if len(self._rows) > _CACHED_WORDS:
            self._rows = {}
        keys = [
            [unit.key if unit.is_word else "" for unit in run.units] + [""] * (words - len(run.units)) for run in runs
        ]
        distinct = {key: number for number, key in enumerate(dict.fromkeys(chain.from_iterable(keys)))}
        for key in distinct.keys() - self._rows.keys():
            # Both end in padding, so that neither axis is ever empty.
            sounds = [_PHONEME_IDS[phoneme] for phoneme in self.phonemes(key)]
            self._rows[key] = ([*self.senses(key).values(), 0], [*sounds, 0])
        rows = pad([[distinct[key] for key in row] for row in keys])
        return inputs | {
            "candidate_mask": pad([[bool(key) for key in row] for row in keys], dtype=bool),
            "sense_rows": pad([self._rows[key][0] for key in distinct])[rows],
            "phoneme_ids": pad([self._rows[key][1] for key in distinct])[rows],
        }
