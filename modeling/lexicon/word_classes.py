"""Spells a sentence as one letter a word, so that what may stand inside a phrase is a regular expression.

    d determiner   p possessive   h "her"        o pronoun     w "that", "which"   s "'s"
    n noun         j adjective    r adverb       v verb        g participle        x auxiliary
    a particle     i preposition  f "of"         t "to"        c "and", "or"       , comma       . anything else

A closed class is told by its spelling, since a predicted tag is sometimes wrong.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..text.words import SENTENCE_ENDS, normalize
from .irregular import IRREGULAR
from .lemmas import lemmatize

NOUN_PHRASE = "(?:[ohdw]|[dphw]{0,2}[jngrs]{0,4}[nj])"

_CLOSED = {
    "d": "a an the this these those some any no another every each all both such",
    "p": "my your his its our their thy whose",
    "h": "her",
    "o": "i me you he him she it we us they them thee thou ye 'em em myself yourself himself herself itself ourselves"
    " yourselves themselves oneself thyself someone somebody something anyone anybody anything everyone everybody"
    " everything nobody nothing mine yours hers ours theirs",
    "w": "that which who",
    "s": "'s '",
    "r": "not n't never",
    "x": "be am is are was were been being 'm 're have has had 've 'd 'll would shall should could may must",
    "a": "up out on down back in off over round around through about away by along together apart aside forward forth"
    " across ahead behind",
    "f": "of",
    "t": "to",
    "c": "and or",
    ",": ",",
}
_BY_WORD = {word: letter for letter, words in _CLOSED.items() for word in words.split()}
_BY_TAG = {"NOUN": "n", "PROPN": "n", "ADJ": "j", "NUM": "j", "ADV": "r", "VERB": "v", "ADP": "i", "PRON": "o"}
_PARTICIPLES = ("ed", "ing", "en", "wn")
_UNSEEN = frozenset({"", '"', "-", "_", "*"})


class Piece(NamedTuple):
    """A word, or a part of a hyphenated word."""

    form: str
    bases: frozenset[str]
    """The form, and what it may be inflected from."""
    letter: str
    tag: str | None


class Sentence(NamedTuple):
    """A sentence without its quotation marks and hyphens."""

    pieces: list[Piece]
    indices: list[int]
    """Each piece's word."""
    letters: str
    """Each piece's class, and then a full stop."""


def read_sentences(words: Sequence[str], lemmas: Sequence[str], tags: Sequence[str | None]) -> Iterator[Sentence]:
    """Divide a passage at every mark that may end a sentence."""
    pieces: list[Piece] = []
    indices: list[int] = []
    for index, found in enumerate([*map(_pieces, words, lemmas, tags), None]):
        if found is None:
            if pieces:
                yield Sentence(pieces, indices, "".join([piece.letter for piece in pieces]) + ".")
            pieces, indices = [], []
            continue
        for piece in found:
            if piece.form != "'" or (pieces and pieces[-1].form.endswith("s")):  # Only that can be a possessive.
                pieces.append(piece)
                indices.append(index)


@lru_cache(maxsize=1 << 16)
def _pieces(word: str, lemma: str, tag: str | None) -> tuple[Piece, ...] | None:
    form = word.lower() if word.isascii() and word.isalpha() else normalize(word).lower()
    if form in SENTENCE_ENDS:
        return None
    if form in _UNSEEN:
        return ()
    if "-" in form:
        letter = _BY_TAG.get(tag or "", "j")
        return tuple(Piece(part, _bases(part, part), letter, tag) for part in form.split("-") if part)
    letter = _BY_WORD.get(form) or _BY_TAG.get(tag or "", ".")
    if letter == "v" and form.endswith(_PARTICIPLES):
        letter = "g"
    elif tag == "VERB" and (letter == "s" or form in ("will", "can", "might", "ca", "wo")):
        letter = "x"
    elif (form == "back" and tag in ("NOUN", "VERB")) or (form == "round" and tag in ("NOUN", "VERB", "ADJ")):
        letter = _BY_TAG[tag]
    return (Piece(form, _bases(form, lemma), letter, tag),)


def _bases(form: str, lemma: str) -> frozenset[str]:
    if lemma == form:  # A wrong tag may have hidden an inflection.
        if form.endswith(("s", "ed", "ing")):
            lemma = lemmatize(form, "VERB", bool)
        else:
            lemma = IRREGULAR["VERB"].get(form, form)
    return frozenset((form, lemma))
