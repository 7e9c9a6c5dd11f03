"""A study's statistics and exports, and the sheets of its coders. Each imports what it needs when first asked."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tropes_apps.study.store import Study
from tropes_apps.web.page_data import Data
from tropes_apps.workbench import selection
from tropes_apps.workbench.messages import Comparison, Export, Sample
from tropes_apps.writers.formats import Format, Layout
from tropes_apps.writers.report import settings_of

if TYPE_CHECKING:
    from tropes_apps.figures.study_figures import Figures
    from tropes_apps.figures.tables import Cell, Table

_TABLE_ROWS = 20
_ROWS_OF_A_GROUP = 8
_COMPARED = (
    *("groups", "differences", "trend", "key_domains", "key_mappings", "key_kinds", "key_lemmas"),
    *("domains", "mappings", "kinds", "lemmas"),
)


class Offer(NamedTuple):
    """Something to download, with the endings that it can have. A chart `needs` groups or a trend."""

    title: str
    line: str
    endings: tuple[str, ...]
    needs: str = ""


_PICTURES = (".svg", ".png")
OFFERS = {
    "tables": Offer("Workbook", "Every table on a sheet of its own, with the concordance.", (".xlsx",)),
    "report": Offer("Report", "These pages as one file to read and send on, with the texts and notes.", (".html",)),
    "methods": Offer("Methods", "The paragraph below, with its references.", (".txt",)),
    "concordance": Offer("Concordance", "A row for each metaphor and pun.", (".csv",)),
    "density": Offer("Densities", "A row for each document.", (".csv",)),
    "words": Offer("All words", "A row for each word, with its label.", (".csv",)),
    "findings": Offer("For programs", "JSON lines, CoNLL-U, or TEI XML.", (".jsonl", ".conllu", ".xml")),
    "groups": Offer("Chart of groups", "Their densities, with intervals.", _PICTURES, "by"),
    "keyness": Offer("Chart of keyness", "The lemmas that set each group apart.", _PICTURES, "by"),
    "trend": Offer("Chart of the trend", "Density over time.", _PICTURES, "over"),
    "lemmas": Offer("Chart of lemmas", "Those that are marked most.", _PICTURES),
    "domains": Offer("Chart of domains", "The source domains that are drawn on most.", _PICTURES),
    "mappings": Offer("Chart of mappings", "What is most often spoken of as what.", _PICTURES),
    "kinds": Offer("Chart of kinds", "Indirect and direct metaphors, and personifications.", _PICTURES),
    "key-domains": Offer("Chart of key domains", "The domains that set each group apart.", _PICTURES, "by"),
    "key-mappings": Offer("Chart of key mappings", "The mappings that do.", _PICTURES, "by"),
}


def compare(study: Study, query: Comparison) -> Data:
    figures = _figures(study, query)
    names = [name for name in _COMPARED if name in figures.names]
    return {
        "checking": figures.basis,
        "tables": [_excerpt(figures.table(name)) for name in names],
        "points": [point._asdict() for point in figures.points] if figures.over else None,
    }


def agreement(study: Study) -> Data:
    from tropes_apps.study import agreement

    found = agreement.agreement(study)
    kappas: list[tuple[tuple[str, ...], agreement.Kappa]]
    kappas = [*found.pairs.items(), *(((coder, "the model"), one) for coder, one in found.with_model.items())]
    others = {"kinds": found.kinds, "domains": found.domains}
    kappas += [((f"the coders' {name}",), one) for name, one in others.items() if one]
    return {
        "checking": _figures(study, Comparison()).checking.sentence,
        "between": found.between and asdict(found.between),
        "rows": [{"names": names, **asdict(one)} for names, one in kappas],
        "disputed": found.disputed,
        "coders": study.coders(),
    }


def methods(study: Study, query: Comparison) -> Data:
    """Return the methods paragraph as `text`, and the `exports` that there are to be had."""
    from tropes_apps.exports.methods import methods_text

    offers = {name: one for name, one in OFFERS.items() if not one.needs or getattr(query, one.needs)}
    exports = [
        {"name": name, "title": one.title, "line": one.line, "endings": one.endings} for name, one in offers.items()
    ]
    return {"exports": exports, "text": methods_text(_figures(study, query)).removeprefix("Methods\n\n")}


def write_export(study: Study, query: Export, folder: Path) -> Path:
    from tropes_apps.exports.export import export

    if query.name not in OFFERS or query.ending not in OFFERS[query.name].endings:
        raise ValueError(f"There is no export {query.name}{query.ending}.")
    path = folder / f"{query.name}{query.ending}"
    if query.ending in (".csv", ".jsonl"):
        _write_rows(study, query, path)
    else:
        chart = query.name if query.ending in _PICTURES else None
        export(study, path, query.filters(), by=query.by, over=query.over, chart=chart)
    return path


def _write_rows(study: Study, query: Export, path: Path) -> None:
    from tropes_apps.writers.from_study import write_documents

    filters, provenance, all_words = query.filters(), study.provenance, query.name == "words"
    settings = replace(
        settings_of(study, filters), all_words=all_words, explain=provenance.explained is not None and not all_words
    )
    layout = Layout(format=Format(query.ending[1:]), density=query.name == "density")
    write_documents(study, path, filters, layout=layout, settings=settings)


def write_sample(study: Study, query: Sample, folder: Path) -> Path:
    from tropes_apps.study import sheets

    sheets.write_sample(study, folder / "sample.xlsx", sentences=query.sentences, seed=query.seed)
    return folder / "sample.xlsx"


def _excerpt(table: "Table") -> Data:
    """Return a table's first rows: of keyness those of each group, and of the groups all."""
    if not table.name.startswith("key_"):
        return table.to_json(limit=None if table.name == "groups" else _TABLE_ROWS)
    rows: list[Sequence[Cell]] = []
    first = 0
    while first < len(table.rows):  # Rows are made as they are read, so each group's end is searched for.
        end = _end_of_group(table, first)
        rows += table.rows[first : min(first + _ROWS_OF_A_GROUP, end)]
        first = end
    return replace(table, rows=rows).to_json() | {"total": len(table.rows)}


def _end_of_group(table: "Table", first: int) -> int:
    return bisect_left(table.rows, True, lo=first, key=lambda row: row[0] != table.rows[first][0])


def _figures(study: Study, query: Comparison) -> "Figures":
    from tropes_apps.figures.study_figures import Figures

    before = selection.version(study)
    figures = Figures(study, query.filters(), by=query.by, over=query.over)
    batches = selection.read(study, query.filters())
    if selection.version(study) == before:  # Or else they may be the words of other documents.
        figures.words = [batch.words for batch in batches]
    return figures
