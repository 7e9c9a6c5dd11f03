import json
import pickle
import shutil

import manual
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForMaskedLM, pipeline
from transformers.pipelines import PIPELINE_REGISTRY

import tropes
from tropes.core.loading import load_pipeline
from tropes.core.senses import bundled_index
from tropes.lexicon.sense_index import Sense
from tropes.lexicon.wordnet import WordNetNotFoundError
from tropes.metaphor_senses.candidates import phrase_senses, source_senses, word_senses
from tropes.metaphor_senses.contrast import Family, contrast
from tropes.metaphor_senses.spans import find_word, place_of
from tropes.text.document import Document
from tropes.text.findings import Metaphor, Unit

TEXT = "The boat sank. She pointed the hook out at the gate."
SANK = {"text": TEXT, "word": "sank"}


@pytest.fixture(scope="module")
def explainer(tiny_senses, tiny_wordnet):
    return pipeline("metaphor-interpretation", model=str(tiny_senses), wordnet=tiny_wordnet, dtype="float32")


def finding(word, **details):
    start = TEXT.index(word)
    return Metaphor(
        word=word, start=start, end=start + len(word), score=1, pos="VERB", novelty=0, lemma=word, **details
    )


def paraphrases(result):
    return {one["word"]: pytest.approx(one["score"], abs=1e-4) for one in result["paraphrases"]}


def test_a_named_word_is_explained_even_if_it_is_literal(explainer):
    result = explainer(SANK, threshold=1.0)

    assert result == explainer({"text": TEXT, "start": 9, "end": 13}, threshold=1.0) == json.loads(json.dumps(result))
    assert (result["word"], result["start"], result["end"]) == ("sank", 9, 13)
    assert result["contextual_sense"]["gloss"] in ("go down under water", "lose all hope or worth")
    scores = [one["score"] for one in result["paraphrases"]]
    assert (len(scores), scores) == (10, sorted(scores, reverse=True))
    assert "sank" not in paraphrases(result)
    assert result.keys() == explainer.features.keys()


def test_a_bare_text_gives_the_detectors_findings_with_their_domains(explainer, tiny_faceted):
    found = Document(TEXT)
    load_pipeline(tiny_faceted, dtype="float32").annotate([found], threshold=0.0)

    results, nothing, named = explainer([TEXT, "", SANK], threshold=0.0)

    assert [(one["start"], one["lemma"], one["target_domain"]) for one in results] == [
        (one.start, one.lemma, one.target_domain) for one in found.metaphors
    ]
    domains = [[own["domain"] for own in one["source_domains"]] for one in results]
    assert any(domains)
    assert domains == [[own.domain for own in one.source_domains] for one in found.metaphors]
    assert nothing == []
    assert paraphrases(named) == {one["word"]: one["score"] for one in results[2]["paraphrases"]}


def test_a_word_of_a_long_sentence_is_read_as_when_it_is_asked_alone(explainer):
    text = "the boat and " * 90 + "the hook " + "and the gull " * 90
    asked = [{"text": text, "word": word} for word in ("boat", "hook", "gull")]

    together, alone = explainer(asked)[1], explainer(asked[1])

    assert together["contextual_sense"] == alone["contextual_sense"]
    assert paraphrases(alone) == {one["word"]: one["score"] for one in together["paraphrases"]}


@pytest.mark.parametrize(
    ("asked", "error", "message"),
    [
        ({"text": TEXT}, ValueError, "The keys given are"),
        ({"text": TEXT, "word": "san"}, ValueError, "not in the text"),
        ({"text": TEXT, "start": 9, "end": 99}, ValueError, "0 <= start < end <= 52"),
        ({"text": TEXT, "start": 13, "end": 15}, ValueError, "holds no word"),
        ({"text": TEXT, "start": 9, "end": 18}, ValueError, "several sentences"),
        (SANK | {"start": 4, "end": 8}, ValueError, "holds 'boat', not 'sank'"),
        ([5], TypeError, "not int"),
    ],
)
def test_a_mistake_is_named(explainer, asked, error, message):
    with pytest.raises(error, match=message):
        explainer(asked)


@given(text=st.text(alphabet="ab-' .\n“é1", min_size=1, max_size=20), data=st.data())
def test_a_span_is_refused_or_its_words_lie_within_it(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    try:
        sentence, place = place_of(Document(text), start, end)
    except ValueError as error:
        assert "Name a word" in str(error)
    else:
        assert start <= sentence[place[0]].start < sentence[place[-1]].end <= end


def test_a_word_is_found_in_its_own_case_first():
    assert find_word("Point to the point.", "point") == (13, 18)
    assert find_word("POINT  out", "point out") == (0, 10)


def test_a_phrasal_verb_is_looked_up_and_masked_whole(explainer):
    unit = Unit("phrasal verb", "point out", TEXT.index("pointed"), TEXT.index(" at"))
    document = Document(TEXT, metaphors=[finding("pointed", unit=unit), finding("out", unit=unit)])
    sentence, place = place_of(document, unit.start, unit.end, unit)

    explainer.explain([document])
    (question,) = explainer.interpreter.ask(sentence, [(place, unit)])

    verb, particle = (one.explanation for one in document.metaphors)
    assert verb is particle
    assert verb.contextual_sense.gloss == "draw notice to a fact"
    assert "She<mask> the hook at the gate." in explainer.processor.tokenizer.decode(question.blank.input_ids)


def test_without_wordnet_a_gloss_is_a_label(tiny_senses, monkeypatch):
    def missing(folder):
        raise WordNetNotFoundError

    monkeypatch.setattr("tropes.metaphor_senses.pipeline.load_wordnet", missing)

    sense = load_pipeline(tiny_senses)({"text": "Mind the tip.", "word": "tip"}, threshold=1.0)["contextual_sense"]

    assert (sense["sense_key"], sense["gloss"], sense["example"]) == ("tip%1:06:00::", "point", None)


def test_the_analyzer_explains_its_own_models_findings_and_loads_no_other(
    tiny_basicbert, tiny_senses, tiny_wordnet, tmp_path
):
    shutil.copytree(tiny_senses, tmp_path / "senses", ignore=shutil.ignore_patterns("detector"))
    analyzer = tropes.Analyzer(model=tiny_basicbert, sense_model=tmp_path / "senses", wordnet=tiny_wordnet)
    shares = []

    plain = analyzer(TEXT, find="metaphors", threshold=0.0)["metaphors"]
    explained = analyzer(TEXT, find="metaphors", threshold=0.0, explain=True, progress=shares.append)["metaphors"]

    assert any([one.pop("explanation")["paraphrases"] for one in explained])  # noqa: C419 - Each is popped.
    assert explained == plain
    assert (shares, shares[-1]) == (sorted(shares), 1)


def test_the_word_head_is_the_encoders_own(explainer, tiny_encoder):
    model, ids = explainer.model, explainer.processor.vocabulary.token_ids
    states = torch.randn(3, 32, generator=torch.Generator().manual_seed(0))

    expected = AutoModelForMaskedLM.from_pretrained(tiny_encoder).lm_head(states)[:, ids]

    assert torch.allclose(model.word_head(states, model.get_input_embeddings().weight[ids]), expected, atol=0.02)


def test_the_tuned_path_reads_the_same_layer_and_survives_pickling(explainer, tiny_senses):
    inputs = explainer.processor(TEXT, word="hook")
    tuned = pickle.loads(pickle.dumps(load_pipeline(tiny_senses))).runner

    with torch.no_grad():
        expected, found = (
            one.sense_states(inputs["input_ids"], inputs["attention_mask"]) for one in (explainer.model, tuned)
        )

    assert torch.cosine_similarity(expected, found, dim=-1).min() > 0.995


def test_rows_with_senses_give_a_loss(explainer):
    row = {"text": TEXT, "word": "hook", "sense": "hook%1:06:01::"}

    output = explainer.model(**explainer.processor.collate([row]))

    assert [one.key for one in explainer.processor.candidates(TEXT, word="hook")][1] == row["sense"]
    assert output.loss.item() == pytest.approx(-output.logits.log_softmax(dim=1)[0, 1].item())
    with pytest.raises(ValueError, match="a sense key of its word"):
        explainer.processor.collate([row | {"sense": "boat%1:06:00::"}])


def test_a_model_without_its_index_is_refused(tiny_senses, tmp_path):
    shutil.copytree(tiny_senses, tmp_path / "copy", ignore=shutil.ignore_patterns("*.npz"))

    with pytest.raises(tropes.CheckpointError, match="has no sense_index.npz"):
        load_pipeline(tmp_path / "copy")


FLYING, RISING, THINKING = (Sense(f"soar%2:38:0{n}::", "soar", "v", 1, n, n) for n in range(3))


def family(concreteness=(1.0, -0.5, -1.0)):
    sources = np.array([[0, 0.5, 0.5], [0.9, 0, 0.1], [0.9, 0.1, 0]])
    figurative = np.array([0.02, 0.9, 0.9])
    return Family([FLYING, RISING, THINKING], figurative, sources, np.array(concreteness), np.zeros(3, dtype=bool))


@pytest.mark.parametrize(
    ("chances", "use", "expected"),
    [
        ([0.1, 0.8, 0.1], "worn", (RISING, FLYING)),
        ([0.6, 0.3, 0.1], "worn", (RISING, FLYING)),
        ([0.98, 0.01, 0.01], "worn", (None, FLYING)),
        ([0.6, 0.3, 0.1], "direct", (None, FLYING)),
        ([0.6, 0.3, 0.1], "literal", (FLYING, None)),
    ],
)
def test_a_metaphor_never_has_its_basic_sense_as_the_contextual_one(chances, use, expected):
    contextual, basic, reason = contrast(family(), np.array(chances), use=use, least=0.3)

    assert (contextual, basic) == expected
    assert (reason is None) == (None not in expected)


def test_a_faint_figurative_sense_is_chosen_only_if_it_has_no_rival():
    alone, rivalled = ([0.9, 0.08, 0.02], [0.86, 0.07, 0.07])

    assert contrast(family(), np.array(alone), use="image", least=0.3)[:2] == (RISING, FLYING)
    assert contrast(family(), np.array(rivalled), use="image", least=0.3)[:2] == (None, FLYING)


def test_no_basic_sense_is_guessed_among_abstract_ones():
    pair = contrast(family((-1.2, -0.5, -1.0)), np.array([0.1, 0.8, 0.1]), use="worn", least=0.3)

    assert pair[:2] == (RISING, None)


def test_candidates_come_from_forms_phrases_and_roots_and_are_no_names():
    index = bundled_index()

    assert {one.lemma for one in word_senses(index, "cancer") + source_senses(index, "cancer", "n")} == {"cancer"}
    assert {one.lemma for one in word_senses(index, "Cancer")} == {"cancer", "Cancer"}
    assert {one.lemma for one in phrase_senses(index, ["kicked", "the", "bucket"])} == {"kick the bucket"}
    assert {one.lemma for one in phrase_senses(index, ["held", "her", "own"])} == {"hold one's own"}
    assert {one.lemma for one in source_senses(index, "deeply", "r")} == {"deeply", "deep"}


def test_the_page_on_meanings(tiny_senses, tiny_wordnet, monkeypatch):
    task = PIPELINE_REGISTRY.supported_tasks["metaphor-interpretation"]
    monkeypatch.setitem(task, "default", {"model": (str(tiny_senses), None)})
    monkeypatch.setenv("WNSEARCHDIR", str(tiny_wordnet))
    models = f"model={str(tiny_senses / 'detector')!r}, sense_model={str(tiny_senses)!r}"

    names = manual.run_page("meanings.md", {"explain=True": f"explain=True, {models}"})

    assert (names["result"]["word"], len(names["result"]["paraphrases"])) == ("soared", 10)
