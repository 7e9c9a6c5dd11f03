"""The basic meanings of the function words that MIPVU marks. WordNet has none of them, so these are model-written."""

from ..text.words import normalize

_BASIC = {
    "about": "here and there in a place, or around a thing",
    "above over": "at a higher place than a thing",
    "across": "from one side of a place to the other",
    "after behind": "at the back of a thing",
    "against": "touching, hitting or pushing a thing",
    "along": "moving on a line or a road",
    "among amongst": "in the middle of a group of things",
    "around": "on all sides of a thing",
    "at": "in a particular place",
    "before": "in front of a thing",
    "below beneath under": "at a lower place than a thing",
    "beside by": "next to a thing",
    "between": "in the space that separates two things",
    "beyond": "on the far side of a place",
    "down": "towards a lower place",
    "from": "starting at a place, and moving away",
    "have has had having": "to own or hold a thing",
    "here": "in the place where the speaker is",
    "in inside within": "inside a container or an area",
    "into": "moving to the inside of a container or an area",
    "off": "away from a surface",
    "on upon": "touching a surface, and held up by it",
    "onto": "moving to a surface",
    "out outside": "away from the inside of a container or an area",
    "that those": "pointing at a thing that is some way off",
    "there": "in a place that is some way off",
    "this these": "pointing at a thing that is near",
    "through via": "from one end or side of a space to the other",
    "throughout": "in every part of a place",
    "to": "moving as far as a place",
    "toward towards": "in the direction of a place",
    "up": "towards a higher place",
    "where": "in or to which place",
    "with": "in the same place as a person or a thing",
}
_BY_WORD = {word: meaning for words, meaning in _BASIC.items() for word in words.split()}


def function_word_reason(word: str) -> str:
    """Say why a function word has no senses, and what it basically means if that is known."""
    meaning = _BY_WORD.get(normalize(word).lower())
    return "WordNet has no senses for function words." + (f" Its basic meaning is: {meaning}." if meaning else "")
