"""What teaches the facet that says where a pun may be, so that the locator is spared the rest of a text."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from tropes.eval.semeval import read_semeval
from tropes.metaphor.facets import Facet
from tropes.pun_text import spell_units
from tropes.text.document import Document
from tropes.text.function_words import is_content_word
from tropes.text.words import split_words
from tropes.train.metaphor.facet_inputs import Read
from tropes.train.metaphor.facet_labels import Labelled
from tropes.train.pun.data import PunText
from tropes.train.pun.fiction import read_books
from tropes.train.written import written_puns

DEV_FOLD, TEST_FOLD = 0, 1
"""The folds of SemEval that the gate does not learn from."""

_PROSE = ("vua", "written", "magpie")
_BOOK_PASSAGES = 700
_NEIGHBOUR_SHARE, _NEIGHBOUR_UNITS = 0.3, 20
_LOST_SHARE = 0.03
"""Of the dev puns. The locator misses most of those too."""

_Pun = tuple[str, int, int]


def semeval_puns(data: Path, folds: Sequence[int]) -> Iterator[_Pun]:
    """Yield the puns of some folds as prose, each with the span of its word."""
    for row in read_semeval(data)["detection"].to_list():
        if row["fold"] in folds and row["has_pun"] and (pun := PunText.from_row(row)).pun >= 0:
            pieces = spell_units(pun.units)
            start = len("".join(pieces[: pun.pun]))
            yield "".join(pieces).lstrip(), start, start + len(pieces[pun.pun]) - 1


def add_pun_labels(parts: Sequence[list[Labelled]], data: Path, *, passage_words: int) -> None:
    """Label the training and the dev prose as no puns, and add old fiction and the puns to each."""
    rng = random.Random(0)
    passages = [one for book in read_books() for one in Document(book).passages(words=passage_words)]
    chosen = rng.sample(passages, min(_BOOK_PASSAGES, len(passages)))
    books = [Labelled("book", [word.text for sentence in one for word in sentence]) for one in chosen]
    short = [one for passage in passages for one in passage if len(one) <= _NEIGHBOUR_UNITS]
    neighbours = [[word.text for word in sentence] for sentence in short]
    puns = (
        [*semeval_puns(data, range(TEST_FOLD + 1, 10)), *(one[:3] for one in written_puns("training"))],
        [*semeval_puns(data, [DEV_FOLD]), *(one[:3] for one in written_puns("tuning"))],
    )
    tenth = len(books) // 10
    for part, own_books, own_puns in zip(parts, (books[tenth:], books[:tenth]), puns, strict=True):
        part += own_books
        for one in part:
            if one.corpus in (*_PROSE, "book"):
                one.labels["pun"] = {place: 0.0 for place, word in enumerate(one.words) if is_content_word(word)}
        for pun in own_puns:
            before, after = (rng.choice(neighbours) if rng.random() < _NEIGHBOUR_SHARE else [] for _ in range(2))
            part.append(_labelled(pun, before, after))


@torch.no_grad()
def set_gate(facet: Facet, dev: Sequence[tuple[Labelled, Read]]) -> None:
    """Shift the facet's logit, so that nearly every dev pun has a word over 0."""
    best = [
        facet(read.inputs[list(map(is_content_word, one.words))].float()).max()
        for one, read in dev
        if one.corpus == "pun" and any(map(is_content_word, one.words))
    ]
    facet.output.bias.sub_(torch.stack(best).quantile(_LOST_SHARE))


def _labelled(pun: _Pun, before: list[str], after: list[str]) -> Labelled:
    """The other words of a pun may well give it away, so they have no label."""
    text, start, end = pun
    words = split_words(text)
    one = Labelled("pun", [*before, *(word.text for word in words), *after])
    for place, word in enumerate(words, start=len(before)):
        if word.start < end and word.end > start:
            one.labels["pun"][place] = 1.0
    return one
