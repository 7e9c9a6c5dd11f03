"""Shows a document in the terminal, with its findings marked and their meanings below their line."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.style import Style

from tropes.text.document import Document
from tropes.text.findings import Pun, PunMeaning
from tropes_apps.analysis.settings import PARTS_OF_SPEECH
from tropes_apps.figures.checking import counted
from tropes_apps.mistakes import printable
from tropes_apps.writers.context import sides
from tropes_apps.writers.density import Estimator, density
from tropes_apps.writers.marks import Mark, find_signal, marks_of, most_striking

_BREAK = r"\r\n|[\n\r\v\f\x85\u2028\u2029]"
_HEADING, _NOTE = Style(bold=True), Style(dim=True)
_STRIKING, _DOMAINS, _PARAPHRASES, _CONTEXT_WORDS = 5, 5, 3, 5


class _Look(NamedTuple):
    """Brackets, which a pipe keeps, their style, and what the key says of them."""

    before: str
    after: str
    style: Style
    meaning: str = ""


_LOOKS = {
    "metaphor": _Look("[", "]", Style(color="cyan", bold=True)),
    "image": _Look("[[", "]]", Style(color="cyan", bold=True), "an image that a reader would notice"),
    "worn": _Look("[", "]", Style(color="cyan", dim=True), "a worn metaphor"),
    "signal": _Look("<", ">", Style(italic=True), "the signal of a comparison"),
    "pun": _Look("{", "}", Style(color="magenta", bold=True, underline=True)),
    "possible": _Look("{", "?}", Style(color="magenta", dim=True), "a possible pun, not counted"),
}


class _Span(NamedTuple):
    """Some marked text, with the name of its look and the notes for below its line."""

    start: int
    end: int
    look: str
    notes: Sequence[str] = ()


class TerminalView:
    """Writes `[[image]]`, `[worn use]` and `{pun}`, in colour if asked. The marks are there with or without it.

    The summary lists a document's most `striking` metaphors.
    """

    head = foot = ""

    def __init__(
        self, *, find: tuple[str, ...], colour: bool, striking: int | None = None, estimator: Estimator | None = None
    ) -> None:
        self.find, self.colour, self.estimator = find, colour, estimator or Estimator()
        self.striking = _STRIKING if striking is None else striking

    def render(self, document: Document) -> str:
        """Return a document's heading, text and summary. The counts come last: a saved copy is known by them."""
        name = _one_line(document.label)
        heading = [] if document.source.startswith("<") else [self._paint(f"== {name} ==", _HEADING)]
        marks = marks_of(document.metaphors)
        spans = _spans(document, marks)
        parts = [
            [*heading, self._marked_text(document.text, spans).strip("\n")],
            list(self._most_striking(document.text, marks)),
            [*self._key(spans), *_domains(marks), *self._counts(document, marks)],
        ]
        return "".join("\n".join(lines) + "\n\n" for lines in parts if lines)

    def _marked_text(self, text: str, spans: Sequence[_Span]) -> str:
        opening: dict[int, list[_Span]] = defaultdict(list)
        notes: dict[int, list[str]] = defaultdict(list)
        line_end, end = re.compile(rf"{_BREAK}|\Z"), 0
        for span in sorted(spans, key=lambda span: (span.start, -span.end)):
            opening[span.start].append(span)
            if span.notes:
                end = end if end >= span.end else next(line_end.finditer(text, span.end)).start()
                notes[end] += ["\n" + self._paint(f"    {_one_line(line)}", _NOTE) for line in span.notes]
        pieces, done, within = [], 0, list[_Span]()
        for offset in sorted({*opening, *(span.end for span in spans), *notes, len(text)}):
            piece = printable(re.sub(_BREAK, "\n", text[done:offset]))
            pieces.append(self._paint(piece, _LOOKS[within[-1].look].style) if within else piece)
            closed = [_LOOKS[span.look] for span in reversed(within) if span.end == offset]
            opened = [_LOOKS[span.look] for span in opening.get(offset, ())]
            pieces += [*(self._paint(look.after, look.style) for look in closed), *notes.get(offset, ())]
            pieces += [self._paint(look.before, look.style) for look in opened]
            within, done = [span for span in within if span.end > offset] + opening.get(offset, []), offset
        return "".join(pieces)

    def _most_striking(self, text: str, marks: Sequence[Mark]) -> Iterator[str]:
        if not (chosen := most_striking(marks, self.striking)):
            return
        yield self._paint("Most striking, by salience:", _HEADING)
        width = max(len(mark.mapping) for mark in chosen)
        for mark in chosen:
            left, right = _context(text, mark)
            words = self._mark(_one_line(" ".join(text[mark.start : mark.end].split())), mark.strength or "metaphor")
            cells = [f"{mark.metaphor.salience:.2f}", *[_one_line(mark.mapping).ljust(width)] * bool(width)]
            means = [self._paint(_one_line(f"= {said}"), _NOTE) for said in [_paraphrased(mark)] if said]
            yield "  ".join(["", *cells, _one_line(left) + words + _one_line(right), *means])

    def _key(self, spans: Sequence[_Span]) -> list[str]:
        used = {span.look for span in spans}
        shown = [self._mark(look.meaning, name) for name, look in _LOOKS.items() if look.meaning and name in used]
        return [f"Key: {', '.join(shown)}."] if shown else []

    def _counts(self, document: Document, marks: Sequence[Mark]) -> Iterator[str]:
        parts = [counted(document.word_count, "word")]
        if "metaphors" in self.find:
            images = self._mark(counted(sum(mark.strength == "image" for mark in marks), "image"), "image")
            is_graded = any(mark.strength for mark in marks)
            parts.append(self._mark(counted(len(marks), "metaphor"), "metaphor") + f" with {images}" * is_graded)
        if "puns" in self.find:
            parts.append(self._mark(counted(len(document.puns), "pun"), "pun"))
        yield ", ".join(parts) + "."
        if marks:
            rates = density(document)
            by_pos = ", ".join(f"{PARTS_OF_SPEECH[tag]} {value:.1f}" for tag, value in rates.items() if tag != "all")
            line = f"Metaphors per 1,000 words: {rates['all']:.1f}" + (f" ({by_pos})." if by_pos else ".")
            if (estimate := self.estimator(document)) and estimate.error is not None:
                line += f" Estimated from all scores: {estimate.density:.1f} +/- {estimate.error:.1f}."
            yield line

    def _mark(self, text: str, name: str) -> str:
        look = _LOOKS[name]
        return self._paint(look.before + text + look.after, look.style)

    def _paint(self, text: str, style: Style) -> str:
        return style.render(text) if self.colour else text


def _spans(document: Document, marks: Sequence[Mark]) -> list[_Span]:
    """Of two with the same words, the earlier stands outside."""
    text = document.text
    signals = {find_signal(text, mark.metaphor.signal, mark.start) for mark in marks}
    return [
        *(_Span(pun.start, pun.end, "pun", _describe_pun(pun)) for pun in document.puns),
        *(_Span(pun.start, pun.end, "possible") for pun in document.possible_puns),
        *(_Span(*signal, "signal") for signal in signals if signal),
        *(_Span(mark.start, mark.end, mark.strength or "metaphor", _describe_metaphor(text, mark)) for mark in marks),
    ]


def _one_line(text: str) -> str:
    return printable(re.sub(_BREAK, " ", text))


def _context(text: str, mark: Mark) -> tuple[str, str]:
    """Return a few words on each side of a mark, with the spaces next to it."""
    left, right = (side.split() for side in sides(text, mark.start, mark.end))
    before = " ".join(left[-_CONTEXT_WORDS:]) + " " * bool(left and text[mark.start - 1].isspace())
    return before, " " * bool(right and text[mark.end].isspace()) + " ".join(right[:_CONTEXT_WORDS])


def _domains(marks: Sequence[Mark]) -> list[str]:
    counts = Counter(filter(None, (mark.metaphor.source_domain for mark in marks)))
    commonest = ", ".join(f"{name} {count:,}" for name, count in counts.most_common(_DOMAINS))
    title = "Commonest source domains" if len(counts) > _DOMAINS else "Source domains"
    return [_one_line(f"{title}: {commonest}.")] if counts else []


def _paraphrased(mark: Mark) -> str:
    return ", ".join(mark.paraphrases(_PARAPHRASES))


def _describe_pun(pun: Pun) -> list[str]:
    meaning = pun.meaning or PunMeaning()
    if not meaning.senses:
        return [f"pun on {pun.word}: {meaning.reason or 'no meanings were found.'}"]
    lines = [f"pun on {pun.word} ({meaning.kind})"]
    for number, sense in enumerate(meaning.senses, start=1):
        support = ", ".join(f'"{one.word}"' for one in sense.support)
        lines.append(f"  {number}. {sense.lemma}: {sense.gloss}" + f" (supported by {support})" * bool(support))
    return lines


def _describe_metaphor(text: str, mark: Mark) -> list[str]:
    metaphor = mark.metaphor
    if not (metaphor.explanation and metaphor.contrast):
        return []
    distance, literal, metaphorical = metaphor.contrast
    what = metaphor.unit.kind if metaphor.unit else PARTS_OF_SPEECH.get(metaphor.pos or "")
    sorts = ", ".join(filter(None, [what, None if metaphor.kind == "indirect" else metaphor.kind]))
    evidence = [
        mark.mapping,
        None if distance is None else f"{distance:.2f} from its basic meaning",
        f"in the corpus {literal:,} literal, {metaphorical:,} metaphorical",
    ]
    lines = [f"{text[mark.start : mark.end]}{f' ({sorts})' * bool(sorts)}: {'; '.join(filter(None, evidence))}"]
    lines += [f"  means: {_paraphrased(mark)}"] * bool(metaphor.explanation.paraphrases)
    for label, sense in (
        ("here: ", metaphor.explanation.contextual_sense),
        ("basic:", metaphor.explanation.basic_sense),
    ):
        if sense:
            lines.append(f"  {label} {sense.gloss}" + (f' ("{sense.example}")' if sense.example else ""))
    return lines + [f"  note:  {metaphor.explanation.reason}"] * bool(metaphor.explanation.reason)
