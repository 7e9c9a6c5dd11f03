"""The senses that a word or a phrase may have, and those that it may draw on."""

from collections.abc import Iterator, Sequence

from ..lexicon.sense_index import Sense, SenseIndex

_LONGEST_PHRASE = 9
_OWNERS = frozenset({"my", "your", "his", "her", "its", "our", "their", "someone's", "one's"})
_OBJECTS = frozenset({"someone", "something"})
_ARTICLES = ("a", "an", "the")


def word_senses(index: SenseIndex, word: str) -> list[Sense]:
    """Return the senses of all that a written word is a form of. Only one with a capital can be a name."""
    senses = [sense for base in index.bases(word.lower()) for sense in index.senses(*base)]
    return [sense for sense in senses if not sense.is_name] or senses if word.islower() else senses


def phrase_senses(index: SenseIndex, words: Sequence[str]) -> list[Sense]:
    """Return the senses of several words as one entry. One of them may be inflected, and slots may be filled."""
    plain = [word.lower() for word in words]
    if len(plain) > _LONGEST_PHRASE:
        return []
    found = [sense for name in _entries(plain) for sense in index.senses(name)]
    for place, word in enumerate(plain):
        for base, pos in index.bases(word):
            names = _entries([*plain[:place], base, *plain[place + 1 :]]) if base != word else ()
            found += [sense for name in names for sense in index.senses(name, pos)]
    return list(dict.fromkeys(found))


def source_senses(index: SenseIndex, lemma: str, pos: str) -> list[Sense]:
    """Return what a lemma's metaphors may draw on: its senses in any part of speech, and its root's, but no name.

    The root of "crushing" is the verb, and that of "deeply" the adjective.
    """
    senses = index.senses(lemma)
    if pos == "a" and lemma.endswith(("ed", "ing", "en")):
        senses += [one for base, own in index.bases(lemma) if own == "v" for one in index.senses(base, own)]
    if pos == "r" and lemma.endswith("ly"):
        roots = (lemma[:-2], lemma[:-1] + "e", lemma[:-3] + "y", lemma[:-1])
        senses += next(filter(None, (index.senses(root, "a") for root in roots)), [])
    return [sense for sense in dict.fromkeys(senses) if not sense.is_name]


def _entries(words: list[str]) -> Iterator[str]:
    """Yield the ways in which WordNet may write a phrase."""
    filled = [word for word in words if word not in _OBJECTS]
    owned = [[owner if word in _OWNERS else word for word in filled] for owner in ("one's", "someone's")]
    for variant in (words, filled, *owned):
        yield from (joiner.join(variant) for joiner in "_-")
    if len(words) > 2 and words[0] in _ARTICLES:
        yield "_".join(words[1:])
