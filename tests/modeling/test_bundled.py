"""The trained weights, on sentences that no training data holds. The base encoders download on first use."""

from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import pipeline

import tropes
from tropes.core.bundled import bundled_names
from tropes.eval.results_file import results_folder
from tropes.lexicon.wordnet import WordNetNotFoundError, load_wordnet
from tropes.pun_senses.processing import pun_context
from tropes.pun_text import find_word
from tropes.text.function_words import FUNCTION_WORDS

ORCHESTRA = "The orchestra fired its leader over his conduct."
ELECTRICIAN = "The electrician was arrested, but the police never charged him."
ASTRONAUT = "The astronaut broke up with her because he needed space."
BAKER = "The baker worked all night because he kneaded the money."
RIDDLE = "Why did the baker work all night?\nHe kneaded the money."
PLAIN = "The committee met on Tuesday and approved the budget for the new library. "


@pytest.fixture(scope="module")
def tagger():
    return pipeline("metaphor-detection")


@pytest.fixture(scope="module")
def locator():
    return pipeline("pun-location")


@pytest.fixture(scope="module")
def explainer(locator):
    try:
        load_wordnet()
    except WordNetNotFoundError as error:
        pytest.skip(str(error))
    return pipeline("pun-interpretation", locator=locator)


def words(findings):
    return [finding["word"] for finding in findings]


def test_the_weights_fit_their_budget():
    files = [path for name in bundled_names() for path in Path(tropes.pretrained(name)).iterdir()]
    files += [path for name in bundled_names() for path in results_folder(name).glob("*.safetensors")]  # Twins' heads.

    assert 10e6 < sum(path.stat().st_size for path in files) < 55e6


def miss(*values):
    """A case that the bundled weights get wrong."""
    return pytest.param(*values, marks=pytest.mark.xfail(strict=True, raises=AssertionError))


@pytest.fixture(scope="module")
def taggers(tagger):
    return {"basicbert": tagger, "fast": pipeline("metaphor-detection", model=tropes.pretrained("basicbert-fast"))}


@pytest.mark.parametrize(
    ("model", "text", "word"),
    [
        ("basicbert", "He attacked her argument.", "attacked"),
        ("basicbert", "Her anger evaporated.", "evaporated"),
        ("basicbert", "PRICES SOARED IN THE SPRING.", "SOARED"),
        ("basicbert", "Hopes of a Deal Evaporate", "Evaporate"),
        miss("basicbert", "Time is money.", "money"),
        ("basicbert", "Argument is war.", "war"),
        ("basicbert", "They kicked the can down the road.", "kicked"),
        ("fast", "He attacked her argument.", "attacked"),
        ("fast", "Her anger evaporated.", "evaporated"),
    ],
)
def test_a_metaphor_is_marked(taggers, model, text, word):
    assert word in words(taggers[model](text))


@pytest.mark.parametrize(
    ("model", "text", "word"),
    [
        ("basicbert", "The dog attacked the postman.", "attacked"),
        ("basicbert", "The water evaporated in the sun.", "evaporated"),
        miss("basicbert", "The nation is at war.", "war"),
        ("basicbert", "The plane took off at noon.", "took"),
        ("basicbert", "The cook spilled the beans on the floor.", "spilled"),
        ("fast", "The dog attacked the postman.", "attacked"),
        ("fast", "The water evaporated in the sun.", "evaporated"),
    ],
)
def test_a_literal_use_is_not(taggers, model, text, word):
    assert word not in words(taggers[model](text))


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("He ate like a wolf.", "wolf", {"kind": "direct", "signal": "like", "source_domain": "ANIMAL"}),
        ("The wind whispered in the trees.", "whispered", {"kind": "personification", "signal": None}),
        ("Her anger boiled over.", "boiled", {"kind": "indirect", "target_domain": "EMOTION"}),
        ("We have come to a crossroads in our marriage.", "crossroads", {"source_domain": "JOURNEY"}),
    ],
)
def test_an_image_is_salient_and_has_its_facets(tagger, text, word, expected):
    found = {one["word"]: one for one in tagger(text)}

    assert {key: found[word][key] for key in expected} == expected
    assert found[word]["salience"] > 0.5


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("Her anger boiled over.", ("phrasal verb", "boil over")),
        ("He finally spilled the beans about it.", ("idiom", "spill the beans")),
        ("They kicked the can down the road.", ("idiom", "kick the can down the road")),
    ],
)
def test_a_units_words_are_tied_together(tagger, text, unit):
    found = [one for one in tagger(text) if one["unit"]]

    assert [(one["unit"]["kind"], one["unit"]["lemma"]) for one in found] == [unit] * 2
    assert min(one["salience"] for one in found) >= 0.3


@pytest.mark.parametrize(
    ("text", "word", "paraphrase", "basic", "contextual"),
    [
        ("He finally grasped the idea.", "grasped", "understood", "grasp%2:35:00::", "grasp%2:31:00::"),
        ("Prices soared.", "soared", "rose", "soar%2:38:00::", "soar%2:38:01::"),
        ("Corruption is a cancer on the city.", "cancer", "plague", "cancer%1:26:00::", None),
    ],
)
def test_a_metaphor_is_explained(text, word, paraphrase, basic, contextual):
    found = tropes.analyze(text, find="metaphors", explain=True)["metaphors"]

    explanation = next(one["explanation"] for one in found if one["word"] == word)
    assert paraphrase in words(explanation["paraphrases"])
    assert explanation["basic_sense"]["sense_key"] == basic
    assert (explanation["contextual_sense"] or {}).get("sense_key") == contextual


def test_an_idiom_is_not_paraphrased_by_a_function_word():
    found = tropes.analyze("At last the reins have been handed over, and he spilled the beans.", explain=True)

    offered = [word for one in found["metaphors"] if one["unit"] for word in words(one["explanation"]["paraphrases"])]
    assert offered and FUNCTION_WORDS.isdisjoint(offered)


def test_analyze_gives_what_the_pipeline_gives(tagger):
    found = tropes.analyze("Prices soared.", find="metaphors")["metaphors"]

    assert found == tagger("Prices soared.")
    assert [(one["word"], one["lemma"], one["pos"]) for one in found] == [("soared", "soar", "VERB")]


@pytest.mark.parametrize("before", ["The dog lay on the mat. " * 120, "The dog lay on the mat and " * 286])
def test_a_metaphor_late_in_a_long_text_or_sentence_is_found(tagger, before):
    found = tagger(before + "the critic attacked her argument.")

    assert len(before) + 11 in [finding["start"] for finding in found]


def test_the_tuned_path_agrees_with_float32_however_it_is_batched(tagger):
    texts = [ORCHESTRA, "Prices soared.", PLAIN, "Grief gnawed at him through the long grey winter."]
    exact = pipeline("metaphor-detection", dtype="float32")

    def scores(one, **options):
        return [finding["score"] for findings in one(texts, threshold=0.0, **options) for finding in findings]

    assert scores(exact, batch_size=1) == pytest.approx(scores(exact), abs=1e-5)
    assert scores(tagger, batch_size=1) == pytest.approx(scores(tagger), abs=0.02)
    errors = np.abs(np.subtract(scores(tagger), scores(exact)))
    assert errors.mean() < 0.01
    assert errors.max() < 0.1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ASTRONAUT, ["space"]),
        miss(ELECTRICIAN, ["charged"]),
        (BAKER, ["kneaded"]),
        miss(ORCHESTRA, ["conduct"]),
        miss(RIDDLE, ["kneaded"]),
        (PLAIN, []),
        ("The baker worked all night because he wanted the money.", []),
    ],
)
def test_puns_are_found_and_their_look_alikes_are_not(locator, text, expected):
    assert words(locator(text)) == expected


def test_told_that_there_is_a_pun_it_finds_a_quiet_one(locator):
    assert words(locator(ORCHESTRA, assume_pun=True)) == ["conduct"]


def test_a_pun_gives_one_answer_however_it_is_typed(locator):
    typed = [
        "The baker didn ' t sleep because he kneaded the money .",
        "“The baker didn’t sleep because he kneaded the money.”",
        "the baker didn't sleep because he kneaded the money",
    ]

    found = [findings[0] for findings in locator(typed, assume_pun=True)]

    assert words(found) == ["kneaded"] * 3
    assert [one["score"] for one in found] == pytest.approx([found[0]["score"]] * 3, abs=0.001)


def test_listed_jokes_and_a_pun_within_a_page_are_found(locator):
    page = PLAIN * 20 + BAKER + " " + PLAIN * 20

    assert words(locator(f"{ASTRONAUT}\n{RIDDLE}\n", threshold=locator.model.config.possible_threshold)) == [
        "space",
        "kneaded",
    ]
    assert [(one["word"], one["start"]) for one in locator(page)] == [("kneaded", page.index("kneaded"))]


@pytest.mark.xfail(strict=True, raises=AssertionError)
def test_listed_quiet_jokes_are_found_at_the_default_threshold(locator):
    assert words(locator(f"{ELECTRICIAN}\n{RIDDLE}\n")) == ["charged", "kneaded"]


def test_a_pun_on_meaning_gets_its_two_senses(explainer):
    result = explainer({"text": ELECTRICIAN, "word": "charged"})

    glosses = [sense["gloss"] for sense in result["senses"]]
    assert result["kind"] == "homographic"
    assert sum(any(cue in gloss for cue in ("electri", "battery")) for gloss in glosses) == 1
    assert sum(any(cue in gloss for cue in ("accus", "blame", "formal charge")) for gloss in glosses) == 1


def test_the_shortlist_changes_neither_the_answer_nor_the_candidates(explainer):
    with torch.no_grad():
        evidence = explainer.reader.read(*pun_context(ELECTRICIAN, *find_word(ELECTRICIAN, "charged")))
        whole = explainer.choose(evidence, explainer.score_pairs(evidence.pairs))

    result = explainer({"text": ELECTRICIAN, "word": "charged"})

    assert len(result["candidates"]) == len(whole.candidates) > 12
    assert {one["sense_key"] for one in result["senses"]} == {one.sense_key for one in whole.senses}


def test_a_pun_on_sound_gets_its_hidden_word(explainer):
    result = explainer(BAKER)

    assert (result["kind"], [sense["lemma"] for sense in result["senses"]]) == ("heterographic", ["knead", "need"])


@pytest.mark.parametrize(
    ("text", "word", "lemmas"),
    [
        ("My cat thinks this box is purrfect.", "purrfect", ["purr", "perfect"]),
        ("The dancing programmer had a good algorithm.", "algorithm", ["algorithm", "rhythm"]),
    ],
)
def test_a_coinage_or_a_word_that_holds_another_gets_both(explainer, text, word, lemmas):
    assert [sense["lemma"] for sense in explainer({"text": text, "word": word})["senses"]] == lemmas


def test_analyze_confirms_a_pun_within_prose_and_no_mere_metaphor():
    plain = "The bakery's profits crumbled. The doctor took a culture from the wound. "

    (pun,) = tropes.analyze(f"{PLAIN * 10}{plain}{BAKER} {PLAIN * 10}")["puns"]

    assert pun["word"] == "kneaded"
    assert "baker" in words(pun["senses"][0]["support"])
    assert pun["senses"][1]["support"]
