"""Chooses how results are written. A format is a head, a piece for each document, and a foot."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from tropes_apps.analysis.settings import Settings

if TYPE_CHECKING:
    from tropes.text.document import Document


class Format(StrEnum):
    TERMINAL = "terminal"
    JSONL = "jsonl"
    CSV = "csv"
    HTML = "html"


_BY_SUFFIX = {
    ".jsonl": Format.JSONL,
    ".ndjson": Format.JSONL,
    ".json": Format.JSONL,
    ".csv": Format.CSV,
} | dict.fromkeys((".html", ".htm"), Format.HTML)
_NEVER_WRITTEN = (".xls", ".ods", ".docx", ".doc", ".odt", ".rtf", ".epub", ".pdf", ".tsv", ".jpg", ".jpeg")


class Renderer(Protocol):
    """Turns annotated documents into text. Pieces stand alone, so that they can stream and a run can resume."""

    @property
    def head(self) -> str: ...

    @property
    def foot(self) -> str: ...

    def render(self, document: "Document") -> str: ...


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How a run's results are laid out."""

    format: Format
    density: bool = False
    semicolons: bool = False
    colour: bool = False

    def renderer(
        self, settings: Settings, *, identity: str = "", paths: Sequence[Path] = (), density_error: float | None = None
    ) -> Renderer:
        from tropes_apps.writers.density import Estimator
        from tropes_apps.writers.json_lines import JsonLines
        from tropes_apps.writers.report import Report
        from tropes_apps.writers.spreadsheets import Concordance, Densities
        from tropes_apps.writers.terminal import TerminalView
        from tropes_apps.writers.word_sheet import AllWords

        estimator = Estimator(settings, density_error)
        if self.format == Format.TERMINAL:
            return TerminalView(find=settings.find, colour=self.colour, striking=settings.striking, estimator=estimator)
        if self.format == Format.JSONL:
            return JsonLines(find=settings.find, striking=settings.striking, estimator=estimator)
        if self.format == Format.HTML:
            return Report(settings, paths=paths, density_error=density_error)
        if settings.all_words:
            return AllWords(settings, identity=identity, semicolons=self.semicolons)
        if self.density:
            return Densities(find=settings.find, estimator=estimator, semicolons=self.semicolons)
        return Concordance(explain=settings.explain, striking=settings.striking, semicolons=self.semicolons)


def choose_layout(
    settings: Settings, named: Format | None, output: Path | None, *, density: bool, semicolons: bool
) -> Layout:
    """Take the format that is named, or else the one that the output's ending or the options imply."""
    suffix = output.suffix.lower() if output else ""
    if suffix in _NEVER_WRITTEN:
        raise ValueError(
            f"Cannot write a {suffix} file. End the name in .csv or .xlsx for Excel, or in .html for a report."
        )
    for_csv = [
        name
        for name, is_set in (("all-words", settings.all_words), ("density", density), ("semicolons", semicolons))
        if is_set
    ]
    chosen = named or _BY_SUFFIX.get(suffix) or (Format.CSV if for_csv else Format.TERMINAL)
    if for_csv and chosen != Format.CSV:
        raise ValueError(f"--{for_csv[0]} is for a CSV file, not for {chosen}. Try: -o results.csv")
    if density and (settings.all_words or settings.explain or "metaphors" not in settings.find):
        raise ValueError("--density only counts metaphors. Leave out --all-words, --explain and --find puns.")
    if settings.striking is not None and (density or settings.all_words or chosen == Format.HTML):
        raise ValueError("--striking lists metaphors in the terminal, a concordance or JSON lines. Leave it out here.")
    colour = (
        output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    return Layout(format=chosen, density=density, semicolons=semicolons, colour=colour)
