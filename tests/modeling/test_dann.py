import json

import pytest
import tiny
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, pipeline

from tropes.lexicon.phonemes import pronounce
from tropes.pun.pipeline import _Verdict
from tropes.text.document import Document


@pytest.fixture(scope="module")
def locator(tiny_dann):
    return pipeline("pun-location", model=str(tiny_dann), dtype="float32")


@pytest.mark.parametrize(
    ("word", "sounds"),
    [("Kneaded", "N IY D AH D"), ("don't", "D OW N T"), ("café", "K AH F EY"), ("moosing", "M UW Z IH NG")]
    + [(silent, "") for silent in ("42", "👍", "слово", "a" * 500, "")],
)
def test_words_get_phonemes_or_none(word, sounds):
    assert " ".join(pronounce(word)) == sounds


def test_senses_are_found_through_inflections(locator):
    assert list(locator.processor.senses("pointed")) == ["point%2:32:00::"]
    assert list(locator.processor.senses("sank")) == ["sink%2:38:00::"]


def test_attention_is_a_softmax_over_real_senses_alone(tiny_dann):
    model = AutoModel.from_pretrained(tiny_dann)

    weights = model(**model.processor("the point sank")).sense_weights[0]

    assert (weights > 0).sum(dim=-1).tolist() == [0, 3, 1]
    assert weights.sum(dim=-1).tolist() == pytest.approx([0, 1, 1])


def test_attentions_can_be_switched_off_or_limited(tmp_path, tiny_encoder):
    model = AutoModel.from_pretrained(tiny.make_dann(tmp_path, tiny_encoder, use_phonemes=False, max_senses=2))

    output = model(**model.processor("the point"))

    assert output.phoneme_weights is None
    assert output.sense_weights.shape == (1, 2, 2)


def test_the_choice_is_one_softmax_over_the_words_and_no_pun(tiny_dann):
    model = AutoModel.from_pretrained(tiny_dann, location_weight=1.0)
    inputs = model.processor("the point , at last")
    output = model(**inputs)
    chances = output.pun_logits.sigmoid() * output.logits.softmax(dim=-1)[0]

    assert chances[2] == 0  # A comma is never the pun.
    assert model(**inputs, labels=torch.tensor([1])).loss.item() == pytest.approx(-chances[1].log().item(), abs=1e-5)
    assert model(**inputs, labels=torch.tensor([-1])).loss.item() == pytest.approx(
        -(1 - chances.sum()).log().item(), abs=1e-4
    )


def test_the_papers_head_tags_each_word_by_itself(tmp_path, tiny_encoder):
    model = AutoModel.from_pretrained(tiny.make_dann(tmp_path, tiny_encoder, head="tagging"))

    output = model(**model.processor("the point"), labels=torch.tensor([1]))

    other, pun = output.logits[0].sigmoid()
    assert output.loss.item() == pytest.approx(-(pun * (1 - other)).log().item())


def test_scores_do_not_depend_on_batch_neighbours(locator):
    (alone,) = locator("The point sank.", threshold=0.0)
    (batched,), _ = locator(
        ["The point sank.", "An extraordinarily long neighbour, with many more words."], threshold=0.0
    )

    assert batched == alone | {"score": pytest.approx(alone["score"], abs=1e-5)}


def test_threshold_zero_gives_each_passage_a_word_and_assume_pun_gives_one(locator):
    text = "The point sank.\nWhy did it?\nIt was heavy.\n\n...\n\nThe end"

    found = locator(text, threshold=0.0)

    assert len(found) == 3
    assert locator(text, threshold=1.0) == []
    assert locator(text, threshold=1.0, assume_pun=True) == [max(found, key=lambda finding: finding["score"])]


def scored(locator, monkeypatch, scores, text, **options):
    """Annotate a text as if each run had the score of its best listed word, and were located there."""

    def forward(pieces):
        for units in (piece.run.units for piece in pieces):
            word = max(units, key=lambda unit: scores.get(unit.form, 0))
            yield _Verdict(scores.get(word.form, 0), word, units[0].start, units[-1].end, [], [])

    monkeypatch.setattr(locator, "_forward", forward)
    monkeypatch.setattr(locator.model.config, "threshold", 0.8)
    monkeypatch.setattr(locator.model.config, "possible_threshold", 0.4)
    locator.annotate([document := Document(text)], **options)
    return [[pun.word for pun in own] for own in (document.puns, document.possible_puns)]


def test_a_line_holds_several_puns_and_near_misses_are_possible_ones(locator, monkeypatch):
    scores, text = (
        {"point": 0.9, "hook": 0.85, "sank": 0.5, "boat": 0.3},
        "I see the point. Mind the hook. It all sank.",
    )

    assert scored(locator, monkeypatch, scores, f"{text} What a boat.") == [["point", "hook"], ["sank"]]
    assert scored(locator, monkeypatch, scores, text, threshold=0.87) == [["point"], ["hook", "sank"]]
    assert scored(locator, monkeypatch, scores, text, threshold=0.45) == [["point", "hook", "sank"], []]


def test_a_long_text_has_few_possible_puns_and_they_are_the_likeliest(locator, monkeypatch):
    text = "It all sank.\n" * 50 + "Mind the hook.\nI see the point."

    puns, possible = scored(locator, monkeypatch, {"point": 0.9, "hook": 0.7, "sank": 0.5}, text)

    assert (puns, possible) == (["point"], ["sank"] * 10 + ["hook"])


def test_a_refined_model_attends_over_every_pronunciation(locator, monkeypatch):
    assert locator.processor.phonemes("bass") == ["B", "AE", "S"]

    monkeypatch.setitem(locator.processor.lexicon, "every_pronunciation", True)

    assert locator.processor.phonemes("bass") == ["B", "AE", "S", "EY"]


def test_split_words_give_the_index_of_the_same_word(locator):
    items = ["I", "don", "'", "t", "see", "the", "point", "."]

    (split,) = locator(items, is_split_into_words=True, assume_pun=True)
    (raw,) = locator("I don't see the point.", assume_pun=True)

    assert split["score"] == pytest.approx(raw["score"])
    assert items[split["index"]] == split["word"] == raw["word"].removesuffix("'t")


def test_attention_is_returned_on_request(locator):
    (found,) = locator("Point!", assume_pun=True, return_attention=True)

    assert [one["phoneme"] for one in found["attention"]["phonemes"]] == ["P", "OY", "N", "T"]
    assert sum(one["weight"] for one in found["attention"]["senses"]) == pytest.approx(1)
    assert found["attention"]["senses"][0]["sense_key"] == "point%1:06:00::"


@given(text=st.text(max_size=60))
def test_any_text_gives_exact_offsets_as_json(locator, text):
    found = json.loads(json.dumps(locator(text, threshold=0.0), allow_nan=False))

    assert [text[word["start"] : word["end"]] for word in found] == [word["word"] for word in found]


def test_a_sentence_of_very_long_words_fits_the_encoder(locator):
    assert len(locator(" ".join(["ж" * 40] * 200), assume_pun=True)) == 1
