"""The model-written, model-labelled metaphors in `examples/metaphors`. `docs/training.md` gives their markup."""

import re
import zlib
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import NamedTuple

from tropes.core.layers import IGNORED
from tropes.lexicon.inflection import stem
from tropes.text.words import split_words

_MARKUP = re.compile(
    r"\{(?P<word>[^{}|]+)\|(?P<salience>[012])(?P<kind>[dp]?)\|(?P<source>[A-Z]+)\|(?P<target>[A-Z]+|-)\}"
    r"|<(?P<signal>[^<>]+)>|(?P<opening>\[\[|\(\()|(?P<closing>\]\]|\)\))"
)
_KINDS = {"": "indirect", "d": "direct", "p": "personification"}
_PARTS = 10


class Mark(NamedTuple):
    """A metaphorical word. Its `salience` is 0 if only a linguist would notice it, and 2 if anyone would."""

    salience: int
    kind: str
    source: str
    target: str | None


class Written(NamedTuple):
    """A line's units. `idioms` is 1 within a figurative idiom, and 0 within the same words meant literally."""

    words: list[str]
    marks: list[Mark | None]
    signals: list[bool]
    idioms: list[int]


def read_written() -> tuple[list[Written], list[Written]]:
    """Return the lines to train on, and a tenth for dev, which is set apart by each line's most salient word.

    A line with no metaphor is the literal twin of the one before it, and goes where that goes.
    """
    train: list[Written] = []
    dev: list[Written] = []
    part = train
    for line in map(parse_line, _lines()):
        if marked := [(mark.salience, word) for word, mark in zip(line.words, line.marks, strict=True) if mark]:
            key = stem(max(marked, key=lambda one: one[0])[1].lower())
            part = dev if is_for_dev(key) else train
        part.append(line)
    return train, dev


def read_written_idioms() -> list[Written]:
    """Return the lines in which only an idiom is marked."""
    return list(map(parse_line, _read(files("tropes.train").joinpath("examples/idioms.txt"))))


def is_for_dev(key: str) -> bool:
    """Whether a word or an idiom is among the tenth that is kept apart."""
    return not zlib.crc32(key.encode()) % _PARTS


def parse_line(line: str) -> Written:
    """Take the markup out of a line, and split it as the pipeline would."""
    text, done, idiom = "", 0, IGNORED
    labels: list[tuple[Mark | None, bool, int]] = []  # One for each character.
    for found in [*_MARKUP.finditer(line), None]:
        plain = line[done : found.start() if found else None]
        text += plain
        labels += [(None, False, idiom)] * len(plain)
        if not found:
            break
        inner, done = found["word"] or found["signal"] or "", found.end()
        target = None if found["target"] == "-" else found["target"]
        mark = Mark(int(found["salience"]), _KINDS[found["kind"]], found["source"], target) if found["word"] else None
        text += inner
        labels += [(mark, bool(found["signal"]), idiom)] * len(inner)
        idiom = int(found["opening"] == "[[") if found["opening"] else IGNORED if found["closing"] else idiom
    if stray := re.search(r"[{}|<>]", text):
        raise ValueError(f"The markup of this line has a stray {stray[0]}: {line}")
    words = split_words(text)
    own = [labels[word.start : word.end] for word in words]  # A mark may be on a part of "storm-tossed".
    return Written(
        [word.text for word in words],
        [
            next((mark for mark, _, _ in one if mark), None) if word.text[0] not in "'’" else None
            for word, one in zip(words, own, strict=True)
        ],
        [one[0][1] for one in own],
        [one[0][2] for one in own],
    )


def _lines() -> Iterator[str]:
    for path in sorted(files("tropes.train").joinpath("examples/metaphors").iterdir(), key=str):
        yield from _read(path)


def _read(path: Traversable) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line and line[0] != "#"]
