"""Old novels, tales and verse, whose talk is more easily taken for jokes than any other prose."""

import zipfile
from pathlib import Path

import nltk

from tropes.pun_text import split_passages, split_runs
from tropes.train.pun.data import PunText

_BOOKS = (
    *("austen-persuasion", "blake-poems", "bryant-stories", "burgess-busterbrown"),
    *("chesterton-ball", "chesterton-brown", "edgeworth-parents"),
)
"""Of NLTK's Gutenberg corpus. Carroll, Melville and Shakespeare make puns."""
_CHARACTERS = 200_000
_SHORT_UNITS = 24


def read_books() -> list[str]:
    """Return the first part of each book."""
    return [_read_book(f"gutenberg/{name}.txt")[:_CHARACTERS] for name in _BOOKS]


def read_fiction() -> list[PunText]:
    """Return the books' short runs."""
    return [
        PunText(run)
        for book in read_books()
        for passage in split_passages(book)
        for run in split_runs(passage)
        if len(run) <= _SHORT_UNITS
    ]


def _read_book(name: str) -> str:
    for folder in nltk.data.path:
        if (path := Path(folder, "corpora", name)).is_file():
            return path.read_text(encoding="latin-1")
        if zipfile.is_zipfile(archive := Path(folder, "corpora", "gutenberg.zip")):
            return zipfile.Path(archive, name).read_text(encoding="latin-1")
    raise FileNotFoundError(
        "The recipe's data.fiction needs NLTK's Gutenberg corpus. Get it with `python -m nltk.downloader gutenberg`, "
        "or set NLTK_DATA."
    )
