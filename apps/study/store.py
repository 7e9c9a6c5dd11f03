"""Opens a study, reads it through filters and records decisions."""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np

from tropes_apps.study.labels import is_marked, over_its_unit
from tropes_apps.study.ledger import Ledger, is_withdrawn, same_slot
from tropes_apps.study.reading import Packed, Reading, unpack
from tropes_apps.study.records import (
    EVERYTHING,
    FIGURES,
    KINDS,
    UNCHECKED,
    Choice,
    CodedPun,
    Coverage,
    Decision,
    Entry,
    Filters,
    Model,
    Provenance,
    Words,
)
from tropes_apps.study.schema import SPAN, WORD, Database, storable

_SCORED = "documents JOIN scores USING (text)"
_ENTRY = "id, name, source, source_id, is_extracted, metadata, given_metadata, length(words), characters, text"
_PAGE_DOCUMENTS, _BATCH_BYTES = 2000, 2_000_000


class Study:
    """A study file. Threads may share one, and it shows at once what another program has written.

    Raises:
        ValueError: The file is no study, or one of a newer format.
    """

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        self.database = Database(path, create=create)
        self.ledger = Ledger(self.database)
        self._spellings = [""]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Make all of some changes, or none."""
        with self.database.lock:
            try:
                with self.database.transaction():
                    yield
            except BaseException:
                self.ledger.forget()
                self._spellings = [""]
                raise

    def analyses(self) -> dict[int, Provenance]:
        """Return how texts were analysed, oldest first. There are several after an upgrade or a stopped run."""
        rows = self.database.run("SELECT id, provenance FROM analyses ORDER BY id")
        return {number: _provenance(record) for number, record in rows}

    @property
    def provenance(self) -> Provenance:
        """The models, thresholds and versions of the latest analysis."""
        return [Provenance(), *self.analyses().values()][-1]

    def spellings(self) -> Sequence[str]:
        """Return what `Words.form` and `.lemma` index. Ask after reading words, since more may be added meanwhile."""
        with self.database.lock:
            rows = self.database.run("SELECT spelling FROM spellings WHERE id >= ? ORDER BY id", len(self._spellings))
            self._spellings += [spelling for (spelling,) in rows]
            return self._spellings

    def documents(self, filters: Filters = EVERYTHING) -> Iterator[Entry]:
        """Go through the documents in the order in which they were added."""
        return (_entry(row) for page in self._pages(_ENTRY, filters) for row in page)

    def entry(self, document: int) -> Entry:
        if not (rows := self.database.run(f"SELECT {_ENTRY} FROM {_SCORED} WHERE id = ?", document)):
            raise ValueError(f"The study has no document {document}.")
        return _entry(rows[0])

    def columns(self) -> list[str]:
        """Name the columns of the documents' metadata."""
        return list(dict.fromkeys(name for entry in self.documents() for name in entry.metadata))

    def domains(self) -> list[str]:
        """Name the source domains that its models can give, and those that its coders have given."""
        with self.database.lock:
            verdicts = (one for text in self.ledger.verdicts("metaphor").values() for one in text.values())
            given = {one.domain for verdict in verdicts for one in verdict.decisions if one.domain}
        return sorted(given.union(*(analysis.source_domains for analysis in self.analyses().values())))

    def text(self, document: int) -> str:
        return self.database.value("SELECT text FROM texts WHERE id = ?", self.entry(document).text_id)

    def words(self, filters: Filters = EVERYTHING) -> Iterator[Words]:
        """Go through all words with their labels, some whole documents at a time. This is what figures count."""
        pages: Iterable[Sequence[int] | None] = [None]
        if filters.documents is not None:
            chosen = sorted(filters.documents)
            pages = (chosen[first : first + _PAGE_DOCUMENTS] for first in range(0, len(chosen), _PAGE_DOCUMENTS))
        for page in pages:
            among = f"AND id IN ({', '.join(str(int(number)) for number in page)})" if page else ""
            last, query = 0, f"SELECT id, text, analysis, {{}}, words FROM {_SCORED} WHERE id > ? {among} ORDER BY id"
            while True:
                with self.database.transaction(writes=False):
                    if not (rows := self.database.run_up_to(_BATCH_BYTES, query.format(self._added("details")), last)):
                        break
                    last, words = rows[-1][0], self._label(rows, filters)
                yield words

    def puns(self, filters: Filters = EVERYTHING) -> Iterator[CodedPun]:
        """Go through the puns in order, whether they are `marked` or not."""
        for page in self._pages("id, text, analysis", filters):
            yield from self._puns(page, filters)

    def read(self, document: int, filters: Filters = EVERYTHING) -> Reading:
        """Return one document with its text and labels."""
        run = self.database.run
        with self.database.transaction(writes=False):
            entry = self.entry(document)
            ((text, analysis, details, words, sentences, punctuation),) = run(
                f"SELECT texts.text, analysis, {self._added('details')}, words, sentences, punctuation"
                " FROM texts JOIN scores ON scores.text = id WHERE id = ?",
                entry.text_id,
            )
            explanations = run("SELECT start, explanation FROM explanations WHERE text = ?", entry.text_id)
            return Reading(
                entry,
                text,
                self._label([(document, entry.text_id, analysis, details, words)], filters),
                np.frombuffer(sentences, SPAN),
                np.frombuffer(punctuation, SPAN),
                list(self._puns([(document, entry.text_id, analysis)], filters)),
                {start: json.loads(record) for start, record in explanations},
                self.spellings(),
            )

    def readings(self, filters: Filters = EVERYTHING) -> Iterator[Reading]:
        """Read one document after another. This is what exports show."""
        return (self.read(number, filters) for page in self._pages("id", filters) for (number,) in page)

    def coders(self) -> list[str]:
        return [name for (name,) in self.database.run("SELECT DISTINCT coder FROM decisions ORDER BY coder")]

    def coverage(self, filters: Filters = EVERYTHING) -> Coverage:
        """Count how much was checked, and by whom."""
        total = checked = settled = disputed = 0
        by_coder: Counter[str] = Counter()
        for words in self.words(filters):
            total, checked = total + len(words.start), checked + int(words.checked.sum())
            for verdict in words.verdicts.values():
                by_coder.update(verdict.checked_by)
                disputed += verdict.is_disputed
                settled += any(one.is_final and one.label is not None for one in verdict.decisions)
        return Coverage(total, checked, settled, disputed, dict(sorted(by_coder.items())))

    def decide(self, coder: str, choices: Iterable[Choice], *, final: bool = False, blind: bool = False) -> int:
        """Record choices, all or none, as one action to `undo`. Return how many of them changed anything.

        Args:
            coder: Their name. Case and spacing do not make another coder.
            choices: Each on one word, or on a unit and so on its words.
            final: Whether they settle these words, whatever any coder says.
            blind: Whether the coder could not see the model's labels.
        """
        by_document = defaultdict(list)
        for choice in choices:
            by_document[choice.document].append(choice)
        with self.changing():
            coder = self.coder_named(coder)
            verdicts = {figure: self.ledger.verdicts(figure) for figure in FIGURES}
            latest = {}
            for document, own in by_document.items():
                text = self.entry(document).text_id
                for one in self._on_words(document, own):
                    place = (text, one.figure, one.start, one.end)
                    latest[place] = Decision(0, *place, final, blind, coder, one.label, *_tidy(one))
            changed = []
            for new in latest.values():
                verdict = verdicts[new.figure].get(new.text_id, {}).get((new.start, new.end), UNCHECKED)
                old = next((one for one in verdict.decisions if same_slot(one, new)), None)
                if old[-4:] != new[-4:] if old else not is_withdrawn(new):
                    changed.append(new)
            if changed:
                self.ledger.record(coder, changed)
        return len(changed)

    def undo(self, coder: str) -> list[Choice]:
        """Take back a coder's last `decide` that still stands. Return what they now say of those words."""
        restored = self.ledger.undo(self.coder_named(coder))
        return [
            Choice(document, one.start, one.end, one.label, one.kind, one.domain, one.note, one.figure)
            for one in restored
            for (document,) in self.database.run("SELECT id FROM documents WHERE text = ? LIMIT 1", one.text_id)
        ]

    def coder_named(self, name: str) -> str:
        """Spell a coder's name as the study has it."""
        name = " ".join(unicodedata.normalize("NFC", name).split())
        if not name or len(name) > 60 or not name.isprintable() or name.casefold() == "model":
            raise ValueError(f"A coder needs a name of 1 to 60 characters other than 'model', not {name[:70]!r}.")
        known = self.database.run("SELECT DISTINCT coder FROM actions")
        return next((one for (one,) in known if one.casefold() == name.casefold()), name)

    def _on_words(self, document: int, choices: Sequence[Choice]) -> Iterator[Choice]:
        """Yield a choice for each word, or raise `ValueError` unless each is on a word or a unit of a document."""
        (words,) = self.words(Filters(documents=frozenset([document])))
        starts = words.start.astype(np.int64)
        for one in choices:
            index = starts.searchsorted(one.start)
            if one.figure not in FIGURES:
                raise ValueError(f"A decision is about a metaphor or a pun, not {one.figure!r}.")
            if index < len(starts) and (starts[index], words.end[index]) == (one.start, one.end):
                yield one
            elif spread := list(over_its_unit(words, one)):
                yield from spread
            else:
                raise ValueError(f"{self.entry(document).name} has no word from character {one.start} to {one.end}.")

    def _added(self, column: str) -> str:
        """Select a column that format 1 lacks."""
        return column if self.database.is_current else "NULL"

    def _pages(self, columns: str, filters: Filters) -> Iterator[list[Any]]:
        """Select columns, of which the first is the id, without holding the file while the caller works."""
        last, query = 0, f"SELECT {columns} FROM {_SCORED} WHERE id > ? ORDER BY id LIMIT {_PAGE_DOCUMENTS}"
        while rows := self.database.run(query, last):
            last = rows[-1][0]
            if chosen := rows if filters.documents is None else [row for row in rows if row[0] in filters.documents]:
                yield chosen

    def _label(self, rows: Sequence[Packed], filters: Filters) -> Words:
        given = filters.threshold
        least = {number: one.threshold if given is None else given for number, one in self.analyses().items()}
        domains = self.database.run("SELECT name FROM domains ORDER BY id") if self.database.is_current else []
        return unpack(rows, least, self.ledger.verdicts("metaphor"), [name for (name,) in domains], filters)

    def _puns(self, page: Sequence[tuple[int, int, int]], filters: Filters) -> Iterator[CodedPun]:
        found: dict[int, dict[tuple[int, int], tuple[float, str | None, bool]]] = defaultdict(dict)
        with self.database.transaction(writes=False):
            for text, start, end, score, meaning, is_near in self.database.run(
                f"SELECT text, start, end, score, meaning, {self._added('is_possible')} FROM puns"
                " WHERE text IN (SELECT value FROM json_each(?))",
                json.dumps([text for _, text, _ in page]),
            ):
                found[text][start, end] = score, meaning, is_near
        analyses, by_text, is_sought = self.analyses(), self.ledger.verdicts("pun"), "puns" in filters.find
        for document, text, analysis in page:
            threshold = analyses[analysis].pun_threshold if filters.pun_threshold is None else filters.pun_threshold
            own, verdicts, floor = found.get(text, {}), by_text.get(text, {}), analyses[analysis].possible_threshold
            for span in sorted(own.keys() | verdicts.keys()):
                (score, meaning, is_near), verdict = own.get(span, (None, None, False)), verdicts.get(span, UNCHECKED)
                marked = is_sought and is_marked(verdict, None if is_near else score, threshold)
                is_near = is_near or (score is not None and floor is not None and score >= floor)
                possible = is_sought and bool(is_near) and not marked and verdict.label is None
                yield CodedPun(document, *span, score, json.loads(meaning or "null"), marked, verdict, possible)


def _provenance(stored: str) -> Provenance:
    record = json.loads(stored)
    return Provenance(models={role: Model(*model) for role, model in record.pop("models").items()}, **record)


def _entry(row: Sequence[Any]) -> Entry:
    number, name, source, source_id, is_extracted, metadata, given, size, characters, text = row
    cells = {column: value for column, value in (json.loads(metadata) | json.loads(given)).items() if value}
    return Entry(number, name, source, source_id, bool(is_extracted), cells, size // WORD.itemsize, characters, text)


def _tidy(choice: Choice) -> tuple[str | None, str | None, str | None]:
    """Spell a kind, a domain and a note in one way, so that case and spacing are no disagreement."""
    kind, domain, note = (" ".join(storable(one or "").split()) for one in (choice.kind, choice.domain, choice.note))
    if kind and kind.lower() not in KINDS:
        raise ValueError(f"A metaphor's kind is {', '.join(KINDS[:-1])} or {KINDS[-1]}, not {kind[:40]!r}.")
    return kind.lower() or None, domain.upper() or None, note or None
