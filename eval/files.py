"""Finds and decodes the files that users point at. Light enough for the command line to import."""

from pathlib import Path

from charset_normalizer import from_bytes

_MAX_DEPTH = 4


def decode(data: bytes, *, source: str) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252. Left to try every encoding, the library misreads "£5"."""
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9).best()
    if match is None:
        raise ValueError(f"{source} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)


def read_text(path: Path) -> str:
    """Read a text file, with its line ends as they are."""
    return decode(path.read_bytes(), source=str(path))


def find_corpus_file(data: Path, name: str, *, corpus: str) -> Path | None:
    """Look for a file in a data folder and the folders below it, preferring one named after the corpus."""
    if not data.is_dir():
        raise FileNotFoundError(f"There is no folder {data}. Name the folder of corpora with --data or TROPES_DATA.")
    found = [path for depth in range(_MAX_DEPTH + 1) for path in sorted(data.glob("*/" * depth + name))]
    return min(found, key=lambda path: path.parent.name.lower() != corpus, default=None)


def require_corpus_file(data: Path, name: str, *, corpus: str) -> Path:
    """Like `find_corpus_file`, but say what is missing."""
    if path := find_corpus_file(data, name, corpus=corpus):
        return path
    raise FileNotFoundError(
        f"{data} does not hold {corpus}: it has no {name}. docs/data.md says where to get the corpus."
    )
