"""Spares the locator most of a text, by what the metaphor model has seen of it."""

from bisect import bisect_left
from collections.abc import Sequence

from ..pun_text import Unit
from ..text.document import Document
from ..text.function_words import is_content_word

_SHORT_TEXT_WORDS = 60
_SHORT_TEXT_HINT = -1.5
"""A short text is often a joke, and costs little to read again. So a fainter hint will do."""
_JOKE_SHARE = 0.4
"""With cues in this share of its sentences, a document is taken for a collection of jokes."""


def pun_cues(document: Document) -> list[int] | None:
    """Return where the words start that may be puns, or `None` if all of an annotated document should be read."""
    if any(one.pun_hint is None for one in document.scored_words):
        return None
    cues = hinted_words(document, least=_SHORT_TEXT_HINT if document.word_count <= _SHORT_TEXT_WORDS else 0)
    cued = sum(_has_cue(cues, sentence[0].start, sentence[-1].end) for sentence in document.sentences)
    return None if cues and cued >= _JOKE_SHARE * len(document.sentences) else cues


def hinted_words(document: Document, *, least: float = 0) -> list[int]:
    """Return where the content words start whose `pun_hint` is over some value."""
    return [one.start for one in document.scored_words if (one.pun_hint or 0) > least and is_content_word(one.word)]


def is_cued(document: Document, run: Sequence[Unit]) -> bool:
    """Whether a run of a document is to be read."""
    return document.pun_cues is None or _has_cue(document.pun_cues, run[0].start, run[-1].end)


def _has_cue(cues: Sequence[int], start: int, end: int) -> bool:
    return bisect_left(cues, start) < bisect_left(cues, end)
