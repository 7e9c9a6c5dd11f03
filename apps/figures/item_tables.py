"""The tables of lemmas, parts of speech, domains, mappings and kinds: how frequent each is, and where it is key."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tropes_apps.figures.contrasts import LEAST_COUNT
from tropes_apps.figures.tables import Column, Frequency, KeyItem, Table, columns_of
from tropes_apps.figures.tally import NAMED, STRETCHES, Item

if TYPE_CHECKING:
    from tropes_apps.figures.study_figures import Figures

FREQUENCIES: dict[str, Item] = {
    "lemmas": "lemma",
    "parts_of_speech": "pos",
    "domains": "domain",
    "mappings": "mapping",
    "kinds": "kind",
}
KEYNESS: dict[str, Item] = {f"key_{name}": item for name, item in FREQUENCIES.items() if item != "pos"}
CORRECTION = "Adjusted p is corrected for the number of tests (Benjamini-Hochberg)."

_LEMMAS = 10


def frequency_table(figures: "Figures", name: str) -> Table:
    """Make one of `FREQUENCIES`. A domain or a mapping comes with its commonest lemmas."""
    item, title = FREQUENCIES[name], name.replace("_", " ").capitalize()
    rows = figures.frequencies(item)
    parts = f"{STRETCHES} equal stretches of the document" if len(figures.entries) == 1 else "documents"
    note = f"Range and DP are over the {parts}: DP is 0 for an even spread, and near 1 for a use in one place."
    note = _with_origin(figures, item, note) if item in NAMED else note if rows else "No word is marked."
    if item not in ("domain", "mapping"):
        return Table(name, title, note, _columns(figures, Frequency._fields, item), rows)
    lemmas = figures.tally.lemmas(item)
    columns = _columns(figures, (*Frequency._fields, "lemmas"), item)
    return Table(name, title, note, columns, [(*row, _commonest(lemmas[row.item])) for row in rows])


def keyness_table(figures: "Figures", name: str) -> Table:
    """Make one of `KEYNESS`."""
    rows = figures.key_items(item := KEYNESS[name])
    note = (
        f"Each group against the rest, for {item}s marked {LEAST_COUNT} times or more. A log ratio of 1 is twice "
        "the rate, and -1 half. The test divides G² by the design effect, which grows as uses cluster in "
        f"documents. {CORRECTION}{figures.alone}"
        if rows
        else f"Keyness needs two groups, and a {item} that is marked {LEAST_COUNT} times or more."
    )
    if rows and figures.tally.is_coded(item):
        note += " There is no test where all that was coded on one side lies in one document."
    note = _with_origin(figures, item, note) if item in NAMED else note
    return Table(name, f"Key {item}s", note, _columns(figures, KeyItem._fields, item), rows)


def _with_origin(figures: "Figures", item: Item, note: str) -> str:
    """Say how many marks have an item, and who gave it."""
    tally = figures.tally
    share = f"{(given := tally.marks_with(item)):,} of the {figures.checking.marks:,} marks"
    if not tally.is_coded(item):
        if item == "mapping":
            return f"{share} have both a target and a source domain, read as TARGET as SOURCE. {note}"
        what = "source domain" if item == "domain" else item
        return f"{share} have a {what}: the coders' where they gave one, and else the model's. {note}"
    if item == "mapping" and not given:
        return "No metaphor has a mapping. It needs a target domain, and the study's model gave none."
    if not given:
        return f"No metaphor has a {item} yet. The study's model gave none, so {item}s come only from coders."
    if item in tally.from_model:
        return f"The documents had different models, so only the {share} that have a {item} count here. {note}"
    return f"Coders gave a {item} to {share}; only those count here. {note}"


def _commonest(lemmas: Sequence[tuple[str, int]]) -> str:
    rest = [f"and {len(lemmas) - _LEMMAS:,} more"] * (len(lemmas) > _LEMMAS)
    return ", ".join([*(f"{lemma} ({count})" for lemma, count in lemmas[:_LEMMAS]), *rest])


def _columns(figures: "Figures", keys: Sequence[str], item: Item) -> list[Column]:
    name = {"item": "Part of speech" if item == "pos" else item.capitalize()}
    if figures.tally.is_coded(item):
        return columns_of(keys, name | {"density": "Per 1,000 coded"})
    return columns_of(keys, name, fine=("density", "other_density"))
