"""The model-written, model-labelled puns and look-alikes that come with the package."""

from importlib.resources import files
from typing import Literal, NamedTuple


class WrittenPun(NamedTuple):
    """A pun, with the span of its word, its nearest non-pun, and the words that it hides, if it is one on sound."""

    text: str
    start: int
    end: int
    look_alike: str
    hidden: tuple[str, ...]


def written_lines() -> list[tuple[str, str]]:
    """Return each pun that is for training, with its `*word*` marked, and its look-alike without a pun."""
    lines = _lines("written_puns.txt") + _lines("puns/training.txt")
    return [(pun, plain) for line in lines for pun, plain, *_ in [line.split(" | ")]]


def written_puns(part: Literal["training", "tuning", "scoring"]) -> list[WrittenPun]:
    """Return the pairs that name their hidden words: for training, or a tenth that is held apart by pun word."""
    return [
        WrittenPun(pun.replace("*", ""), pun.index("*"), pun.rindex("*") - 1, plain, tuple(hidden))
        for line in _lines(f"puns/{part}.txt")
        for pun, plain, second in [line.split(" | ")]
        for hidden in [second.lower().split("+") if second != "=" else []]
    ]


def written_prose() -> list[str]:
    """Return texts that look like puns and hold none."""
    return _lines("puns/prose.txt")


def written_idioms() -> dict[str, str]:
    """Return what some idioms mean."""
    return {idiom: gloss for line in _lines("puns/idioms.txt") for idiom, gloss in [line.split(" | ")]}


def _lines(name: str) -> list[str]:
    text = files("tropes.train").joinpath(f"examples/{name}").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]
