"""How the pun models read text: one spelling for all ways of typing a joke, and the runs that are judged."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import regex

from .lexicon.hyphens import rejoin
from .text.document import Document, as_document
from .text.findings import Pun
from .text.sentences import count_line_breaks
from .text.windows import split_windows
from .text.words import LINE_END_HYPHEN, LINK, SENTENCE_ENDS, Word, is_word, normalize

MAX_RUN_UNITS = 60
"""A longer sentence is read in windows."""

_WHOLE_PASSAGE_UNITS = 40
_RIDDLE_UNITS = 32
_JOKE_UNITS = {2: 28, 3: 22}
"""How long two and three sentences may be, to be read together within a longer passage."""
_FEWEST_WORDS = 3
_POSSIBLE_PUNS = 10
"""How many more possible puns than puns a document may have."""
_LONGEST_WORD = 100
_LETTER = r"(?:[^\P{L}ʼ]|\p{N})\p{M}*"
_ATOM = regex.compile(rf"{LINK}|{_LETTER}(?:(?:{LINE_END_HYPHEN}|\p{{Cf}}*){_LETTER})*|\S")
_PART = regex.compile(r"[^\s‐-]+|\S")
_CLITICS = frozenset({"s", "t", "m", "d", "ll", "re", "ve"})
_MARKS = {mark: mark for mark in ".,;:?()%$&/"} | {"!": ".", "...": ".", "-": "-", "—": "-"}
_ATTACHED = frozenset(".,;:?)%")


class Unit(NamedTuple):
    """A word or a mark as the pun models read it.

    Attributes:
        form: In lower case, with its clitic: `baker's`.
        start: Where it lies in the text, without a clitic other than `n't`.
        end: Likewise.
    """

    form: str
    start: int
    end: int

    @property
    def key(self) -> str:
        """What to look up in a dictionary: `baker`."""
        return self.form if self.form.endswith("'t") else self.form.partition("'")[0]

    @property
    def is_word(self) -> bool:
        return self.form not in _MARKS


def read_units(text: str, start: int = 0, end: int | None = None) -> list[Unit]:
    """Read part of a text, so that `Don’t!`, `don't` and the corpus's `don ' t .` all come out alike.

    The corpus splits words at hyphens and apostrophes, has few quotes, and shouts some of its jokes. So
    case, quotes, exclamation marks and emoji are set aside: they would tell a joke's source, not its pun.
    """
    units: list[Unit] = []
    after_apostrophe = False
    for atom in _atoms(text, start, len(text) if end is None else end):
        if not (form := normalize(atom.text).lower()):
            continue
        if (
            after_apostrophe
            and form in _CLITICS
            and units
            and units[-1].is_word
            and len(units[-1].form) < _LONGEST_WORD
        ):
            last = units.pop()
            if (last.form, form) == ("n", "t") and units and units[-1].is_word:  # VUA's `do n't`
                last = units[-1]._replace(form=units.pop().form + "n")
            units.append(Unit(f"{last.form}'{form}", last.start, atom.end if form == "t" else last.end))
        elif is_word(atom.text) and is_word(form):
            units.append(Unit(form, atom.start, atom.end))
        elif form in _MARKS and units and units[-1].form != _MARKS[form]:
            units.append(Unit(_MARKS[form], atom.start, atom.end))
        after_apostrophe = form == "'"
    return units


def _atoms(text: str, start: int, end: int) -> Iterator[Word]:
    """Yield runs of letters, and single marks. A word that was divided at a line's end is made whole."""
    for atom in _ATOM.finditer(text, start, end):
        joined = rejoin(atom[0])
        if joined != atom[0] and "-" in joined:  # A compound, whose parts are words of their own here.
            yield from (Word(part[0], *part.span()) for part in _PART.finditer(text, *atom.span()))
        else:
            yield Word(joined, *atom.span())


def spell_units(units: Sequence[Unit]) -> list[str]:
    """Write units as ordinary prose for the encoder, a piece for each, and a last full stop if there is none."""
    pieces = []
    opens = True
    for form, *_ in units:
        capital = opens or form == "i" or form.startswith("i'")
        pieces.append(form if form in _ATTACHED else " " + (form.capitalize() if capital else form))
        opens = form in (".", "?")
    return pieces if opens else [*pieces, "."]


def split_passages(text: str | Document, *, near: range | None = None) -> Iterator[list[list[Unit]]]:
    """Yield each passage of a text, or of the part of it that lies `near` some offsets, as its sentences.

    A passage ends at a blank line, and at a line break after a sentence that is not a question: that is how
    jokes are listed. Any other line break is a hard wrap.
    """
    document = as_document(text)
    text = document.text
    passage: list[list[Unit]] = []
    previous: list[Word] = []
    for sentence in _split_listed_sentences(text, document.sentences_within(near) if near else document.sentences):
        if previous and passage:
            breaks = count_line_breaks(text[previous[-1].end : sentence[0].start])
            if breaks > 1 or (breaks and _closing_mark(previous) != "?"):
                yield passage
                passage = []
        units = read_units(text, sentence[0].start, sentence[-1].end)
        if any(unit.is_word for unit in units):
            passage.append(units)
        previous = sentence
    if passage:
        yield passage


def _split_listed_sentences(text: str, sentences: Sequence[list[Word]]) -> Iterator[list[Word]]:
    """Also end a sentence at a line that closes with a mark, even if the next line starts in lower case."""
    for sentence in sentences:
        cuts = [
            index
            for index, (word, following) in enumerate(pairwise(sentence), start=1)
            if count_line_breaks(text[word.end : following.start]) and normalize(word.text) in SENTENCE_ENDS
        ]
        yield from (sentence[start:end] for start, end in pairwise([0, *cuts, len(sentence)]))


def _closing_mark(sentence: Sequence[Word]) -> str:
    return next((form for word in reversed(sentence) if (form := normalize(word.text)) in SENTENCE_ENDS), "")


def split_runs(passage: Sequence[Sequence[Unit]]) -> list[list[Unit]]:
    """Return what is judged of a passage: each sentence, and those together that are short enough to be one joke.

    So no neighbour can hide a pun, and a punch line still meets its set-up. Prose is read about 1.2 times.
    """
    size = sum(map(len, passage))
    # A joke takes a few sentences at most; marks within one, such as an ellipsis, vary with the typing.
    is_short = size <= (_WHOLE_PASSAGE_UNITS if len(passage) <= 3 else _JOKE_UNITS[2])
    groups = {range(len(passage))} if is_short and len(passage) > 1 else set()
    for count, limit in _JOKE_UNITS.items():
        for first in range(len(passage) - count + 1):
            is_riddle = count == 2 and passage[first][-1].form == "?"
            if sum(map(len, passage[first : first + count])) <= (_RIDDLE_UNITS if is_riddle else limit):
                groups.add(range(first, first + count))
    runs = [join_sentences(passage[one.start : one.stop]) for one in sorted(groups, key=lambda one: (one[0], len(one)))]
    grouped = {number for group in groups for number in group}
    for number, sentence in enumerate(passage):
        if number not in grouped or sum(unit.is_word for unit in sentence) >= _FEWEST_WORDS:
            windows = split_windows([1] * len(sentence), limit=MAX_RUN_UNITS)
            runs += [list(sentence[read.start : read.stop]) for read, _ in windows]
    return [run for run in runs if any(unit.is_word for unit in run)]


def join_sentences(sentences: Sequence[Sequence[Unit]]) -> list[Unit]:
    """Run sentences together."""
    return [unit for sentence in sentences for unit in sentence]


def find_unit(units: Sequence[Unit], start: int, end: int) -> int | None:
    """Return the index of the word that a span of the text selects, or of the longest of several."""
    overlaps = [
        (min(end, unit.end) - max(start, unit.start), index) for index, unit in enumerate(units) if unit.is_word
    ]
    size, index = max(overlaps, default=(0, 0))
    return index if size > 0 else None


def hyphenated(units: Sequence[Unit], index: int) -> range:
    """Return the places of all that hyphens join to a word, and of those hyphens."""

    def is_joint(place: int) -> bool:
        if not 0 < place < len(units) - 1 or units[place].form != "-":
            return False
        before, hyphen, after = units[place - 1 : place + 2]
        return before.is_word and after.is_word and before.end == hyphen.start == after.start - 1

    first = last = index
    while is_joint(first - 1):
        first -= 2
    while is_joint(last + 1):
        last += 2
    return range(first, last + 1)


def find_word(text: str, word: str) -> tuple[int, int]:
    """Return the span of a word or phrase's last occurrence, whatever its case and quotes.

    Raises:
        ValueError: The text does not have it.
    """
    units = [unit for unit in read_units(text) if unit.is_word]
    wanted = [unit for unit in read_units(word) if unit.is_word]
    for first in reversed(range(len(units) - len(wanted) + 1 if wanted else 0)):
        found = units[first : first + len(wanted)]
        if all(own.form in (unit.form, unit.key) for own, unit in zip(wanted, found, strict=True)):
            return found[0].start, found[-1].end
    raise ValueError(f"The word {word[:60]!r} is not in the text {text[:80]!r}. Give it whole, as it is written there.")


def report_puns(document: Document, puns: Iterable[Pun], *, possible: Iterable[Pun]) -> None:
    """Give a document its puns, and the likeliest of the possible ones: a list of jokes may have many, a novel few."""
    document.puns = sorted(puns, key=attrgetter("start"))
    best = nlargest(_POSSIBLE_PUNS + len(document.puns), possible, key=attrgetter("score"))
    document.possible_puns = sorted(best, key=attrgetter("start"))


def join_items(items: Sequence[str]) -> tuple[str, list[int]]:
    """Join words that were split already, and say where each starts."""
    document = Document.from_words(items)
    return document.text, [item.start for item in document.items or ()]
