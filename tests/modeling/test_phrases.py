import random
from pathlib import Path

import pytest

from tropes.lexicon.idioms import Idiom
from tropes.lexicon.lemmas import lemmatize
from tropes.lexicon.phrases import Inventory, Proposal
from tropes.text.words import SENTENCE_ENDS, split_words
from tropes.train.metaphor.inventory import build_inventory

ENTRIES = {
    "idiom": [
        "spill the beans",
        "pull someone's leg",
        "sweep something under the carpet/rug",
        "roll up your sleeves",
        "rags to riches",
        "on the house",
        "in the red",
        "make a move",
        "spot on",
        "lame duck",
        "beside yourself",
        "the jury is (still) out",
        "hook, line and sinker",
    ],
    "phrasal verb": ["look after", "take after", "put up with"],
    "compound": ["stock market", "police force"],
}
TAGS = {
    "VERB": "spill spilled spilt pulling pulled swept rolled made looked looks took taken put gave give walked is was",
    "ADJ": "political lame red old whole",
    "ADV": "finally still",
    "ADP": "under after with",
    "PART": "up",
}
TAG_OF = {word: tag for tag, words in TAGS.items() for word in words.split()}


def propose(text: str, inventory: Inventory | None = None) -> tuple[list[str], list[Proposal]]:
    """A word is a noun unless `TAGS` lists it, or it ends in 0 to be a verb."""
    written = [word.text for word in split_words(text)]
    words = [word.rstrip("0") for word in written]
    tags = [
        "VERB" if word.endswith("0") else TAG_OF.get(word.lower(), "NOUN" if word[0].isalpha() else "PUNCT")
        for word in written
    ]
    lemmas = [lemmatize(word.lower(), tag, bool) for word, tag in zip(words, tags, strict=True)]
    return words, (inventory or Inventory(ENTRIES)).propose(words, lemmas, tags)


def found(text: str, kind: str) -> list[tuple[str, str]]:
    words, proposals = propose(text)
    return [(own.lemma, " ".join(words[i] for i in own.indices)) for own in proposals if own.kind == kind]


@pytest.mark.parametrize(
    ("text", "lemma", "own"),
    [
        ("She spilled the beans.", "spill the beans", "spilled the beans"),
        ("SPILLING THE BEANS", "spill the beans", "SPILLING THE BEANS"),
        ("He spilt some political beans.", "spill the beans", "spilt beans"),
        ("The beans were finally spilled.", "spill the beans", "The beans spilled"),
        ("You are pulling my leg.", "pull someone's leg", "pulling leg"),
        ("She pulled the old man’s leg.", "pull someone's leg", "pulled leg"),
        ("They swept the whole affair under the rug.", "sweep something under the carpet", "swept under the rug"),
        ("It was swept under the carpet.", "sweep something under the carpet", "swept under the carpet"),
        ("We rolled our sleeves up.", "roll up your sleeves", "rolled sleeves up"),
        ("A rags-to-riches tale.", "rags to riches", "rags-to-riches"),
        ("Two “lame” ducks.", "lame duck", "lame ducks"),
        ("She was beside herself.", "beside yourself", "beside herself"),
        ("The jury was still out.", "the jury is out", "The jury was still out"),
        ("Hook, line, and sinker!", "hook, line and sinker", "Hook line and sinker"),
        ("Drinks are on the house.", "on the house", "on the house"),
    ],
)
def test_an_idiom_is_found_in_its_variants(text, lemma, own):
    assert found(text, "idiom") == [(lemma, own)]


@pytest.mark.parametrize(
    "text",
    [
        "Snow lay on the houses, on a house and on the old house.",
        "He sat in the red car.",
        "There is a spot on the wall.",
        "He made the move.",
        "They spill. The beans are cold.",
        "She spilled tea over the beans.",
        "He pulled at a leg.",
        "A lame rubber-duck.",
    ],
)
def test_words_that_meet_by_chance_are_no_idiom(text):
    assert found(text, "idiom") == []


def test_a_particle_may_stand_apart_from_its_verb():
    assert found("She gave up. I gave it up. Give the old habit up!", "phrasal verb") == [
        ("give up", "gave up"),
        ("give up", "gave up"),
        ("give up", "Give up"),
    ]
    assert found("He gave. Up we go. He put the cup on the table.", "phrasal verb") == []


def test_only_listed_verbs_are_certain_and_the_longest_comes_first():
    assert propose("She looked after it and put up with him.")[1] == [
        Proposal("phrasal verb", "put up with", (5, 6, 7), is_certain=True),
        Proposal("phrasal verb", "look after", (1, 2), is_certain=True),
        Proposal("phrasal verb", "put up", (5, 6)),
    ]


def test_a_listed_verb_needs_its_own_grammar():
    assert found("She took after her aunt.", "phrasal verb") == [("take after", "took after")]
    assert found("It was taken after his death, for a look after lunch.", "phrasal verb") == []


def test_a_compound_is_two_adjacent_nouns_in_any_case_or_number():
    assert propose("Stock Markets fell.")[1] == [Proposal("compound", "stock market", (0, 1), is_certain=True)]
    assert found("The police force0 him to buy stock, market it and stock0 markets.", "compound") == []


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="proverb"):
        Inventory({"proverb": []})
    with pytest.raises(ValueError, match="two words"):
        Inventory({"idiom": ["beans"]})
    with pytest.raises(ValueError, match="a lemma and a tag"):
        Inventory({}).propose(["a"], [], [])


def test_a_passage_gives_what_its_sentences_give():
    chance, inventory = random.Random(0), Inventory(ENTRIES)
    phrases = [pattern.replace("/", " ") for patterns in ENTRIES.values() for pattern in patterns]
    chunks = [*phrases, *" ".join(phrases).split(), *TAG_OF, "my", "it", ",", '"', "-", "'", "well-to-do"]
    kinds = set()
    for _ in range(200):
        sentences = [" ".join([*chance.choices(chunks, k=chance.randrange(9)), chance.choice(".?!")]) for _ in range(3)]
        words, proposals = propose(" ".join(sentences), inventory)
        expected, offset = [], 0
        for sentence in sentences:
            own_words, own = propose(sentence, inventory)
            expected += [unit._replace(indices=tuple(offset + index for index in unit.indices)) for unit in own]
            offset += len(own_words)

        assert sorted(proposals) == sorted(expected)
        assert [len(unit.indices) for unit in proposals] == sorted((len(u.indices) for u in proposals), reverse=True)
        for unit in proposals:
            assert list(unit.indices) == sorted(set(unit.indices))
            assert SENTENCE_ENDS.isdisjoint(words[unit.indices[0] : unit.indices[-1] + 1])
            kinds.add(unit.kind)
    assert kinds == set(ENTRIES)


def test_every_listed_idiom_is_found_in_its_own_dictionary_form(tmp_path: Path):
    missed = []
    for pattern in build_inventory(tmp_path)["idiom"]:
        if not any(unit.kind == "idiom" for unit in propose(Idiom(pattern).lemma, Inventory({"idiom": [pattern]}))[1]):
            missed.append(pattern)

    assert missed == []


def test_magpies_idioms_join_the_projects_own(tmp_path: Path):
    own = build_inventory(tmp_path)
    (tmp_path / "idioms.csv").write_text("idiom,idiom_token\nbutter the moon,ID1\ndrop in the ocean,ID2\nmy bad,ID3\n")

    assert len(own["idiom"]) > 700
    assert build_inventory(tmp_path) == own | {"idiom": [*own["idiom"], "butter the moon"]}
