"""Reads files of every format as documents, in batches, and sets aside what cannot be read."""

import sys
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from pathlib import Path

from tropes.files.reading import MAX_FILE_BYTES, MEGABYTE, check_size, decode, read_text
from tropes.text.document import Document
from tropes_apps.mistakes import explain_mistake
from tropes_apps.readers.batches import Batch, within_limit
from tropes_apps.readers.prose.docx import docx_text
from tropes_apps.readers.prose.epub import epub_text
from tropes_apps.readers.prose.html import html_text, mhtml_text
from tropes_apps.readers.prose.markdown import markdown_text
from tropes_apps.readers.prose.odt import odt_text
from tropes_apps.readers.prose.rtf import rtf_text
from tropes_apps.readers.prose.subtitles import subtitle_text
from tropes_apps.readers.rows import table_batches
from tropes_apps.readers.sources import PROSE_SUFFIXES, SAVE_AS, STDIN, TABLE_SUFFIXES, Source

MAX_TEXT_BYTES = 40 * MEGABYTE

_BINARY_READERS: dict[str, Callable[[Path], str]] = {
    ".docx": docx_text,
    ".epub": epub_text,
    ".odt": odt_text,
    ".pdf": lambda path: import_module("tropes_apps.readers.prose.pdf").pdf_text(path),  # Its library is slow to load.
    ".rtf": lambda path: rtf_text(path.read_bytes(), source=str(path)),
    **dict.fromkeys((".mht", ".mhtml"), lambda path: mhtml_text(path.read_bytes(), source=str(path))),
}


def read_batches(
    sources: Sequence[Source], *, column: str | None = None, id_column: str | None = None
) -> Iterator[Batch]:
    """Read one file after another, as its batches are asked for.

    Args:
        sources: From `find_sources`.
        column: The column of a table that holds the texts. By default `text` or `sentence`.
        id_column: The column that names them. By default `id`, or else they are counted from 1.
    """
    for source in sources:
        try:
            if source.problem:
                raise ValueError(source.problem)
            if source.path.suffix.lower() in TABLE_SUFFIXES:
                yield from table_batches(source, column=column, id_column=id_column)
            else:
                document = read_document(source.path)
                yield Batch([document], [], source.size or len(document.text))
        except (OSError, ValueError) as error:
            yield Batch([], [explain_mistake(error)], source.size)


def read_document(path: Path) -> Document:
    """Read a file that is one text, or standard input for `-`. An unknown format is read as plain text."""
    if path == STDIN:
        data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
        check_size(len(data), MAX_TEXT_BYTES, source="Standard input")
        return Document(within_limit(decode(data, source="Standard input"), "Standard input"), "stdin", "<stdin>")
    suffix = path.suffix.lower()
    if suffix in SAVE_AS:
        raise ValueError(f"{path} is in a format that cannot be read. Open it and save it as {SAVE_AS[suffix]}.")
    return Document(within_limit(_extract(path, suffix), str(path)), path.name, str(path), suffix in PROSE_SUFFIXES)


def _extract(path: Path, suffix: str) -> str:
    source = str(path)
    check_size(path.stat().st_size, MAX_FILE_BYTES if suffix in _BINARY_READERS else MAX_TEXT_BYTES, source=source)
    if suffix in _BINARY_READERS:
        return _BINARY_READERS[suffix](path)
    text = read_text(path, limit=MAX_TEXT_BYTES)
    if suffix in (".md", ".markdown"):
        return markdown_text(within_limit(text, source), source=source)
    if suffix in (".srt", ".vtt"):
        return subtitle_text(text, source=source)
    return html_text(text, source=source, is_xml=suffix == ".xhtml") if suffix in PROSE_SUFFIXES else text
