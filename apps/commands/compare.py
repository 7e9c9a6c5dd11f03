"""`tropes compare`."""

import json
import logging
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tropes_apps.analysis.criteria import read_domains, read_kinds
from tropes_apps.analysis.request import Request
from tropes_apps.analysis.settings import Settings, read_pos
from tropes_apps.commands.filter_options import ContentWords, Domain, Kind, MinNovelty, MinSalience, Pos, TargetDomain
from tropes_apps.exports.chart_names import CHARTS
from tropes_apps.mistakes import printable

logger = logging.getLogger(__name__)


def compare(
    study: Annotated[Path, Argument(help="A study: NAME.tropes.", readable=False)],
    by: Annotated[str | None, Option(help="Compare the groups of: folder, document, or a column of metadata.")] = None,
    over: Annotated[
        str | None, Option(help="Follow a trend over a column of dates or numbers, or document for dated file names.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print every row of the tables as JSON.")] = False,
    outputs: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            help="Also save the tables (.xlsx), a chart (.svg, .png) or the methods (.txt). May be repeated.",
            readable=False,
        ),
    ] = None,
    chart: Annotated[str | None, Option(help=f"Which to draw: {', '.join(CHARTS)}.")] = None,
    top: Annotated[int, Option(min=1, help="Print so many rows of the longer tables.")] = 10,
    threshold: Annotated[
        float | None, Option(help="Count metaphors from this score, 0 to 1. By default the study's own.")
    ] = None,
    pun_threshold: Annotated[float | None, Option(help="The same for the puns in a workbook.")] = None,
    pos: Pos = "",
    content_words: ContentWords = False,
    min_novelty: MinNovelty = None,
    min_salience: MinSalience = None,
    kind: Kind = None,
    domain: Domain = None,
    target_domain: TargetDomain = None,
    where: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Keep documents with this metadata. May be repeated.")
    ] = None,
) -> None:
    """Compare a study's groups: density with intervals, key lemmas and domains, and a trend."""
    from tropes_apps.analysis.studies import choose_view
    from tropes_apps.exports.export import check_export, export
    from tropes_apps.figures.study_figures import Figures
    from tropes_apps.figures.terminal import describe
    from tropes_apps.study.store import Study

    endings = {check_export(path, chart) for path in outputs or ()}
    if chart and not endings & {".svg", ".png"}:
        raise ValueError("--chart chooses a picture. Add: -o chart.svg")
    settings = Settings(
        find=("metaphors",) if pun_threshold is None else ("metaphors", "puns"),
        threshold=threshold,
        pun_threshold=pun_threshold,
        pos=read_pos(pos),
        content_words=content_words,
        min_novelty=min_novelty,
        min_salience=min_salience,
        kind=read_kinds(kind),
        domain=read_domains(domain),
        target_domain=read_domains(target_domain),
    )
    request = Request([study], None, None, None, None, False, None, where=where or (), named={"find"})
    with Study(study) as opened:
        _, filters = choose_view(opened, request, settings)
        filters = replace(filters, find=Settings.find)  # A workbook lists the puns too.
        figures = Figures(opened, filters, by=by, over=over)
        for path in outputs or ():
            export(opened, path, filters, by=by, over=over, chart=chart)
            logger.info("%s", printable(f"Wrote {path}"))
        shown = json.dumps(figures.to_json(), allow_nan=False) if as_json else describe(figures, top=top)
    encoding = sys.stdout.encoding or "utf-8"
    print(shown.encode(encoding, "backslashreplace").decode(encoding), flush=True)
