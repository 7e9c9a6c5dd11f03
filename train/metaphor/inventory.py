"""The idioms, inseparable verbs and compounds that a detector stores in its lexicon."""

import csv
from importlib.resources import files
from pathlib import Path

from tropes.files.reading import find_corpus_file
from tropes.lexicon.idioms import Idiom
from tropes.text.findings import UNIT_KINDS

_PLAIN_PHRASES = """
all along, along about, and then some, do me a favour, do the right thing, every last, first off, first up, game on,
have a few, have been around, hear things, my bad, never you mind, no can do, nothing doing, nothing to it,
now or never, one of those days, one of those things, she'll be right, thanks for nothing, way to go, yes and no
"""
_NO_FIGURES = {phrase.strip() for phrase in _PLAIN_PHRASES.split(",")}
"""MAGPIE lists these, but they are no figures of speech, and their words often meet by chance."""


def build_inventory(data: Path) -> dict[str, list[str]]:
    """Join the project's own patterns with MAGPIE's idioms, if the folder of corpora has its `idioms.csv`.

    Returns:
        Patterns for each of `UNIT_KINDS`, as `Inventory` takes them.
    """
    entries: dict[str, list[str]] = {kind: [] for kind in UNIT_KINDS}
    for line in files("tropes.train").joinpath("examples/phrases.tsv").read_text(encoding="utf-8").splitlines():
        kind, pattern = line.split("\t")
        entries[kind].append(pattern)
    if path := find_corpus_file(data, "idioms.csv", corpus="magpie"):
        # Where both have an idiom, the project's pattern is the one that knows its variants.
        skipped = {Idiom(pattern).lemma for pattern in entries["idiom"]} | _NO_FIGURES
        entries["idiom"] += [idiom for idiom in _read_idioms(path) if idiom not in skipped]
    return entries


def _read_idioms(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file)
        if "idiom" not in (rows.fieldnames or ()):
            raise ValueError(f"{path} has no column named idiom, so it is not MAGPIE's list of idioms.")
        return [idiom for row in rows if (idiom := row["idiom"].strip())]
