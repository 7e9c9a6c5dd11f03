"""Takes a coder's sheet into a study, as a spreadsheet has left it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from tropes.files.judgments import JUDGMENT_COLUMNS, judgments, read_label
from tropes.files.tables import Columns, Row, cell_text, read_whole_table, unguard_formula
from tropes_apps.mistakes import one_line
from tropes_apps.study.labels import over_its_unit
from tropes_apps.study.ledger import Span
from tropes_apps.study.reading import Reading
from tropes_apps.study.records import KINDS, UNCHECKED, Choice, CodedWord, Entry, Verdict
from tropes_apps.study.sheets import DISAGREEMENT
from tropes_apps.study.store import Study

_PLACE = ("word", "start", "source", "id", "left", "right", "position", "sentence_words")
_MODEL_SHOWN = ("score", "novelty", "model_label", "checked", "salience", "model_kind", "model_domain")
_COLUMNS = Columns(
    names={name: (name,) for name in (*_PLACE, *_MODEL_SHOWN, "kind", "type", "source_domain", DISAGREEMENT)}
    | {"domain": ("domain", "source domain"), "note": ("note", "notes", "comment", "comments")}
    | dict(JUDGMENT_COLUMNS),
    required=("word", "label", "start"),
    advice="Import a sheet that `tropes sample`, `tropes agree` or `tropes analyze --all-words` wrote.",
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_NAMED = 3

_Said = tuple[Row, int | None, tuple[Entry, Span]]
"""A row, its label and the place that it is about."""


class Imported(NamedTuple):
    """A sheet's `rows`, those that were `judged`, and the words whose decision it `changed`."""

    rows: int
    judged: int
    changed: int
    is_final: bool


def import_sheet(
    study: Study, path: Path, *, coder: str, final: bool = False, blank_is_literal: bool = False
) -> Imported:
    """Record all of a sheet's decisions, or none. A sheet of disagreements is always `final`.

    Raises:
        ValueError: A row cannot be understood or placed, or it is not clear which rows were looked at.
    """
    coder = study.coder_named(coder)
    rows = list(read_whole_table(path, _COLUMNS))
    columns = {role for row in rows for role in row.cells}
    total = len(rows)
    if is_concordance := {"type", "score"} <= columns and "position" not in columns:
        rows = _labelled_metaphors(rows)
    final = final or DISAGREEMENT in columns
    is_blind = columns.isdisjoint((DISAGREEMENT, *_MODEL_SHOWN))
    if blank_is_literal:
        if not is_blind:
            raise ValueError(f"--blank-is-literal is for a blind sample, and {path} is another kind of sheet.")
        rows = list(map(_filled_in, rows))
    labels = [read_label(row.cells.get("label"), row.place) for row in rows]
    if is_blind and not final and set(labels) == {1, None}:
        raise ValueError(
            f"Every label in {path} is 1, so it is unclear whether the other words are literal or were not read. "
            "Put 0 for each literal word, or add --blank-is-literal if the coder read them all."
        )
    if not (DISAGREEMENT in columns or is_blind or (is_concordance and "checked" not in columns)):
        labels = judgments(rows, path)
    said = [(row, label) for row, label in zip(rows, labels, strict=True) if label is not None or _remarks(row)]
    if not set(labels) - {None}:
        raise ValueError(f"No word in {path} has a label. Put 1 for a metaphor and 0 for a literal word.")
    places = _place(study, [_Clue.of(row) for row, _ in said])
    if lost := [row for (row, _), place in zip(said, places, strict=True) if place is None]:
        named = "; ".join(f"{row.place} ({_text(row, 'word')[:30]!r})" for row in lost[:_NAMED])
        raise ValueError(
            f"Nothing was imported: the study does not have the words of {len(lost):,} of {len(said):,} coded row(s), "
            f"as {named}. If their sentences were edited since, delete those rows. Or is it another study's sheet?"
        )
    with study.changing():
        placed = _on_words(
            study,
            [(*one, place) for one, place in zip(said, places, strict=True) if place],
            is_concordance=is_concordance,
        )
        changed = study.decide(coder, _choices(study, coder, final, placed), final=final, blind=is_blind and not final)
    return Imported(total, sum(label is not None for label in labels), changed, final)


def _text(row: Row, role: str) -> str:
    return unguard_formula(cell_text(row.cells.get(role)).strip())


def _filled_in(row: Row) -> Row:
    if _text(row, "label"):
        return row
    if _text(row, "kind") or _text(row, "domain"):
        raise ValueError(f"{row.place} has a kind or a domain but no label. Put 1 if it is a metaphor.")
    return row._replace(cells=row.cells | {"label": "0"})


def _labelled_metaphors(rows: Sequence[Row]) -> list[Row]:
    """Keep the rows of a concordance that a coder has given a label. The others only repeat what the study says."""
    labelled = [row for row in rows if read_label(row.cells.get("label"), row.place) is not None]
    for row in (row for row in labelled if _text(row, "type").lower() == "pun"):
        raise ValueError(f"{row.place} labels a pun, and a sheet decides only metaphors. Empty that label.")
    return labelled


def _on_words(study: Study, said: Sequence[_Said], *, is_concordance: bool) -> Iterator[_Said]:
    """Take from a concordance's rows what they came with, and give a unit's row to each of its words."""
    if not is_concordance:
        yield from said
        return
    for document, own in groupby(sorted(said, key=lambda one: one[2][0].id), lambda one: one[2][0].id):
        reading = study.read(document)
        by_span = defaultdict(list)
        for word in reading.coded():
            for span in {word.span, (word.start, word.end)}:
                by_span[span].append(word)
        for row, label, (entry, span) in own:
            changed = _changed_cells(row, by_span[span])
            for one in list(over_its_unit(reading.words, Choice(document, *span, bool(label)))) or [
                Choice(document, *span)
            ]:
                yield changed, label, (entry, (one.start, one.end))


def _changed_cells(row: Row, words: Sequence[CodedWord]) -> Row:
    """Drop a kind, a domain or a note that the model or the coders have given already: it is not this coder's."""
    cells = {role: cell for role, cell in row.cells.items() if role not in ("kind", "domain", "source_domain", "note")}
    decisions = tuple(one for word in words for one in word.verdict.decisions)
    shown = [value for word in words for value in (word.model_kind, word.model_domain, word.kind, word.domain)]
    given = [Verdict(decisions=decisions).note, *(word.verdict.domain for word in words)]
    has_domain = "domain" in map(str.lower, row.names)  # Only a study's concordance has it, with the coders' alone.
    for role, known in {
        "kind": shown,
        "source_domain": shown,
        "domain": given if has_domain else shown,
        "note": given,
    }.items():
        if (text := one_line(_text(row, role))) and text.upper() not in (one_line(one or "").upper() for one in known):
            cells[role.removeprefix("source_")] = text
    return row._replace(cells=cells)


def _remarks(row: Row) -> dict[str, str]:
    remarks = {role: text for role in ("kind", "domain", "note") if (text := _text(row, role))}
    if kind := remarks.get("kind"):
        if not (fitting := [one for one in KINDS if one.startswith(kind.lower())]):
            raise ValueError(f"{row.place} has the kind {kind[:40]!r}. Put {' or '.join(KINDS)}, or nothing.")
        remarks["kind"] = fitting[0]
    return remarks


def _choices(study: Study, coder: str, final: bool, said: Iterable[_Said]) -> Iterator[Choice]:
    """Merge each word's rows. What the sheet has no column or no label for stays as the coder had it."""
    merged: dict[tuple[int, Span], tuple[Entry, dict[str, object], set[str]]] = {}
    for row, label, (entry, span) in said:
        _, fields, columns = merged.setdefault((entry.text_id, span), (entry, {}, set()))
        columns.update(row.cells)
        for role, value in (_remarks(row) | ({} if label is None else {"label": bool(label)})).items():
            if fields.setdefault(role, value) != value:
                raise ValueError(f"{row.place} gives {_text(row, 'word')!r} another {role} than an earlier row does.")
    verdicts = study.ledger.verdicts("metaphor")
    for (text, span), (entry, fields, columns) in merged.items():
        for old in verdicts.get(text, {}).get(span, UNCHECKED).decisions:
            if old.is_final == final and (final or old.coder == coder):
                fields = {
                    role: getattr(old, role) for role in {"label", *{"kind", "domain", "note"} - columns}
                } | fields
        yield Choice(entry.id, *span)._replace(**fields)  # type: ignore[arg-type]


def _letters(text: str) -> str:
    """Keep what neither a spreadsheet nor another splitting of the text changes. A sheet spells out control codes."""
    return _NOT_LETTERS.sub("", one_line(text))


class _Clue(NamedTuple):
    """What a row tells of its word's place, in letters. A spreadsheet may have made any cell a number or a date."""

    source: tuple[str, ...]
    id: str
    start: int
    word: str
    left: str
    right: str
    sentence: str
    within: int

    @classmethod
    def of(cls, row: Row) -> "_Clue":
        start = re.sub(r"[.,]0{1,2}$|[\s.,']", "", _text(row, "start"))  # 1,204 or 1204.0
        if not start.isdecimal() or len(start) > 12:
            raise ValueError(f"{row.place} has the start {_text(row, 'start')[:20]!r}. Keep that column as it was.")
        word, sentence, within = _text(row, "word"), "", 0
        with suppress(ValueError, IndexError):
            units, index = _text(row, "sentence_words").split(), int(float(_text(row, "position"))) - 1
            word, sentence, within = units[index], _letters("".join(units)), len(_letters("".join(units[:index])))
        left, right = (_letters(_text(row, side)) for side in ("left", "right"))
        return cls(
            _parts(_text(row, "source")), _text(row, "id"), int(start), _letters(word), left, right, sentence, within
        )


def _parts(source: str) -> tuple[str, ...]:
    return tuple(re.split(r"[/\\]", source.strip("<>")))


class _Finder:
    """Checks clues against one document."""

    def __init__(self, reading: Reading) -> None:
        self.text = reading.text
        self.ends = dict(zip(reading.words.start.tolist(), reading.words.end.tolist(), strict=True))
        units = reading.words.unit_kind > 0
        self._unit_ends: dict[int, int] = dict(
            zip(reading.words.unit_start[units].tolist(), reading.words.unit_end[units].tolist(), strict=True)
        )
        self._searched: dict[str, int] = {}

    def spans(self, start: int) -> dict[str, Span]:
        """Return the word at an offset, and then any unit that starts with it, by their letters."""
        ends = dict.fromkeys([self.ends[start], self._unit_ends.get(start) or self.ends[start]])
        return {_letters(self.text[start:end]): (start, end) for end in ends}

    def span(self, clue: _Clue, start: int) -> Span:
        return self.spans(start).get(clue.word, (start, self.ends[start]))

    @cached_property
    def _letters(self) -> tuple[str, dict[int, int], dict[int, int]]:
        """The text's letters, where each word begins among them, and the reverse."""
        pieces = [_letters(self.text[start:end]) for start, end in pairwise([0, *self.ends, len(self.text)])]
        offsets = dict(zip(self.ends, accumulate(map(len, pieces)), strict=False))
        return "".join(pieces), offsets, {offset: start for start, offset in offsets.items()}

    def evidence(self, clue: _Clue) -> int:
        """Count what confirms the clue's offset: its sentence, and its neighbours."""
        if clue.start not in self.ends:
            return 0
        letters, offsets, _ = self._letters
        at, word = offsets[clue.start], _letters(self.text[slice(*self.span(clue, clue.start))])
        in_sentence = bool(clue.sentence) and at >= clue.within and letters.startswith(clue.sentence, at - clue.within)
        among = letters.endswith(clue.left, 0, at) and letters.startswith(clue.right, at + len(word))
        return (in_sentence and word.startswith(clue.word)) + (
            among and bool(clue.left or clue.right or word == clue.word)
        )

    def search(self, clue: _Clue) -> int | None:
        """Find the start of a word that an edit has shifted: by its sentence, or its neighbours, if they come once."""
        letters, _, starts = self._letters
        for passage, within in ((clue.sentence, clue.within), (clue.left + clue.word + clue.right, len(clue.left))):
            if passage not in self._searched:
                at = letters.find(passage)
                self._searched[passage] = at if letters.find(passage, at + 1) < 0 else -1
            start = starts.get(self._searched[passage] + within) if self._searched[passage] >= 0 else None
            if start is not None and clue.word in self.spans(start):
                return start
        return None


def _place(study: Study, clues: Sequence[_Clue]) -> list[tuple[Entry, Span] | None]:
    """Find each clue's word in the document that it names, or else at its offset in a document of any name."""
    entries = list(study.documents())
    found: list[dict[tuple[int, Span], tuple[int, Entry]]] = [{} for _ in clues]
    for entry, numbers in _named(entries, clues):
        finder = _Finder(study.read(entry.id))
        for number in numbers:
            weight = finder.evidence(clues[number])
            if (start := clues[number].start if weight else finder.search(clues[number])) is not None:
                found[number][entry.text_id, finder.span(clues[number], start)] = weight, entry
    unnamed = defaultdict(list)
    for number, clue in enumerate(clues):
        if not found[number]:
            unnamed[clue.start, clue.word].append(number)
    starts = {start for start, _ in unnamed}
    for entry in entries if unnamed else ():
        finder = _Finder(study.read(entry.id))
        for letters, span in (one for start in starts & finder.ends.keys() for one in finder.spans(start).items()):
            for number in unnamed.get((span[0], letters), ()):
                if finder.evidence(clues[number]) == 2:
                    found[number][entry.text_id, span] = 2, entry
    return list(map(_best, found))


def _named(entries: Sequence[Entry], clues: Sequence[_Clue]) -> Iterator[tuple[Entry, list[int]]]:
    """Give each document the clues that name it. A sheet that was made from files has more of their path."""
    endings = defaultdict(list)
    for index, entry in enumerate(entries):
        parts = _parts(entry.source)
        for first in range(len(parts) + 1):
            endings[parts[first:], entry.source_id].append(index)
    numbers = defaultdict(list)
    for number, clue in enumerate(clues):
        keys = ((clue.source[first:], clue.id) for first in range(len(clue.source) + (not any(clue.source))))
        for index in next((endings[key] for key in keys if key in endings), ()):
            numbers[index].append(number)
    return ((entries[index], own) for index, own in numbers.items())


def _best(found: dict[tuple[int, Span], tuple[int, Entry]]) -> tuple[Entry, Span] | None:
    most = max((weight for weight, _ in found.values()), default=0)
    best = [(entry, span) for (_, span), (weight, entry) in found.items() if weight == most]
    return best[0] if len(best) == 1 else None
