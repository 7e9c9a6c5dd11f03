"""The texts that DANN learns from: puns, look-alikes without one, and plain prose."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tropes.eval.metaphor_corpora import read_vua20
from tropes.eval.semcor import read_semcor
from tropes.eval.semeval import Row
from tropes.lexicon.inflection import stem
from tropes.pun.configuration import NO_PUN
from tropes.pun_text import Unit, find_unit, join_items, read_units
from tropes.text.function_words import is_content_word
from tropes.train.written import written_lines

_PASSAGE_SENTENCES = 6

Passage = list[str]
"""A few consecutive sentences of prose."""


@dataclass(frozen=True)
class PunData:
    """The `data` section of a DANN recipe. `docs/training.md` explains each key."""

    folds: int = 10
    unseen_folds: int = 3
    warm_up_epochs: int = 2
    written_pairs: int = 150
    near_misses: int = 250
    prose: int = 300
    hard_prose: int = 400
    mined_prose: int = 5000
    dev_prose: int = 3000
    test_prose: int = 2000
    fold_prose: int = 1000
    false_pun_rate: float = 0.007
    dev_share: float = 0.1
    gloss_encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    language_model: str = "FacebookAI/roberta-base"
    fiction: int = 0
    swapped: int = 0
    neighbour_share: float = 0.0
    average_folds: bool = False


class PunText(NamedTuple):
    """A short text, with the index of its pun word or `NO_PUN`."""

    units: Sequence[Unit]
    pun: int = NO_PUN

    @classmethod
    def from_span(cls, text: str, start: int, end: int) -> "PunText":
        """Read a text whose pun lies at the given offsets."""
        units = read_units(text)
        index = find_unit(units, start, end)
        return cls(units, NO_PUN if index is None else index)

    @classmethod
    def from_row(cls, row: Row) -> "PunText":
        """Read a row of SemEval."""
        return cls.from_span(*row_span(row))

    @property
    def pun_stem(self) -> str:
        return stem(self.units[self.pun].key) if self.pun != NO_PUN else ""

    def replaced(self, word: str) -> "PunText":
        """Return the near miss that has another word for the pun word."""
        return PunText(
            [unit._replace(form=word) if index == self.pun else unit for index, unit in enumerate(self.units)]
        )

    def as_text(self) -> str:
        """Write it out again, for a pipeline."""
        return " ".join(unit.form for unit in self.units)


def row_span(row: Row) -> tuple[str, int, int]:
    """Return the text of a row of SemEval, and the span of its pun word, which is empty if it has none."""
    text, starts = join_items(row["words"])
    start = starts[row["pun_index"]]
    return (text, start, start + len(row["words"][row["pun_index"]])) if row["has_pun"] else (text, 0, 0)


def written_pairs() -> list[tuple[PunText, PunText]]:
    """The written pairs that are for training, as the pun models read them."""
    pairs = []
    for marked, look_alike in written_lines():
        start, end = (mark.start() for mark in re.finditer(r"\*", marked))
        pairs.append((PunText.from_span(marked.replace("*", ""), start, end - 1), PunText(read_units(look_alike))))
    return pairs


def beside(texts: Sequence[PunText], neighbour: Sequence[Unit], *, comes_first: bool) -> list[PunText]:
    """Put the same unrelated sentence before or after each text."""

    def closed(units: Sequence[Unit]) -> list[Unit]:
        return [*units] if units[-1].form in (".", "?") else [*units, Unit(".", 0, 0)]

    before, after = (closed(neighbour), []) if comes_first else ([], closed(neighbour))
    return [
        PunText([*before, *closed(units), *after], pun if pun == NO_PUN else pun + len(before)) for units, pun in texts
    ]


def without_repeats(
    pairs: Sequence[tuple[PunText, PunText]], corpus: Sequence[PunText]
) -> list[tuple[PunText, PunText]]:
    """Drop the written puns that retell a corpus text, which would carry a test fold into training.

    A retelling shares the pun word and one more content word, or else half of the content words.
    """
    others = [(text.pun_stem, _content_stems(text)) for text in corpus]
    having = defaultdict(list)
    for number, (_, stems) in enumerate(others):
        for one in stems:
            having[one].append(number)
    kept = []
    for pun, look_alike in pairs:
        own, word = _content_stems(pun), pun.pun_stem
        shared = Counter(number for one in own for number in having[one])
        if not any(
            count >= (2 if word == others[number][0] else max(3, len(own | others[number][1]) / 2))
            for number, count in shared.items()
            if count > 1
        ):
            kept.append((pun, look_alike))
    return kept


def _content_stems(text: PunText) -> set[str]:
    return {stem(unit.key) for unit in text.units if is_content_word(unit.key)} | {text.pun_stem}


def read_prose(data: Path) -> dict[str, list[Passage]]:
    """Return `train`, `dev` and `test` passages of VUA and SemCor, shuffled, from texts that no two share."""
    texts: dict[str, list[str]] = defaultdict(list)
    vua = read_vua20(data)
    for rows in vua.values():
        for text_id, words in zip(rows["text_id"], rows["words"], strict=True):
            texts[text_id].append(" ".join(words))
    for sentence in read_semcor():
        texts[sentence.text_id].append(" ".join(sentence.words))
    rng = random.Random(0)
    vua_test = set(vua["test"]["text_id"]) if "test" in vua else set()
    splits: dict[str, list[Passage]] = {"train": [], "dev": [], "test": []}
    for number, (text_id, sentences) in enumerate(sorted(texts.items())):
        split = "test" if text_id in vua_test or number % 10 == 0 else "dev" if number % 10 in (3, 7) else "train"
        starts = range(0, len(sentences), _PASSAGE_SENTENCES)
        splits[split] += [sentences[start : start + _PASSAGE_SENTENCES] for start in starts]
    for passages in splits.values():
        rng.shuffle(passages)
    return splits


def take_sentences(passages: Sequence[Passage], count: int, *, turn: int = 0) -> list[Passage]:
    """Take passages with about `count` sentences in all. Each turn takes the next ones, round and round."""
    size = min(len(passages), -(-count // _PASSAGE_SENTENCES))
    return [passages[(turn * size + number) % len(passages)] for number in range(size)]
