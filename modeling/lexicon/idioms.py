"""Finds an idiom in its inflections and variants. The commoner its words are, the less it may vary.

A pattern is written as in a dictionary: `pull someone's leg`, `sweep something under the carpet/rug`,
`pull the rug (out) from under`. `someone`, `something`, `someone's`, `your` and `one's` are slots.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from ..text.function_words import FUNCTION_WORDS
from .word_classes import NOUN_PHRASE, Sentence

_OBJECTS = frozenset({"someone", "something"})
_OWNERS = frozenset({"someone's", "your", "one's"})
_ARTICLES = frozenset({"a", "an", "the"})
GRAMMAR = FUNCTION_WORDS | _OBJECTS | _OWNERS | {",", "round", "never"}
"""The words that say little about which idiom this is."""

_COMMON_WORDS = """
go come get give take make put keep see look say tell know think find call let turn run hold bring set leave show play
work use try ask need feel mean talk speak hear live stand sit move open close pay meet lose start stop read walk cut
time day night year way thing man people world life home house place part end side line point case question business
hand head face eye mind word name book number order money job game room door water back top right left light level
good bad new old long short high low big small little great first last next second two well even far full free real
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_SAME = """
a an, round around, on upon onto, in into, not n't never hardly barely scarcely without, no any little, till until,
is are was were be been being 's, can could ca cannot, will would 'll wo, do does did, has have had 's 've, and &,
among amongst, toward towards, colours colors, favour favor, honours honors, grey gray, plough plow, spilt spilled,
you i he she we they one it me him her us them,
yourself myself himself herself itself ourselves yourselves themselves oneself
"""
_VARIANTS = {group.split()[0]: frozenset(group.split()) for group in _SAME.split(",")}
_VARIANTS |= {"an": _VARIANTS["a"], "around": _VARIANTS["round"], "are": _VARIANTS["is"], "n't": _VARIANTS["not"]}
_BEFORE_INFLECTED = _OWNERS | {"and", "not"}
_PARTICLES = frozenset({"up", "down", "out", "off", "away", "back", "in", "on", "over"})
_CLITIC = re.compile(r"(?<!\bone)(?<!someone)(?='s\b)|(?=n't|'(?:ll|re|ve|d)\b|,|' )")
_LONGEST_GAP = 7


class _Freedom(IntEnum):
    FIXED = 0  # "on the house": only a verb's inflection
    FIRM = 1  # "hold the line": adjectives and adverbs too
    LOOSE = 2  # "spill the beans": any determiner, number and voice


class _Part(NamedTuple):
    """One word of a pattern, and what may stand before it: a regular expression over word classes."""

    forms: frozenset[str]
    gap: str = ""
    gap_after_verb: str = ""
    inflects: bool = False
    is_optional: bool = False
    is_verb: bool = False


def pattern_words(pattern: str) -> list[str]:
    """Divide a pattern as a text is divided, but keep its slots whole."""
    plain = pattern.lower().replace("-", " ").strip("?!")
    return (_CLITIC.sub(" ", plain) if "'" in plain or "," in plain else plain).split()


def spellings(word: str) -> frozenset[str]:
    """Return the words that can stand for a word of a pattern."""
    forms = word.strip("()").split("/")
    return frozenset(forms).union(*[_VARIANTS.get(form, ()) for form in forms])


class Idiom:
    """A pattern, in each order that its words can take."""

    def __init__(self, pattern: str) -> None:
        self.lemma = " ".join(word.partition("/")[0] for word in pattern.split() if word[0] != "(")
        words = pattern_words(pattern)
        content = [word.split("/") for word in words if is_content(word)]
        weight = sum(1 if forms[0] in _COMMON else 2 for forms in content) + (len(words) > 4)
        self._freedom = _Freedom.LOOSE if weight > 2 else _Freedom.FIRM if weight == 2 else _Freedom.FIXED
        self._is_slight = len(content) < 2 and _OWNERS.isdisjoint(words)
        self._orders = [_parts(words, self._freedom), *_reorderings(words, self._freedom)]
        self._needs = [part.forms for part in self._orders[0] if not part.is_optional]
        self._reach = len(words) + 2 * _LONGEST_GAP

    def find(self, sentence: Sentence, position: int, present: set[str]) -> list[int]:
        """Return the positions of the idiom's own pieces, if the one at `position` is among them.

        Args:
            sentence: Where to look.
            position: A piece of it.
            present: The bases of all its pieces, which rule most idioms out at once.
        """
        for forms in self._needs:
            if forms.isdisjoint(present):
                return []
        for parts in self._orders:
            openers = parts[0].forms | parts[1].forms if parts[0].is_optional else parts[0].forms
            for start in range(max(0, position - self._reach), position + 1):
                if not openers.isdisjoint(sentence.pieces[start].bases):
                    for found in _matches(parts, sentence, start, []):
                        if position in found and self._stands_alone(sentence, found):
                            return [own for own in found if sentence.letters[own] != ","]
        return []

    def _stands_alone(self, sentence: Sentence, found: list[int]) -> bool:
        pieces, indices, letters = sentence
        first, last = found[0], found[-1]
        own = {indices[position] for position in found}
        if any(indices[i] in own and i not in found for i in range(max(0, first - 1), min(last + 2, len(indices)))):
            return False  # Only a part of a hyphenated word: "sea-level change".
        if not self._is_slight or indices[first] == indices[last]:
            return True
        if len(found) == 2 and letters[last] == "a":  # "a spot on the wall"
            return letters[last + 1] not in "dphon" and letters[first - 1] not in "dp"
        # "in the red car", but "off the shelf software"
        return not (pieces[first].form in ("in", "on", "at", "to", "for") and letters[last : last + 2] in ("jn", "nn"))


def is_content(word: str) -> bool:
    """Whether a word of a pattern must be there, and is of an open class."""
    return word[0] != "(" and word.partition("/")[0] not in GRAMMAR


def _matches(parts: list[_Part], sentence: Sentence, start: int, found: list[int]) -> Iterator[list[int]]:
    if not parts:
        yield found
        return
    part, (pieces, _, letters) = parts[0], sentence
    gap = part.gap_after_verb if found and pieces[found[-1]].tag == "VERB" else part.gap
    for position in range(start, min(len(pieces), start + 1 + (_LONGEST_GAP if found else 0))):
        piece = pieces[position]
        if (
            (piece.form in part.forms or (part.inflects and not part.forms.isdisjoint(piece.bases)))
            and (piece.tag == "VERB" or not part.is_verb)
            and (not found or re.fullmatch(gap, letters[start:position]))
        ):
            yield from _matches(parts[1:], sentence, position + 1, [*found, position])
    if part.is_optional:
        yield from _matches(parts[1:], sentence, start, found)


def _parts(words: list[str], freedom: _Freedom) -> list[_Part]:
    parts = []
    for number, word in enumerate(words):
        if word in _OBJECTS or word in _OWNERS:
            continue
        before = words[number - 1] if number else ""
        forms = word.strip("()").split("/")
        gap = _gap(before, word, freedom)
        after_verb = gap
        if freedom and before not in GRAMMAR:
            after_verb = f"{gap}|r{{1,2}}"
            if freedom is _Freedom.LOOSE and word in _ARTICLES:  # "lend him a hand"
                after_verb += "|[oh]|[dp]?n"
            elif word not in _OWNERS | _ARTICLES and forms[0] in GRAMMAR and is_content(words[-1]):
                after_verb += f"|{NOUN_PHRASE}(?:f{NOUN_PHRASE})?r?"  # "bear the cost in mind"
        if before in _OWNERS and number > 1 and is_content(words[number - 2]) and freedom is _Freedom.LOOSE:
            after_verb = f"r?(?:{gap})"
        parts.append(
            _Part(
                spellings(word) if freedom is _Freedom.LOOSE or word not in ("in", "on", "no") else frozenset(forms),
                gap,
                after_verb,
                inflects=forms[0] in ("be", "do", "have")
                or (
                    forms[0] not in GRAMMAR and (freedom is _Freedom.LOOSE or before not in GRAMMAR - _BEFORE_INFLECTED)
                ),
                is_optional=word[0] == "(" or word == "," or (word in _ARTICLES and freedom is _Freedom.LOOSE),
            )
        )
    return parts


def _gap(before: str, word: str, freedom: _Freedom) -> str:
    """What may stand between two words of a pattern, or fill the slot between them."""
    modifiers = ("", "(?:r?j)?", "(?:r?[jng][c,]?){0,2}(?<![c,])")[freedom]
    if before in _OBJECTS:  # A passive leaves the slot empty.
        return f"(?:{NOUN_PHRASE}(?:[fc]{NOUN_PHRASE})?){'?' if freedom is _Freedom.LOOSE else ''}r?"
    if before in _OWNERS:
        named = f"|{NOUN_PHRASE}s" if before == "someone's" or freedom is _Freedom.LOOSE else "|[jno]s"
        return f"(?:d?[ph]{named}{'|d' if freedom is _Freedom.LOOSE else ''}){modifiers}"
    if before in ("not", "n't"):
        return "[rxv]{0,2}" if freedom else ""
    if freedom is not _Freedom.LOOSE:
        return modifiers if before in _ARTICLES else ""
    if before in _ARTICLES:
        return f"(?:[dphw]{{1,2}}|d?[nj]{{1,2}}s)?{modifiers}"
    if word in _ARTICLES:
        return "d?|r"
    if word in ("and", "or", "but"):
        return ",?"
    return f"d?{modifiers}|[xr]{{1,3}}" if is_content(word) else "r?|xr?"


def _reorderings(words: list[str], freedom: _Freedom) -> Iterator[list[_Part]]:
    """The pattern with its particle moved, and with its object before its verb."""
    if len(words) < 2 or not is_content(words[0]) or not freedom:
        return
    verb, *rest = words
    particle = [rest.pop(0)] if rest[0] in _PARTICLES - {"in", "on"} else []
    length = 2 if rest and (rest[0] in _ARTICLES or rest[0] in _OWNERS) else 1
    thing, rest = rest[:length], rest[length:]
    if len(thing) < length or not is_content(thing[-1]):
        return
    while rest and is_content(rest[0]):
        thing.append(rest.pop(0))
    if particle:  # "roll your sleeves up"
        yield _with_verb(_parts([verb, *thing, *particle, *rest], freedom), 0, "")
    elif len(rest) == 1 and rest[0] in _PARTICLES:  # "let down your hair"
        yield _with_verb(_parts([verb, *rest, *thing], freedom), 0, "")
    if freedom is _Freedom.LOOSE:  # "the beans were spilled", "the bridges that he has burned"
        parts = _parts([*thing, verb, *particle, *rest], freedom)
        yield _with_verb(parts, sum(word not in _OWNERS for word in thing), "w?r?x[xrt]{0,3}|w?o[xr]{0,2}|tx")


def _with_verb(parts: list[_Part], number: int, gap: str) -> list[_Part]:
    parts[number] = parts[number]._replace(gap=gap, gap_after_verb=gap, inflects=True, is_verb=True)
    return parts
