"""Finds a WordNet database, downloads one if there is none, and reads it through NLTK."""

import io
import logging
import os
import re
import sys
import warnings
import zipfile
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from .download import nltk_folder, nltk_package

logger = logging.getLogger(__name__)

WORDNET = nltk_package("wordnet31", "2a9e7da7d0c17ad875e4171a4d28ae17ab6969c7d67f1cf0f59d65c66d0fdd37")
SYSTEM_FOLDERS = ("/usr/share/wordnet", "/usr/local/WordNet-3.0/dict", "/usr/share/wordnet-3.0/dict")
WAYS_OUT = (
    "Install it with `apt install wordnet-base wordnet-sense-index` on Debian or Ubuntu, "
    "or name a folder that holds it with --wordnet DIR or WNSEARCHDIR."
)
_PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
_NEEDED = [name for pos in _PARTS_OF_SPEECH for name in (f"data.{pos}", f"index.{pos}", f"{pos}.exc")]
_DOWNLOAD_SECONDS = 5
_NLTK_NAMES = ("wordnet31", "wordnet31.zip", "wordnet", "wordnet.zip")


class WordNetNotFoundError(OSError):
    """No WordNet database can be had."""


def load_wordnet(folder: str | Path | None = None) -> Any:
    """Return an NLTK reader of the WordNet that `fetch_wordnet` finds."""
    return _read(fetch_wordnet(folder))


def fetch_wordnet(folder: str | Path | None = None) -> Path:
    """Return the folder or zip file of a WordNet database, without reading it.

    It is the first of: `folder`; the folder in `WNSEARCHDIR`; WordNet 3.1 and then 3.0 in NLTK's data; the
    system's own; WordNet 3.1, downloaded into NLTK's data.

    Raises:
        WordNetNotFoundError: The named folder holds no WordNet, or none is found and the download fails.
    """
    if named := folder or os.environ.get("WNSEARCHDIR"):
        if database := _database_in(Path(named)):
            return database
        raise WordNetNotFoundError(f"{named} holds no WordNet: it lacks files such as data.noun. {WAYS_OUT}")
    found = find_wordnet() or _download()
    if isinstance(found, str):
        raise WordNetNotFoundError(f"WordNet is not on this machine and could not be downloaded. {found} {WAYS_OUT}")
    return found


def definition(synset: Any) -> str:
    """Return a synset's definition without what NLTK leaves of its examples: semicolons and authors' names."""
    text = re.sub(r";\s*-.*|;\s*;.*", "", synset.definition())
    return re.sub(r"[\s;:,]*(?:\be\.g\.)?[\s;:,]*$", "", text).replace("`", "'")


def synset_of(wordnet: Any, sense_key: str) -> Any:
    """Return the synset of a sense key, or `None` if this edition of WordNet lacks it."""
    name, _, rest = sense_key.partition("%")
    synsets = (
        wordnet.synset_from_pos_and_offset(pos, offset)
        for pos in ["nvara"[int(rest[0]) - 1]]
        for offset in wordnet._lemma_pos_offset_map.get(name, {}).get(pos, ())
    )
    return next((one for one in synsets if any(lemma.key() == sense_key for lemma in one.lemmas())), None)


def find_wordnet() -> Path | None:
    """Return the database in NLTK's data or among the system's files, if there is one."""
    if "nltk" not in sys.modules:  # Its import takes a second, and these places head its path.
        own = [*filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep)), "~/nltk_data"]
        usual = [Path(folder, "corpora", name).expanduser() for name in _NLTK_NAMES[:2] for folder in own]
        if found := next(filter(None, map(_database_in, usual)), None):
            return found
    import nltk

    places = [Path(folder, "corpora", name) for name in _NLTK_NAMES for folder in nltk.data.path]
    return next(filter(None, map(_database_in, [*places, *map(Path, SYSTEM_FOLDERS)])), None)


@cache
def _download() -> Path | str:
    """Return the database, or why it cannot be had. Every text would otherwise wait for the same failure."""
    logger.info("Downloading WordNet (11 MB).")
    try:
        return WORDNET.download(nltk_folder(), seconds=_DOWNLOAD_SECONDS)
    except OSError as error:
        return f"{str(error).rstrip('.')}."


def _database_in(place: Path) -> Path | None:
    """Return the folder or zip file with the database, at a place or where a download puts it below."""
    for path in (place, place / "dict", place / "corpora/wordnet31", place / "corpora/wordnet31.zip"):
        is_there = os.path.isdir(path) or zipfile.is_zipfile(path)  # noqa: PTH112 - `Path.is_dir` may raise.
        if is_there and all((_root(path) / name).is_file() for name in _NEEDED):
            return path.resolve()
    return None


def _root(database: Path) -> Any:
    return database if database.is_dir() else zipfile.Path(database, f"{database.stem}/")


@lru_cache(maxsize=2)
def _read(database: Path) -> Any:
    from nltk.corpus.reader.wordnet import WordNetCorpusReader
    from nltk.data import PathPointer

    root = _root(database)

    class Place(PathPointer):
        """Stands in for a path: `Reader.open` reads the files, which may lie outside NLTK's own folders."""

        open = file_size = join = None

    class Reader(WordNetCorpusReader):
        def open(self, file: str) -> io.TextIOBase:
            if file == "lexnames" and not (root / file).is_file():
                # Debian leaves this list out. A sense key holds the same number, which stands in for the name.
                return io.StringIO("".join(f"{number} {number} 0\n" for number in range(45)))
            return io.TextIOWrapper(io.BytesIO((root / file).read_bytes()), encoding="utf-8", errors="replace")

        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the mapping to WordNet 3.0, which would need that installed too."""

        @cached_property
        def tag_counts(self) -> dict[str, int]:
            """How often WordNet's tagged texts use each sense key."""
            name = "index.sense" if (root / "index.sense").is_file() else "cntlist.rev"
            lines = self.open(name) if (root / name).is_file() else ()
            return {line.split()[0]: int(line.split()[-1]) for line in lines if not line.rstrip().endswith(" 0")}

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        try:
            return Reader(Place(), None)
        except Exception as error:
            raise WordNetNotFoundError(f"The WordNet in {database} is damaged ({error}). {WAYS_OUT}") from error
