import json

import nltk
import pytest
import tiny
import torch
from transformers import AutoModel, pipeline

import tropes
from tropes.lexicon import wordnet
from tropes.lexicon.sounds import SoundIndex
from tropes.pun_senses.candidates import SenseInventory
from tropes.pun_senses.memory import recall, remembered_facts
from tropes.pun_text import read_units

KEYS = {"word", "start", "end", "kind", "senses", "candidates", "reason"}


@pytest.fixture(scope="module")
def explainer(tiny_pun_gloss, tiny_dann, tiny_wordnet):
    return pipeline("pun-interpretation", model=str(tiny_pun_gloss), wordnet=tiny_wordnet, locator=tiny_dann)


@pytest.fixture
def no_wordnet(monkeypatch, tmp_path):
    """A machine with no WordNet, on which the download fails."""
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(wordnet, "SYSTEM_FOLDERS", ())
    monkeypatch.setattr(wordnet, "_download", lambda: "There is no network.")


def names(folder, text, index):
    senses = SenseInventory(wordnet.load_wordnet(folder)).senses(read_units(text), index)
    return [sense.key.partition(":")[0] for sense in senses]


def test_candidates_cover_inflections_parts_of_speech_and_phrases(tiny_wordnet):
    assert sorted(names(tiny_wordnet, "two points", 1)) == ["point%1"] * 3 + ["point%2"]
    assert names(tiny_wordnet, "it sank", 1) == ["sink%2"] * 2
    assert names(tiny_wordnet, "she pointed it out", 1) == ["point_out%2", "point%2"]
    assert names(tiny_wordnet, "let off the hook", 3) == ["off_the_hook%4", "hook%1", "hook%1"]
    assert names(tiny_wordnet, "on the hook", 2) == ["hook%1", "hook%1"]


def test_soundalikes_come_nearest_first():
    index = SoundIndex(["needed", "seeded", "kneaded", "orange", "sheep"])

    near = index.nearest("kneaded", count=5, max_cost=1.2)

    assert [one.word for one in near] == ["needed", "seeded"]
    assert [one.distance for one in index.nearest("knead", count=1, max_cost=9)] == [1.5]
    assert index.nearest("sheepishly", count=1, max_cost=2)[0][:3] == ("sheep", 3.0, 0.0)


def test_every_pronunciation_of_a_word_is_heard():
    near = SoundIndex(["base", "basque"]).nearest("bass", count=1, max_cost=1)

    assert [(one.word, one.distance) for one in near] == [("base", 0)]
    assert SoundIndex(["lead"]).nearest("leed", count=1, max_cost=0)[0].word == "lead"
    assert SoundIndex(["lead"]).nearest("led", count=1, max_cost=0)[0].word == "lead"


def test_a_word_is_heard_as_two():
    index = SoundIndex(["let", "us", "lot", "is", "plan", "it"])

    assert index.nearest_pairs("planet", count=5, max_cost=0.5)[0].word == "plan it"
    assert index.nearest_pairs("orange", count=5, max_cost=1) == []


@pytest.mark.parametrize(
    ("text", "index", "expected"),
    [
        ("he missed the boat", 3, ["miss the boat"]),
        ("we are all in the same boat", 6, ["in the same boat"]),
        pytest.param(
            "we are all in the very same boat",
            7,
            ["in the same boat"],
            marks=pytest.mark.xfail(strict=True, raises=AssertionError),
        ),
        ("he missed the last boat", 4, ["miss the boat"]),
        ("the boat that he will never ever again miss", 1, []),
        ("he missed boats", 2, ["miss the boat"]),
        ("a hook on a wall", 1, []),
    ],
)
def test_an_idiom_is_a_sense_of_its_words(tiny_wordnet, text, index, expected):
    inventory, units = SenseInventory(wordnet.load_wordnet(tiny_wordnet)), read_units(text)
    inventory.bases = lambda word: {"missed": [("miss", "v")], "boats": [("boat", "n")]}.get(word, [])
    idioms = dict.fromkeys(["miss the boat", "in the same boat", "on the hook"], "a gloss")

    assert [one.name for one in inventory.idiom_senses(units, index, units[index].key, idioms)] == expected


def test_a_training_pun_does_not_recall_its_own_answer():
    facts = remembered_facts("points", [["point%1"], ["point%2"]])

    senses, pairs = recall(facts, "point", ["point%1", "point%2", "tip%1"])
    assert (senses[:, 0] > 0).tolist() == [True, True, False]
    assert pairs[0, 1] == pairs[1, 0] > 0
    assert not any(part.any() for part in recall(facts, "point", ["point%1", "point%2"], without=facts))


def test_a_result_has_two_distinct_senses_from_its_sorted_candidates(explainer, tiny_wordnet):
    result = json.loads(json.dumps(explainer({"text": "Point taken: a good point.", "word": "point"})))

    chances = [sense["score"] for sense in result["candidates"]]
    assert result.keys() == KEYS
    assert (result["word"], result["start"], result["end"], result["reason"]) == ("point", 20, 25, None)
    assert result["senses"][0] != result["senses"][1]
    assert all(sense in result["candidates"] for sense in result["senses"])
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) == pytest.approx(2, abs=1e-4)
    assert "the sharp end of a thing" in [sense["gloss"] for sense in result["candidates"]]


def test_a_hidden_word_gives_the_second_sense(explainer):
    result = explainer({"text": "The boat was on sale.", "word": "sale"})

    assert result["kind"] == "heterographic"
    assert [sense["lemma"] for sense in result["senses"]] == ["sale", "sail"]


def test_the_three_input_forms_agree(explainer):
    text = "Point!"

    by_word, by_span, bare = explainer(
        [{"text": text, "word": "point"}, {"text": text, "start": 0, "end": 5}, text], assume_pun=True
    )

    assert by_word["senses"]
    assert by_word == by_span == bare


@pytest.mark.parametrize("word", ["oxygen", "x" * 500, "42"])
def test_a_word_without_two_senses_gets_a_reason(explainer, word):
    result = explainer({"text": f"We need {word}.", "word": word})

    assert result.keys() == KEYS
    assert (result["senses"], result["kind"]) == ([], None)
    assert "fewer than two senses" in result["reason"]


def test_a_text_without_a_pun_gets_a_reason(explainer):
    assert explainer("") == dict.fromkeys(KEYS) | {
        "senses": [],
        "candidates": [],
        "reason": "No pun was found in the text.",
    }


def test_a_pun_in_a_long_text_is_read_with_its_own_sentence(explainer):
    page = "Nothing happens here. " * 5000
    alone = explainer({"text": "I see the point.", "word": "point"})

    result = explainer({"text": f"{page}\n\nI see the point.\n\n{page}", "word": "point"})

    assert (result["start"], result["senses"]) == (len(page) + 12, alone["senses"])


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"word": "pin"}, "not in the text"),
        ({"start": 4, "end": 40}, "outside the text"),
        ({"start": -1, "end": 3}, "outside the text"),
        ({"start": 4}, "outside the text"),
        ({}, "Expected a text"),
    ],
)
def test_bad_input_is_named(explainer, inputs, message):
    with pytest.raises(ValueError, match=message):
        explainer({"text": "The point.", **inputs})


def test_the_papers_method_takes_the_two_best_first_token_scores(tmp_path, tiny_encoder, tiny_wordnet):
    folder = tiny.make_pun_gloss(tmp_path, tiny_encoder, decoding="top_two", hidden_words=0)
    model, text = AutoModel.from_pretrained(folder), "I see the point."
    keys = [sense.key for sense in model.processor.candidates(text, wordnet=tiny_wordnet)]

    output = model(**model.processor(text, wordnet=tiny_wordnet), labels=torch.tensor([[1, 2, 0, 0]]))
    result = pipeline("pun-interpretation", model=model, wordnet=tiny_wordnet, dtype="float32")(
        {"text": text, "word": "point"}
    )

    yes = output.logits[0].sigmoid()
    assert [sense["sense_key"] for sense in result["senses"]] == [keys[index] for index in yes.topk(2).indices]
    assert output.loss.item() == pytest.approx(-torch.cat([yes[:2], 1 - yes[2:]]).log().mean().item())


def test_without_wordnet_puns_get_the_senses_of_the_index(no_wordnet, tiny_dann, tiny_pun_gloss, tiny_index):
    analyzer = tropes.Analyzer(pun_model=tiny_dann, gloss_model=tiny_pun_gloss)
    analyzer.gloss_pipeline.processor.own_index = tiny_index

    (pun,) = analyzer("Point!", find="puns", pun_threshold=0.0)["puns"]
    on_sound = analyzer.gloss_pipeline({"text": "The boat was on sale.", "word": "sale"})

    assert len(pun["senses"]) == 2
    assert all(one["gloss"] == tiny_index.label(tiny_index.find(one["sense_key"])) for one in pun["senses"])
    assert [sense["lemma"] for sense in on_sound["senses"]] == ["sale", "sail"]
