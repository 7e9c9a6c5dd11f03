"""Writes any export of a study, as the ending of the file's name says."""

from pathlib import Path

from tropes_apps.exports.chart_names import CHARTS
from tropes_apps.study.records import EVERYTHING, Filters
from tropes_apps.study.store import Study
from tropes_apps.writers.whole_file import write_whole

EXPORTS = {
    ".xlsx": "A workbook for Excel, with a sheet for each table and a concordance",
    ".html": "A report to read in a browser, with the texts inside",
    ".svg": "A chart that can be scaled and edited",
    ".png": "A chart as a picture, at 300 dots an inch",
    ".txt": "A methods paragraph, with references",
    ".md": "The same methods paragraph",
    ".conllu": "CoNLL-U: a line for each word, with its labels",
    ".conll": "The same CoNLL-U",
    ".xml": "TEI XML, marked as the VU Amsterdam Metaphor Corpus is",
}


def check_export(path: Path, chart: str | None = None) -> str:
    """Return the ending of an export, or raise `ValueError` if there is no such export or chart."""
    if path.suffix.lower() not in EXPORTS:
        raise ValueError(f"Cannot export to {path.name}. End the name in one of: {' '.join(EXPORTS)}")
    if chart not in (None, *CHARTS):
        raise ValueError(f"There is no chart {chart!r}. Choose from: {', '.join(CHARTS)}.")
    return path.suffix.lower()


def export(
    study: Study,
    path: Path,
    filters: Filters = EVERYTHING,
    *,
    by: str | None = None,
    over: str | None = None,
    chart: str | None = None,
) -> None:
    """Write one file. It holds no path, and memory holds only counts and one document's text at a time.

    Args:
        by: The column whose groups a workbook, a chart or the methods compare.
        over: The column that they follow a trend over.
        chart: One of `CHARTS`. By default the trend, else the groups, else the lemmas.
    """
    ending = check_export(path, chart)
    if path.exists() and path.samefile(study.path):
        raise ValueError(f"{path.name} is the study itself. Give the export another name.")
    if next(study.documents(filters), None) is None:
        raise ValueError("There is no document to export. Add some to the study, or loosen the filters.")
    # Each format imports only what it needs: matplotlib alone takes longer than most exports.
    if ending == ".html":
        from tropes_apps.writers.report import write_study_report

        write_study_report(study, path, filters)
    elif ending in (".conllu", ".conll", ".xml"):
        from tropes_apps.exports import conllu, tei

        with write_whole(path, encoding="utf-8") as file:
            file.writelines((tei if ending == ".xml" else conllu).pieces(study, filters))
    else:
        from tropes_apps.exports.methods import methods_text
        from tropes_apps.figures.study_figures import Figures

        figures = Figures(study, filters, by=by, over=over)
        with write_whole(path) as file:
            if ending == ".xlsx":
                from tropes_apps.exports.workbook import write_workbook

                write_workbook(figures, file)
            elif ending in (".svg", ".png"):
                from tropes_apps.exports.charts import write_chart

                write_chart(figures, file, chart=chart, kind=ending[1:])
            else:
                file.write(methods_text(figures).encode())
