"""A pun is two distinct meanings, each with its own support."""

import pytest
import tiny
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import tropes
from tropes.pun_senses.candidates import Candidate
from tropes.pun_senses.confirming import Clues, alike_senses, find_support, keep_confirmed
from tropes.pun_senses.dictionaries import Entry
from tropes.pun_senses.processing import IDIOMS
from tropes.pun_text import read_units
from tropes.text.document import Document
from tropes.text.findings import Pun, PunMeaning, PunSense, Support

UNITS = read_units("The sailor and the lawyer made a point")
SAILOR, LAWYER, MADE = 1, 4, 5


@pytest.fixture(scope="module")
def analyzer(tmp_path_factory, tiny_encoder, tiny_dann, tiny_wordnet):
    weights = {"distance": -4.0, "cost": -4.0, "part": -9.0, "none": -4.0, "coined": -9.0, "grammar": -9.0}
    folder = tiny.make_pun_gloss(tmp_path_factory.mktemp("gloss"), tiny_encoder, confirms=True, hidden_weights=weights)
    analyzer = tropes.Analyzer(pun_model=tiny_dann, gloss_model=folder, wordnet=tiny_wordnet)
    analyzer.gloss_pipeline.processor.lexicon[IDIOMS] = {"rock the boat": "upset a settled situation"}
    return analyzer


@pytest.fixture
def explain(analyzer, monkeypatch):
    # A random encoder finds all glosses alike.
    monkeypatch.setattr("tropes.pun_senses.confirming._ALIKE", 2)
    monkeypatch.setattr("tropes.pun_senses.confirming._ALIKE_IF_DERIVED", 2)
    return lambda text, word: analyzer.gloss_pipeline({"text": text, "word": word})


def sense(number, word="point", **fields):
    return Candidate(Entry(f"{word}%{number}", word, "n", "", number, [word], **fields), word)


def clues(by_gloss=((), ()), likeness=0.0):
    near = torch.tensor(by_gloss)
    return Clues(UNITS, 7, [MADE, LAWYER, SAILOR], near, torch.zeros_like(near), torch.full((2, 2), likeness), {})


@pytest.mark.parametrize(
    ("other", "likeness", "expected"),
    [
        (sense(2), 0.5, False),
        (sense(2), 0.9, True),
        (sense(2, kin=frozenset({1})), 0.1, True),
        (sense(2, "pointedly", roots=frozenset({1})), 0.1, True),
        (sense(2, "pointedly"), 0.5, True),
        (sense(2, "pointedly"), 0.1, False),
    ],
)
def test_near_synonyms_and_derivatives_are_one_meaning(other, likeness, expected):
    assert alike_senses([sense(1), other], clues(likeness=likeness))[0, 1] == expected


@pytest.mark.parametrize(
    ("by_gloss", "expected"),
    [
        ([[0.0, 0.1, 0.5], [0.0, 0.4, 0.1]], [["sailor"], ["lawyer"]]),
        ([[0.0, 0.0, 0.5], [0.0, 0.0, 0.1]], [["sailor"], ["lawyer", "made"]]),
        ([[0.0, 0.1, 0.1], [0.1, 0.0, 0.0]], [[], []]),
        ([[0.0, 0.0, 0.5], [0.0, 0.0, 0.5]], [[], []]),
    ],
)
def test_each_meaning_has_words_of_its_own_and_one_has_a_subject(by_gloss, expected):
    support = find_support([sense(1), sense(2)], [0, 1], clues(by_gloss))

    assert [[unit.form for unit in own] for own in support] == expected


def test_a_proposal_without_two_supported_meanings_is_only_possible():
    def pun(start, *supports):
        senses = [PunSense("", "", "", 1.0, [Support("a", 0, 1)] * count) for count in supports]
        return Pun(word="", start=start, end=start + 1, score=0.9, meaning=PunMeaning(senses=senses))

    document = Document("", puns=[pun(0, 1, 1), pun(1, 1, 0), pun(3)], possible_puns=[pun(2, 1, 2), pun(4)])

    keep_confirmed(document)

    assert [[one.start for one in own] for own in (document.puns, document.possible_puns)] == [[0], [1, 2, 3]]


def test_analyze_confirms_unless_the_threshold_is_zero(analyzer):
    text = "Oxygen!"

    asked, forced = (analyzer(text, find="puns", pun_threshold=threshold) for threshold in (1e-9, 0.0))

    assert (asked["puns"], [one["word"] for one in asked["possible_puns"]]) == ([], ["Oxygen"])
    assert [one["word"] for one in forced["puns"]] == ["Oxygen"]


@pytest.mark.parametrize(
    ("text", "word", "lemmas"),
    [
        ("The yacht was on sale.", "sale", ["sale", "sail"]),
        ("We need more hooksijen.", "hooksijen", ["hook", "oxygen"]),
        pytest.param(
            "We need more hooksygen.",
            "hooksygen",
            ["hook", "oxygen"],
            marks=pytest.mark.xfail(strict=True, raises=AssertionError),
        ),
        ("We need more hook-sijen.", "sijen", ["hook", "oxygen"]),
    ],
)
def test_a_sound_alike_or_a_blend_gets_both_its_words(explain, text, word, lemmas):
    result = explain(text, word)

    assert (result["kind"], [one["lemma"] for one in result["senses"]]) == ("heterographic", lemmas)


def test_an_idiom_is_one_meaning_and_its_other_words_support_it(explain):
    result = explain("Sailors never Rock the boat.", "boat")

    senses = {one["gloss"]: one["support"] for one in result["senses"]}
    assert senses.keys() == {"upset a settled situation", "a small craft for the water"}
    assert {"word": "Rock", "start": 14, "end": 18} in senses["upset a settled situation"]


@settings(max_examples=25)
@given(parts=st.lists(st.sampled_from(["point", "Sale", "rock", "boat", "zzq", "é", "7", " ", " ", "-", "'s", "."])))
def test_supports_have_exact_offsets_and_serve_one_meaning_each(analyzer, parts):
    text = "".join(parts)

    for pun in analyzer(text, find="puns", pun_threshold=0.0)["puns"]:
        support = [(one["start"], one["end"], one["word"]) for own in pun["senses"] for one in own["support"]]
        assert all(text[start:end] == word for start, end, word in support)
        assert len({*support, (pun["start"], pun["end"], pun["word"])}) == len(support) + 1
