"""Spares the locator most of a text, and gives it a second opinion, by what the metaphor model has seen."""

from bisect import bisect_left
from math import exp

from ..pun_text import report_puns
from ..text.document import Document
from ..text.findings import PunGate
from ..text.function_words import is_content_word

_SHORT_TEXT_WORDS = 60
_SHORT_TEXT_HINT = -1.5
"""A short text is often a joke, and costs little to read again. So a fainter hint will do."""
_JOKE_SHARE = 0.4
"""With cues in this share of its sentences, a document is taken for a collection of jokes."""
_HINT_WEIGHT, _STRONGEST_HINT = 0.75, 6.0
"""How much of a cue's logit is added to the locator's. The two models mostly err on different prose."""


def read_gate(document: Document, *, is_open: bool = False) -> PunGate | None:
    """Return the gate of a document that a metaphor model has annotated, if that model gives hints."""
    if not document.scored_words or document.scored_words[0].pun_hint is None:
        return None
    hints = {one.start: one.pun_hint or 0 for one in document.scored_words if is_content_word(one.word)}
    cues = [start for start, hint in hints.items() if hint > 0]
    gate = PunGate(cues, [hints[start] for start in cues], is_open=True)
    cued = sum(has_cue(gate, sentence[0].start, sentence[-1].end) for sentence in document.sentences)
    is_short_joke = document.word_count <= _SHORT_TEXT_WORDS and any(hint > _SHORT_TEXT_HINT for hint in hints.values())
    return gate._replace(is_open=is_open or is_short_joke or cued >= _JOKE_SHARE * len(document.sentences))


def has_cue(gate: PunGate, start: int, end: int) -> bool:
    """Whether a span of the text has a cue."""
    return bisect_left(gate.cues, start) < bisect_left(gate.cues, end)


def passes(gate: PunGate | None, start: int, end: int) -> bool:
    """Whether the locator is to read a span."""
    return gate is None or gate.is_open or has_cue(gate, start, end)


def second_opinion(gate: PunGate | None, start: int, end: int, score: float) -> float:
    """Return the locator's score for a span, raised as far as the gate agrees."""
    hints = gate.hints[bisect_left(gate.cues, start) : bisect_left(gate.cues, end)] if gate else []
    odds = exp(_HINT_WEIGHT * min(max(hints, default=0), _STRONGEST_HINT))
    return score * odds / (1 + score * (odds - 1))


def doubt_names(document: Document) -> None:
    """Make the puns on names possible ones. The locator reads no capitals, so it takes a rare name for a coinage."""
    names, others = ([pun for pun in document.puns if pun.word.istitle() == side] for side in (True, False))
    report_puns(document, others, possible=document.possible_puns + names)
