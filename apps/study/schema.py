"""The study file's format, which `docs/studies.md` describes. Every later version must still open all formats."""

import re
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from tropes_apps.study.records import KINDS, UNIT_KINDS

SUFFIX = ".tropes"
FORMAT = 2
APPLICATION_ID = int.from_bytes(b"TROP")

TAGS = (None, *"ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())  # noqa: SIM905
"""The parts of speech by their stored number."""
KIND_NAMES, UNIT_NAMES = (None, *KINDS), (None, *UNIT_KINDS)

SPAN = np.dtype([("start", "<u4"), ("end", "<u4")])
WORD = np.dtype(
    [
        *SPAN.descr,
        *[("sentence", "<u4"), ("form", "<u4"), ("lemma", "<u4"), ("score", "<f8"), ("novelty", "<f8")],
        *[("pos", "u1"), ("has_content", "?")],
    ]
)
"""Words are packed, since Python takes seconds to fetch a million rows and milliseconds to fetch their bytes."""
DETAIL = np.dtype(
    [
        *[("salience", "<f8"), ("model_kind", "u1"), ("signal", "<u4")],
        *[("model_domain", "<u2"), ("target_domain", "<u2")],
        *[("unit_kind", "u1"), ("unit_lemma", "<u4"), ("unit_start", "<u4"), ("unit_end", "<u4")],
    ]
)
"""What format 2 adds for each word, where the model gives any of it."""
NO_DETAIL = np.array([(np.nan, *[0] * 8)], DETAIL).tobytes()

_TABLES = """
CREATE TABLE analyses (id INTEGER PRIMARY KEY, provenance TEXT NOT NULL);
CREATE TABLE texts (id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL UNIQUE, text TEXT NOT NULL);
CREATE TABLE spellings (id INTEGER PRIMARY KEY, spelling TEXT NOT NULL UNIQUE);
CREATE TABLE scores (
    text INTEGER PRIMARY KEY REFERENCES texts ON DELETE CASCADE, analysis INTEGER NOT NULL REFERENCES analyses,
    characters INTEGER NOT NULL, words BLOB NOT NULL, sentences BLOB NOT NULL, punctuation BLOB NOT NULL
);
CREATE TABLE explanations (
    text INTEGER NOT NULL REFERENCES scores ON DELETE CASCADE, start INTEGER NOT NULL, explanation TEXT NOT NULL,
    PRIMARY KEY (text, start)
);
CREATE TABLE puns (
    text INTEGER NOT NULL REFERENCES scores ON DELETE CASCADE, start INTEGER NOT NULL, end INTEGER NOT NULL,
    score REAL NOT NULL, meaning TEXT, PRIMARY KEY (text, start)
);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, text INTEGER NOT NULL REFERENCES texts,
    name TEXT NOT NULL, source TEXT NOT NULL, source_id TEXT NOT NULL, is_row INTEGER NOT NULL DEFAULT 0,
    collection TEXT NOT NULL, collection_name TEXT NOT NULL DEFAULT '', path TEXT NOT NULL DEFAULT '',
    is_extracted INTEGER NOT NULL, metadata TEXT NOT NULL, given_metadata TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX documents_by_text ON documents (text);
CREATE TABLE actions (
    id INTEGER PRIMARY KEY, coder TEXT NOT NULL, time TEXT NOT NULL, undoes INTEGER REFERENCES actions
);
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY, action INTEGER NOT NULL REFERENCES actions, text INTEGER NOT NULL REFERENCES texts,
    figure TEXT NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL,
    is_final INTEGER NOT NULL, is_blind INTEGER NOT NULL, coder TEXT NOT NULL,
    label INTEGER CHECK (label IN (0, 1)), kind TEXT, domain TEXT, note TEXT, carried_from INTEGER REFERENCES decisions
);
CREATE INDEX decisions_by_word ON decisions (text, start);
CREATE INDEX decisions_by_action ON decisions (action);
CREATE INDEX decisions_by_original ON decisions (carried_from) WHERE carried_from IS NOT NULL;
"""
_TO_FORMAT_2 = """
ALTER TABLE scores ADD COLUMN details BLOB;
ALTER TABLE puns ADD COLUMN is_possible INTEGER NOT NULL DEFAULT 0;
CREATE TABLE domains (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
PRAGMA user_version = 2
"""
_WAIT_SECONDS = 60


def is_study(path: Path) -> bool:
    """Whether a name ends as a study's does."""
    return path.suffix.lower() == SUFFIX


def storable(text: str) -> str:
    """Replace the halves of characters that UTF-8 cannot hold. Offsets stay as they were."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


class Database:
    """A connection that threads may share. It keeps no lock between calls, so that a slow reader stops no writer.

    SQLite's default journal is kept: unlike a write-ahead log, it leaves the whole study in the one file.
    """

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        self.lock = threading.RLock()
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder, not a study.")
        if not create and not path.exists():
            raise FileNotFoundError(f"There is no study {path}. Make it with: tropes analyze DOCUMENTS -o {path}")
        with self._naming_errors():
            self._connection = sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            self.run("PRAGMA foreign_keys = ON")
            self.run("PRAGMA secure_delete = ON")  # A removed document must not be sent on in the free pages.
            if create and not self.value("PRAGMA page_count"):
                self._create()
            self._check()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self.lock:
            self._connection.close()

    def run(self, statement: str, *values: object) -> list[Any]:
        """Run a statement, and return all of its rows."""
        with self.lock, self._naming_errors():
            return self._connection.execute(statement, values).fetchall()

    def run_up_to(self, size: int, statement: str, *values: object) -> list[Any]:
        """Return a statement's first rows, until their last cells have so many bytes together."""
        rows = []
        with self.lock, self._naming_errors(), closing(self._connection.execute(statement, values)) as cursor:
            for row in cursor:
                rows.append(row)
                if (size := size - len(row[-1])) <= 0:
                    break
        return rows

    def run_many(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        with self.lock, self._naming_errors():
            self._connection.executemany(statement, rows)

    def value(self, statement: str, *values: object) -> Any:
        """Return the first cell of a statement's result, or `None`."""
        rows = self.run(statement, *values)
        return rows[0][0] if rows else None

    def insert(self, table: str, **cells: object) -> int:
        """Add a row, and return its id."""
        with self.lock:
            self.run(
                f"INSERT INTO {table} ({', '.join(cells)}) VALUES ({', '.join('?' * len(cells))})", *cells.values()
            )
            return self.value("SELECT last_insert_rowid()")

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """Make all changes or none, and see none of another writer's meanwhile. An inner one joins the outer."""
        with self.lock:
            if self._connection.in_transaction:
                yield
                return
            self.run("BEGIN IMMEDIATE" if writes else "BEGIN")
            try:
                yield
                self.run("COMMIT")
            finally:
                self._connection.rollback()

    @property
    def is_current(self) -> bool:
        """Whether it has the latest format. Ask inside a transaction, since another program may upgrade it."""
        return self.value("PRAGMA user_version") == FORMAT

    def upgrade(self) -> None:
        """Bring it to the latest format, all at once or not at all.

        Only an analysis needs that. So reading and coding leave an older study to the version that made it, too.
        """
        with self.transaction():
            if not self.is_current:
                for statement in _TO_FORMAT_2.split(";"):
                    self.run(statement)

    def _create(self) -> None:
        with self.transaction():
            if not self.value("SELECT count(*) FROM sqlite_master"):  # Another writer may have come first.
                for statement in _TABLES.split(";"):
                    self.run(statement)
                self.run(f"PRAGMA application_id = {APPLICATION_ID}")
                self.upgrade()

    def _check(self) -> None:
        if (version := self.value("PRAGMA user_version")) < 1 or self.value("PRAGMA application_id") != APPLICATION_ID:
            raise ValueError(f"{self.path} is not a study that tropes made.")
        if version > FORMAT:
            raise ValueError(
                f"{self.path} is a study of format {version}, and this version of tropes reads up to format {FORMAT}. "
                "Upgrade tropes."
            )

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise ValueError(f"{self.path} is not a study that tropes made.") from error
            if code == sqlite3.SQLITE_CORRUPT:
                raise ValueError(f"{self.path} is damaged, or was not copied whole. Take another copy.") from error
            if code == sqlite3.SQLITE_BUSY:
                raise OSError(f"Another program is holding {self.path}. Close it there, and try again.") from error
            if isinstance(error, sqlite3.OperationalError):
                raise OSError(f"Cannot use the study {self.path}: {error}.") from error
            raise
