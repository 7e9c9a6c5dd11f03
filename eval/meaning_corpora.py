"""Reads the corpora of meanings: paraphrases, senses in context, links between senses, and concreteness."""

import csv
import html
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from tropes.files.reading import read_text, require_corpus_file

_VUA_TEST_TEXTS = """
a1j-33 a1u-04 a31-03 a36-07 a3e-02 a3m-02 a5e-06 a7t-01 a7w-01 aa3-08 ahc-61 ahd-06 ahe-03 al2-16 b17-02 bmw-09 ccw-04
clw-01 cty-03 ecv-05 faj-17 kb7-31 kb7-45 kb7-48 kbd-21 kbh-04 kbw-09
"""
_POS_LETTERS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_HELD_OUT_ONE_IN = 8


class Paraphrased(NamedTuple):
    """A metaphor of MUNCH in its sentence, with the `answers` that people gave, in lower case."""

    source: str
    text: str
    start: int
    end: int
    answers: tuple[str, ...]


class Disambiguated(NamedTuple):
    """A word in its sentence, with its lemma, its part of speech and the WordNet 3.0 `keys` that are right for it."""

    text: str
    start: int
    end: int
    lemma: str
    pos: str
    keys: tuple[str, ...]


class Link(NamedTuple):
    """Two senses of a noun, as WordNet 3.0 keys, of which one is a metaphorical extension of the other."""

    word: str
    source: str
    extension: str

    @property
    def is_held_out(self) -> bool:
        """Whether its word is among those that training leaves out."""
        return zlib.crc32(self.word.lower().encode()) % _HELD_OUT_ONE_IN == 0


def read_munch(data: Path, *, test: bool) -> list[Paraphrased]:
    """Read the items of MUNCH that come from VUA20's test texts, or the others."""
    path, items = require_corpus_file(data, "for_generation.csv", corpus="munch"), []
    with _as_published(path):
        for row in csv.DictReader(io.StringIO(read_text(path), newline="")):
            before, word, after = map(html.unescape, re.split("</?b>", row["s0"]))
            source = row["sid"].rpartition("-")[0]
            if (source.replace("fragment", "") in _VUA_TEST_TEXTS.split()) == test:
                answers = tuple(row["human_ans"].lower().split())
                items.append(Paraphrased(source, before + word + after, len(before), len(before + word), answers))
    return items


def read_wsd(data: Path) -> list[Disambiguated]:
    """Read the corrected all-words test set of Maru et al. (2022)."""
    path, gold = (require_corpus_file(data, f"ALLamended.{end}", corpus="wsd") for end in ("data.xml", "gold.key.txt"))
    keys = {name: tuple(own) for name, *own in filter(None, map(str.split, read_text(gold).splitlines()))}
    items = []
    with _as_published(path):
        for sentence in etree.fromstring(path.read_bytes(), etree.XMLParser(resolve_entities=False)).iter("sentence"):
            words = [{"``": '"', "''": '"'}.get(word.text, word.text or "") for word in sentence]
            text, start = " ".join(words), 0
            for word, written in zip(sentence, words, strict=True):
                if own := keys.get(word.get("id", "")):
                    pos = _POS_LETTERS[word.attrib["pos"]]
                    items.append(Disambiguated(text, start, start + len(written), word.attrib["lemma"], pos, own))
                start += len(written) + 1
    return items


def read_chainnet(data: Path) -> list[Link]:
    """Read ChainNet's metaphors."""
    with _as_published(path := require_corpus_file(data, "chainnet_metaphor.json", corpus="chainnet")):
        links = json.loads(read_text(path))["content"]
        return [Link(link["wordform"], link["from_sense"], link["to_sense"]) for link in links]


def read_concreteness(data: Path) -> dict[str, float]:
    """Read each word's mean rating, from 1 for the most abstract to 5."""
    with _as_published(path := require_corpus_file(data, "Concreteness_ratings_*.txt", corpus="concreteness")):
        rows = csv.DictReader(read_text(path).splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
        return {row["Word"]: float(row["Conc.M"]) for row in rows}


@contextmanager
def _as_published(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, AttributeError, ValueError, csv.Error, etree.XMLSyntaxError) as error:
        raise ValueError(
            f"{path} is not laid out as it was published ({error!r:.80}). Get it with `tropes data`."
        ) from error
