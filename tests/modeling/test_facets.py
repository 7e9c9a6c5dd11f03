"""Salience, kinds, domains and units, and a model that has a partner."""

import json

import pytest
import torch
from transformers import AutoModel, pipeline

from tropes.core.identity import model_identity
from tropes.lexicon.phrases import Inventory
from tropes.metaphor.units import name_signals, tie_units
from tropes.metaphor.verdicts import Verdict
from tropes.text.findings import Metaphor, Unit, once_a_unit
from tropes.text.words import split_words
from tropes.train.engine.adapters import save_model
from tropes.train.engine.recipe import Recipe
from tropes.train.metaphor.pairing import add_partner

KEYS = ("salience", "kind", "signal", "unit", "source_domain", "target_domain")
TEXT = "He attacked her point and had to grasp the nettle."
TAGS = {"gave": "VERB", "spill": "VERB", "ran": "VERB", "up": "PART", "it": "PRON", "the": "DET", "She": "PRON"}
INVENTORY = Inventory({"idiom": ["spill the beans"], "compound": ["stock market"]})


def load(folder, **options):
    return pipeline("metaphor-detection", model=str(folder), dtype="float32", **options)


def verdicts(text, **logits):
    """Verdicts with a score of 0.1, in which the named words have a logit of 1 and all others -9."""
    found = []
    for word, start, end in split_words(text):
        place = {"word": word, "start": start, "end": end, "pos": TAGS.get(word, "NOUN")}
        finding = Metaphor(**place, score=0.1, novelty=0.0, lemma={"gave": "give"}.get(word, word.lower()))
        found.append(Verdict(finding, *(1 if word in logits.get(name, ()) else -9 for name in Verdict._fields[1:])))
    return found


def test_facets_change_no_score_and_a_model_without_them_gives_none(tiny_basicbert, tiny_faceted):
    plain, faceted = (load(one)("He attacked her point.", threshold=0.0) for one in (tiny_basicbert, tiny_faceted))

    assert [one["score"] for one in faceted] == pytest.approx([one["score"] for one in plain], abs=1e-6)
    assert {one[key] for one in plain for key in KEYS} == {None}
    assert all(0 < one["salience"] < 1 for one in faceted)
    assert json.loads(json.dumps(faceted)) == faceted


def test_facets_do_not_depend_on_batch_neighbours_or_the_path(tiny_faceted):
    def saliences(tagger, texts):
        return [one["salience"] for one in tagger(texts, threshold=0.0)[0]]

    alone = saliences(load(tiny_faceted), [TEXT])

    assert saliences(load(tiny_faceted), [TEXT, TEXT * 2, "No."]) == pytest.approx(alone, abs=1e-5)
    tuned = pipeline("metaphor-detection", model=str(tiny_faceted))
    assert saliences(tuned, [TEXT]) == pytest.approx(alone, abs=0.03)


def test_an_idiom_spans_characters_in_a_text_and_items_in_a_list(tiny_faceted):
    tagger = load(tiny_faceted, threshold=0.0)

    in_text, in_list = tagger(TEXT)[-1], tagger(TEXT.split(), is_split_into_words=True)[-1]

    assert TEXT[in_text["unit"]["start"] : in_text["unit"]["end"]] == "grasp the nettle"
    assert in_list["unit"] == {"kind": "idiom", "lemma": "grasp the nettle", "start": 7, "end": 10}


def test_a_phrasal_verb_is_judged_by_its_verb_and_counted_once():
    own = verdicts("She gave it up.", particle=["up"])
    gave, it, up = (one.finding for one in own[1:4])
    gave.score, gave.source_domain, up.score = 0.8, "HANDLING", 0.2

    tie_units(own, INVENTORY)

    assert (gave.unit, it.unit, up.unit) == (Unit("phrasal verb", "give up", 4, 14), None, gave.unit)
    assert (up.score, up.source_domain) == (0.8, "HANDLING")
    assert once_a_unit([gave, it, up]) == [gave, it]


@pytest.mark.parametrize(
    ("text", "logits", "tied", "scores"),
    [
        ("She ran up the hill.", {}, [], []),
        ("The stock market fell.", {}, ["stock", "market"], [0.1, 0.1]),
        ("They spill the beans.", {}, [], []),
        ("They spill the beans.", {"idiom": ["spill", "the", "beans"]}, ["spill", "the", "beans"], [0.5, 0.1, 0.5]),
    ],
)
def test_only_a_confirmed_unit_is_tied(text, logits, tied, scores):
    own = verdicts(text, **logits)

    tie_units(own, INVENTORY)

    found = [one.finding for one in own if one.finding.unit]
    assert ([one.word for one in found], [one.score for one in found]) == (tied, scores)


@pytest.mark.parametrize(
    ("text", "signal"),
    [
        ("He ate as if he were a wolf.", "as if"),
        ("Like rain, and then Like a wolf, as ever.", "like"),
        ("He ate like mad. Then came a wolf.", None),
    ],
)
def test_a_direct_metaphor_gets_the_nearest_signal_of_its_sentence(text, signal):
    own = verdicts(text, signal=["as", "if", "like", "Like"])
    wolf = next(one.finding for one in own if one.finding.word == "wolf")
    wolf.kind = "direct"

    name_signals(own)

    assert [one.finding.signal for one in own if one.finding is wolf or one.finding.signal] == [signal]


def test_a_pair_is_the_mean_of_its_models_as_a_delta_and_whole(tiny_basicbert, tiny_faceted, tmp_path):
    single, pair = (AutoModel.from_pretrained(tiny_basicbert) for _ in range(2))
    pair.classifier.bias.data += 2
    add_partner(pair, str(tiny_faceted))
    save_model(pair, Recipe(start_from=str(tiny_basicbert)), tmp_path / "delta")
    AutoModel.from_pretrained(tmp_path / "delta").save_pretrained(tmp_path / "whole", with_code=False)
    inputs, expected = single.processor([TEXT], return_tensors="pt"), load(tiny_faceted)(TEXT, threshold=0.0)

    for folder in (tmp_path / "delta", tmp_path / "whole"):
        tagger = load(folder)
        torch.testing.assert_close(tagger.model(**inputs).logits, single(**inputs).logits + 1, atol=1e-4, rtol=0)
        found = tagger(TEXT, threshold=0.0)
        keys = KEYS[1:]  # A fresh word's salience also goes by its score.
        assert [[one[key] for key in keys] for one in found] == [[one[key] for key in keys] for one in expected]
        plain = [pair for pair in zip(found, expected, strict=True) if pair[0]["novelty"] <= 0 >= pair[1]["novelty"]]
        saliences = [(one["salience"], other["salience"]) for one, other in plain if not one["unit"]]
        assert saliences and all(one == pytest.approx(other) for one, other in saliences)
    before = model_identity(tmp_path / "delta")
    (tmp_path / "delta/partner/config.json").write_text("{}")
    assert model_identity(tmp_path / "delta") != before
