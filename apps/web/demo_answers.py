"""What the demo page answers to a text or a file, as HTML in which the user's text stays text."""

import base64
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import jinja2

from tropes.lexicon.hyphens import rejoin
from tropes.text.document import Document
from tropes.text.findings import Pun
from tropes.text.language import foreign_language, language_name
from tropes_apps.analysis.annotator import Annotator
from tropes_apps.analysis.settings import Settings
from tropes_apps.mistakes import explain_mistake
from tropes_apps.readers.documents import read_batches
from tropes_apps.readers.sources import find_sources
from tropes_apps.writers.marks import Mark, find_signal, marks_of, most_striking
from tropes_apps.writers.report import Report

MAX_CHARACTERS = 20_000
MAX_FILE_CHARACTERS = 200_000
MAX_FILE_ROWS = 5_000
_STRIKING = 5
_NEAR = 30
"""A pun's meanings follow its sentence, or so many words of a long one."""


class _Span(NamedTuple):
    text: str
    mark: Mark | None
    pun: Pun | None
    possible_pun: Pun | None
    is_signal: bool


class _Stretch(NamedTuple):
    """Some of the text, and the puns in it whose meanings stand right below."""

    spans: list[_Span]
    puns: list[Pun]


class Answers:
    """Holds the models of some settings. One that cannot be loaded fails here, and not in the page."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        annotator = Annotator(settings)
        self.analyzer, self.density_error = annotator.analyzer, annotator.density_error
        self.analyzer("The police never charged him.", pun_threshold=0.0)
        self.languages = self.analyzer.languages()
        self.language_names = " and ".join(map(language_name, self.languages))
        finders = (self.analyzer.metaphor_pipeline, self.analyzer.pun_pipeline)
        self.shown_thresholds = [math.floor(one.model.config.threshold * 1000 + 1e-9) / 1000 for one in finders]

    def to_text(self, text: str | None, threshold: object, pun_threshold: object) -> str:
        """Mark a text."""
        if not text or not text.strip():
            return render_notices(f"Type or paste some {self.language_names} text, or pick an example.")
        if len(text) > MAX_CHARACTERS:
            return render_notices(
                f"This text has {len(text):,} characters, and the box takes {MAX_CHARACTERS:,}. Give it as a file."
            )
        document = Document(_well_formed(text))
        if refusal := self._refusal(document, "This text"):
            return render_notices(refusal)
        try:
            self._annotate([document], self._settings(threshold, pun_threshold))
        except (OSError, ValueError) as error:
            return render_notices(explain_mistake(error))
        return render_result(document)

    def to_file(
        self, path: Path, column: str, threshold: object, pun_threshold: object, progress: Callable[[float], None]
    ) -> str:
        """Return a link that holds a file's report, which is so never stored, and say what was left out."""
        documents: list[Document] = []
        try:
            settings = self._settings(threshold, pun_threshold)
            read, problems = _read(path, column)
            for document in read:
                if refusal := self._refusal(document, document.label):
                    problems.append(refusal)
                else:
                    documents.append(document)
            self._annotate(documents, settings, progress)
        except (OSError, ValueError) as error:
            documents, problems = [], [explain_mistake(error)]
        notices = [_for_visitors(one, path) for one in problems[:5]]
        notices += [f"{len(problems) - 5:,} more rows were left out."] * (len(problems) > 5)
        if not any(document.word_count for document in documents):
            return render_notices(*notices or [f"{path.name} has no text."])
        report = Report(settings, density_error=self.density_error)
        html = _well_formed(report.head + "".join(map(report.render, documents)) + report.foot)
        link = base64.b64encode(html.encode()).decode()
        return _render(documents, notices=notices, report=link, file=path.name, name=f"{path.stem}-report.html")

    def _settings(self, *thresholds: object) -> Settings:
        chosen: list[float | None] = []
        for value, shown in zip(thresholds, self.shown_thresholds, strict=True):
            if value is not None and not (isinstance(value, int | float) and 0 <= value <= 1):
                raise ValueError("A threshold must be a number from 0 to 1.")
            # A slider shows a rounded threshold. Left alone or emptied, it stands for the model's own.
            chosen.append(None if value == shown else value)
        return replace(self.settings, threshold=chosen[0], pun_threshold=chosen[1])

    def _refusal(self, document: Document, name: str) -> str | None:
        if language := foreign_language(document.text, self.languages):
            return f"{name} seems to be in {language}. The models read {self.language_names}, so it is not marked."
        return None

    def _annotate(
        self, documents: Sequence[Document], settings: Settings, progress: Callable[[float], None] | None = None
    ) -> None:
        self.analyzer.annotate(
            documents, threshold=settings.threshold, pun_threshold=settings.pun_threshold, progress=progress
        )


def render_result(document: Document) -> str:
    """Show an annotated text."""
    marks = marks_of(document.metaphors)
    stretches, striking = list(_stretches(document, marks)), most_striking(marks, _STRIKING)
    spans = [span for stretch in stretches for span in stretch.spans]
    return _render([document], text=document.text, stretches=stretches, spans=spans, striking=striking)


def render_notices(*notices: str) -> str:
    """Show messages that stand in for a result."""
    return _render([], notices=notices)


def page_asset(name: str) -> str:
    """Read `serve.css`, `serve.html` or `serve.js`."""
    return files("tropes_apps.web").joinpath(f"assets/{name}").read_text(encoding="utf-8")


def _read(path: Path, column: str) -> tuple[list[Document], list[str]]:
    documents: list[Document] = []
    problems: list[str] = []
    characters = 0
    for batch in read_batches(find_sources([path]), column=column.strip() or None):
        documents += batch.documents
        problems += batch.problems
        characters += sum(len(document.text) for document in batch.documents)
        if characters > MAX_FILE_CHARACTERS or len(documents) + len(problems) > MAX_FILE_ROWS:
            raise ValueError(
                f"{path.name} is past the page's limit of {MAX_FILE_CHARACTERS:,} characters or {MAX_FILE_ROWS:,} "
                "rows. For a longer one, use `tropes analyze FILE -o report.html`."
            )
    return documents, problems


def _for_visitors(message: str, path: Path) -> str:
    """A reader's message names the server's folder, and an option of the command."""
    return message.replace(str(path).removesuffix(path.name), "").replace("with --column", "in the box “Column”")


def _stretches(document: Document, marks: Sequence[Mark]) -> Iterator[_Stretch]:
    text = document.text
    cuts: dict[int, list[Pun]] = {}
    for pun in document.puns:
        following = document.sentences_within(range(pun.end - 1, len(text)))[0]
        # A pun that stands before the last cut is explained there too.
        cuts.setdefault(next((cut for cut in cuts if cut >= pun.end), following[:_NEAR][-1].end), []).append(pun)
    # The two models need not agree on where a word ends, so the text is cut at the edges of all findings.
    marked = {at: one for one in marks for at in range(one.start, one.end)}
    puns = {at: one for one in document.puns for at in range(one.start, one.end)}
    possible = {at: one for one in document.possible_puns for at in range(one.start, one.end)}
    signals = [span for one in marks if (span := find_signal(text, one.metaphor.signal, one.start))]
    signalling = {at for span in signals for at in range(*span)}
    places = signals + [(one.start, one.end) for one in marks]
    places += [(one.start, one.end) for one in document.puns + document.possible_puns]
    edges = {0, len(text), *cuts, *(edge for place in places for edge in place)}
    spans: list[_Span] = []
    for start, end in pairwise(sorted(edges)):
        piece = text[start:end].lstrip() if start in cuts else text[start:end]
        if piece:
            spans.append(_Span(piece, marked.get(start), puns.get(start), possible.get(start), start in signalling))
        if spans and (end in cuts or end == len(text)):
            yield _Stretch(spans, cuts.get(end, []))
            spans = []


def _render(documents: Sequence[Document], **values: object) -> str:
    counts = {
        "words": sum(document.word_count for document in documents),
        "metaphors": sum(len(marks_of(document.metaphors)) for document in documents),
        "puns": sum(len(document.puns) for document in documents),
    }
    template = jinja2.Template(page_asset("serve.html"), autoescape=True, trim_blocks=True)
    return _well_formed(template.render(values, counts=counts if documents else None, rejoin=rejoin))


def _well_formed(text: str) -> str:
    """Half of a character, as a cut emoji leaves behind, cannot be sent: the page would wait for ever."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)
