"""All the figures of a study under some filters. Each is worked out when it is first asked for."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from tropes_apps.figures import contrasts
from tropes_apps.figures.checking import Checking, counted, describe_filters, listed
from tropes_apps.figures.contrasts import PER, Groups
from tropes_apps.figures.estimate import describe_estimate, estimate
from tropes_apps.figures.images import LEAST_LEMMAS, NOTICEABLE, RULE, extended_metaphors
from tropes_apps.figures.item_tables import CORRECTION, FREQUENCIES, KEYNESS, frequency_table, keyness_table
from tropes_apps.figures.ordering import NO_VALUE, Order, leading_date, natural, read_order
from tropes_apps.figures.tables import (
    Coder,
    Difference,
    Frequency,
    Group,
    KeyItem,
    Point,
    Run,
    Table,
    Trend,
    columns_of,
)
from tropes_apps.figures.tally import Item, Tally
from tropes_apps.study.catalog import name_key
from tropes_apps.study.records import EVERYTHING, Entry, Filters, Words
from tropes_apps.study.store import Study

MOST_GROUPS = 200
DOCUMENT = "document"
"""What `by` or `over` may name besides a column: the documents themselves."""

_OTHERS = ("groups", "differences", "trend", "trend_points", "extended_metaphors", "documents", "checking")


class Figures:
    """A study's tables.

    Args:
        by: The column whose values are the groups to compare. A column of dates gives a trend too.
        over: The column to follow a trend over.

    Attributes:
        words: May be set to `study.words(filters)` by a caller that has read them already.

    Raises:
        ValueError: There is no such column, `by` has too many values, or `over` has no order.
    """

    def __init__(
        self, study: Study, filters: Filters = EVERYTHING, *, by: str | None = None, over: str | None = None
    ) -> None:
        self.study, self.filters = study, filters
        self.entries = list(study.documents(filters))
        self.words: Iterable[Words] = study.words(replace(filters, documents=frozenset(one.id for one in self.entries)))
        self.by, self.over = self._column(by), self._column(over)
        self._members = self._gather(self.by)
        if len(self._members) > MOST_GROUPS:
            raise ValueError(
                f"{self.by!r} has {len(self._members):,} values, and up to {MOST_GROUPS} groups can be compared. "
                "For dates or numbers, follow a trend with --over."
            )
        self._values = self._gather(self.over, is_ordered=True) if self.over else {}
        self.order = read_order(self.over, self._values) if self.over else Order({}, are_dates=False)
        if self.by and not self.over and len(self._members) > 2:
            with suppress(ValueError):  # No trend was asked for.
                if (order := read_order(self.by, self._members)).are_dates:
                    self.over, self._values, self.order = self.by, self._members, order

    @cached_property
    def tally(self) -> Tally:
        alone = {own[0] for own in self._members.values() if len(own) == 1}
        return Tally(self.study, self.words if "metaphors" in self.filters.find else (), self.entries, split=alone)

    @property
    def checking(self) -> Checking:
        return self.tally.checking

    @property
    def basis(self) -> str:
        """Which marks are counted, and how many were checked."""
        return f"{describe_filters(self.filters, self.study.provenance.threshold)} {self.checking.sentence}"

    @property
    def axis(self) -> str:
        """What the trend runs over, in words."""
        return "date" if self.over == DOCUMENT and self.order.are_dates else self.over or ""

    @cached_property
    def members(self) -> Groups:
        """Each group's documents, as indices into `entries`."""
        return self._with_words(self._members)

    @cached_property
    def groups(self) -> list[Group]:
        return contrasts.densities(self.tally, self.members, self.study.provenance.density_error)

    @cached_property
    def differences(self) -> list[Difference]:
        return contrasts.differences(self.tally, self.members)

    @cached_property
    def trend(self) -> list[Trend]:
        return contrasts.trend(self.tally, self.over or "", self._with_words(self._values), self.order)

    @cached_property
    def points(self) -> list[Point]:
        return contrasts.points(self.tally, self._with_words(self._values), self.order)

    @cached_property
    def extended(self) -> list[Run]:
        """The extended metaphors, those of the most lemmas first."""
        runs = []
        for index in np.flatnonzero(self.tally.noticeable >= LEAST_LEMMAS):
            reading = self.study.read(self.entries[index].id, self.filters)
            marks = reading.coded(reading.words.counted & (reading.words.salience >= NOTICEABLE))
            for one in extended_metaphors(marks):
                place, passage = (one.start, one.end), " ".join(reading.text[one.start : one.end].split())
                row = Run(reading.entry.name, one.domain, *place, len(one.marks), ", ".join(one.lemmas), passage)
                runs.append((len(one.lemmas), row))
        return [row for _, row in sorted(runs, key=lambda run: -run[0])]

    def frequencies(self, item: Item) -> Sequence[Frequency]:
        return contrasts.frequencies(self.tally, item)

    def key_items(self, item: Item) -> Sequence[KeyItem]:
        return contrasts.key_items(self.tally, self.members, item)

    @property
    def names(self) -> list[str]:
        """The tables that apply, in the order in which to read them."""
        if not self.checking.words:
            return ["documents"]
        compared = ["differences", *KEYNESS] if self.by else []
        followed = ["trend", "trend_points"] if self.over else []
        return [
            "groups",
            *compared[:1],
            *followed,
            *compared[1:],
            *FREQUENCIES,
            "extended_metaphors",
            "documents",
            "checking",
        ]

    def tables(self) -> list[Table]:
        return [self.table(name) for name in self.names]

    def table(self, name: str) -> Table:
        """Return one table. Its note does not repeat `basis`, which holds for all."""
        if name in FREQUENCIES:
            return frequency_table(self, name)
        if name in KEYNESS:
            return keyness_table(self, name)
        if name not in _OTHERS:
            raise ValueError(f"There is no table {name!r}. Choose from: {', '.join(self.names)}.")
        return getattr(self, f"_{name}_table")()

    def to_json(self) -> dict[str, object]:
        """Return what `tropes compare --json` prints."""
        tables = {table.name: table for table in self.tables() if table.name != "documents"}
        groups = {row.group: row._asdict() | {"interval": [row.low, row.high]} for row in self.groups}
        return {name: table.records() for name, table in tables.items()} | {
            "by": self.by,
            "groups": groups,
            "trend": self.trend[0]._asdict() if self.trend else None,
            "checking": self.checking._asdict(),
            "notes": {"basis": self.basis} | {name: table.note for name, table in tables.items()},
        }

    def _groups_table(self) -> Table:
        note = f"Intervals come from leaving out one document at a time.{self.alone}"
        note += f"{self._left_out(self.by, self.members)} {describe_estimate(self.filters, self.study.provenance)}"
        title = f"Density by {self.by}" if self.by else "Density"
        return Table("groups", title, note, columns_of(Group._fields), self.groups)

    def _differences_table(self) -> Table:
        note = f"The first group's density less the other's, with a t test on the same resampling. {CORRECTION}"
        if any(row.p is None for row in self.differences):
            note += " A group of one sentence cannot be tested."
        note = note + self.alone if self.differences else "There is only one group, so nothing is compared."
        return Table("differences", "Differences in density", note, columns_of(Difference._fields), self.differences)

    def _trend_table(self) -> Table:
        note = (
            "The slope is the change in metaphors per 1,000 words, by a line through the documents, weighted by their "
            "words. Its interval and test come from leaving out one document at a time."
            if self.trend
            else "A trend needs three different values, or two with several documents each."
        )
        columns = columns_of(
            Trend._fields, {"density": "Density there", "centre": "Mean position"}, fine=("low", "high")
        )
        note += self._left_out(self.over, self._with_words(self._values))
        return Table("trend", f"Trend over {self.axis}", note, columns, self.trend)

    def _trend_points_table(self) -> Table:
        note = "Positions are in years." if self.order.are_dates else ""
        return Table("trend_points", f"Density over {self.axis}", note, columns_of(Point._fields), self.points)

    def _documents_table(self) -> Table:
        tally, has_puns = self.tally, "puns" in self.study.provenance.within(self.filters).find
        puns = Counter(pun.document for pun in self.study.puns(self.filters) if pun.marked)
        names = list(dict.fromkeys(name for entry in self.entries for name in entry.metadata))
        keys = ["document", "words", "metaphors", "density", "checked", *["puns"] * has_puns]
        keys += [*(f"metadata.{name}" for name in names), "estimated_density", "estimated_density_error"]
        columns, error = columns_of(keys, {f"metadata.{n}": n for n in names}), self.study.provenance.density_error
        rows = []
        for entry, words, marks, checked, sums in zip(
            self.entries, tally.words, tally.metaphors, tally.checked, tally.sums, strict=False
        ):
            counts = (int(marks), PER * float(marks) / float(words), int(checked)) if words else (None, None, None)
            others = (*[puns[entry.id]] * has_puns, *map(entry.metadata.get, names))
            rows.append((entry.name, entry.word_count, *counts, *others, *(estimate(sums, error) or (None, None))))
        return Table("documents", "Documents", "", columns, rows)

    def _checking_table(self) -> Table:
        checking = self.checking
        rows = [Coder(coder, count, 100 * count / checking.words) for coder, count in checking.by_coder.items()]
        return Table("checking", "What was checked", checking.sentence, columns_of(Coder._fields), rows)

    def _extended_metaphors_table(self) -> Table:
        note = (
            RULE if "domain" in self.tally.from_model else "They need source domains, and the study's model gave none."
        )
        return Table("extended_metaphors", "Extended metaphors", note, columns_of(Run._fields), self.extended)

    @property
    def alone(self) -> str:
        """What a note says of the groups that have one document, if there are any."""
        names = [name for name, own in self.members.items() if len(own) == 1]
        which = listed(names) if len(names) < 4 else counted(len(names), "group")
        said = f" Sentences are left out instead where there is one document ({which}): such a figure holds for that"
        return f"{said} document alone." if names else ""

    def _left_out(self, column: str | None, groups: Groups) -> str:
        number = len(self.entries) - sum(map(len, groups.values()))
        lack = f"no {column} or no analysed words" if column else "no analysed words"
        return f" Left out: {counted(number, 'document')} with {lack}." if number else ""

    def _column(self, asked: str | None) -> str | None:
        if asked is None:
            return None
        known = list(dict.fromkeys([*(name for entry in self.entries for name in entry.metadata), DOCUMENT]))
        if found := [name for name in known if name == asked] or [
            name for name in known if name_key(name) == name_key(asked)
        ]:
            return found[0]
        advice = "Put the documents in a folder for each group, or choose" if name_key(asked) == "folder" else "Choose"
        raise ValueError(f"No document has a value for {asked!r}. {advice} from: {', '.join(known[-30:])}.")

    def _gather(self, column: str | None, *, is_ordered: bool = False) -> dict[str, list[int]]:
        """Return the documents with each value. Case and spacing do not make another value."""
        is_name = column == DOCUMENT and not any(DOCUMENT in entry.metadata for entry in self.entries)

        def value(entry: Entry) -> str:
            if is_name:
                return leading_date(entry.source_id) if is_ordered else entry.name
            cell = " ".join(entry.metadata.get(column, "").split()) if column else "all"
            if is_ordered:
                return "" if name_key(cell) in NO_VALUE else unicodedata.normalize("NFKC", cell)
            return cell

        spellings: dict[str, str] = {}
        members: dict[str, list[int]] = {}
        for index, entry in enumerate(self.entries):
            if entry.word_count and (name := value(entry)):
                members.setdefault(name if is_name else spellings.setdefault(name_key(name), name), []).append(index)
        return {name: members[name] for name in sorted(members, key=natural)}

    def _with_words(self, members: dict[str, list[int]]) -> Groups:
        rows = {name: np.array(own)[self.tally.words[own] > 0] for name, own in members.items()}
        return {name: own for name, own in rows.items() if len(own)}
