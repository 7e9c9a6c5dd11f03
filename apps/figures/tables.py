"""The rows of each table, and how their cells are shown. `docs/figures.md` explains the columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

Style = Literal["text", "count", "rate", "number", "p"]
Cell = str | int | float | None
Row = TypeVar("Row")


class Group(NamedTuple):
    """A group's metaphors per 1,000 words. The interval resamples its `unit`s: documents or sentences."""

    group: str
    documents: int
    words: int
    metaphors: int
    density: float
    low: float | None
    high: float | None
    checked: int
    unit: str
    estimated_density: float
    estimated_density_error: float | None


class Difference(NamedTuple):
    """A group's density less another's, and divided by it."""

    group: str
    other: str
    difference: float
    low: float | None
    high: float | None
    ratio: float | None
    p: float | None
    p_adjusted: float | None


class Frequency(NamedTuple):
    """How often an item is marked, in how many parts, and how unevenly."""

    item: str
    count: int  # type: ignore[assignment]
    density: float
    range: int
    dp: float


class KeyItem(NamedTuple):
    """An item's use in a group against its use in all the others."""

    group: str
    item: str
    count: int  # type: ignore[assignment]
    density: float
    other_count: int
    other_density: float
    range: int
    log_ratio: float
    log_likelihood: float
    design_effect: float
    p: float | None
    p_adjusted: float | None


class Trend(NamedTuple):
    """How much density changes `per` year or unit. The line passes through `density` at the position `centre`."""

    column: str
    documents: int
    per: str
    slope: float
    low: float
    high: float
    p: float
    centre: float
    density: float


class Point(NamedTuple):
    """The documents that share a position in a trend."""

    value: str
    position: float
    documents: int
    words: int
    metaphors: int
    density: float


class Run(NamedTuple):
    """An extended metaphor."""

    document: str
    domain: str
    start: int
    end: int
    metaphors: int
    lemmas: str
    passage: str


class Coder(NamedTuple):
    """How many words someone has checked, and what percentage of all words that is."""

    coder: str
    checked: int
    percent: float


class LazyRows(Sequence[Row]):
    """Rows that are made from arrays as they are read, since a page shows 20 of 20,000. A NaN becomes `None`."""

    def __init__(self, make: Callable[..., Row], columns: Sequence[NDArray[np.generic]]) -> None:
        self._make, self._columns = make, columns

    def __len__(self) -> int:
        return len(self._columns[0])

    def __iter__(self) -> Iterator[Row]:
        return (row for first in range(0, len(self), 1000) for row in self[first : first + 1000])

    @overload
    def __getitem__(self, index: int) -> Row: ...

    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...

    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        parts = (column[index if isinstance(index, slice) else [index]] for column in self._columns)
        rows = list(map(self._make, *([cell if cell == cell else None for cell in part.tolist()] for part in parts)))
        return rows if isinstance(index, slice) else rows[0]


class Column(NamedTuple):
    """A column's name in JSON, its heading, and how to show its cells."""

    key: str
    label: str
    style: Style


_STYLES: Mapping[Style, str] = {
    "count": "documents words metaphors puns checked count other_count range start end label",
    "rate": "density other_density difference low high percent log_likelihood design_effect "
    "estimated_density estimated_density_error",
    "number": "ratio dp log_ratio slope centre position score novelty salience observed kappa",
    "p": "p p_adjusted",
}
_LABELS = {
    "density": "Per 1,000 words",
    "estimated_density": "Estimated",
    "estimated_density_error": "Its error",
    "low": "95% from",
    "high": "95% to",
    "checked": "Words checked",
    "unit": "Resampled",
    "other": "Against",
    "other_count": "Count elsewhere",
    "other_density": "Per 1,000 elsewhere",
    "log_likelihood": "G²",
    "dp": "DP",
    "pos": "POS",
    "p": "p",
    "p_adjusted": "Adjusted p",
    "percent": "% of all words",
}


def columns_of(keys: Sequence[str], labels: Mapping[str, str] = {}, *, fine: Sequence[str] = ()) -> list[Column]:
    """Describe the columns of rows with these fields.

    Args:
        labels: Headings other than the usual, by key.
        fine: The rates that are too small to show with one decimal.
    """
    styles = {key: style for style, own in _STYLES.items() for key in own.split()}
    styles |= dict.fromkeys(fine, "number")
    labels = {**_LABELS, **labels}
    return [Column(key, labels.get(key, key.replace("_", " ").capitalize()), styles.get(key, "text")) for key in keys]


@dataclass(frozen=True)
class Table:
    """Rows under their columns. The `note` says how they were made, or why there are none."""

    name: str
    title: str
    note: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]

    def records(self, limit: int | None = None) -> list[dict[str, Cell]]:
        """Return the first rows, each by its columns' keys."""
        return [{column.key: cell for column, cell in zip(self.columns, row, strict=True)} for row in self.rows[:limit]]

    def to_json(self, limit: int | None = None) -> dict[str, object]:
        """Return the table with its first rows, and the `total` number of rows."""
        head = {"name": self.name, "title": self.title, "note": self.note, "total": len(self.rows)}
        return head | {"columns": [column._asdict() for column in self.columns], "rows": self.records(limit)}


def show(cell: Cell, style: Style) -> str:
    """Write a cell as a paper would."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if style == "p":
        return "<0.001" if cell < 0.001 else f"{cell:.3f}"
    if 1e-4 <= abs(cell) < (0.05 if style == "rate" else 0.01):
        return f"{cell:.2g}"
    return {"count": f"{cell:,}", "rate": f"{cell:,.1f}"}.get(style, f"{cell:.2f}")
