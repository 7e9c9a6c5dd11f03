import json
import runpy

import nltk
import pytest
import tiny_corpora
import torch
from huggingface_hub import ModelCard
from transformers import AutoModel

from tropes.core.loading import load_pipeline
from tropes.core.senses import bundled_index
from tropes.eval.meaning_corpora import Link, read_munch
from tropes.eval.results_file import save_results
from tropes.eval.scoring.dispatch import evaluate_model
from tropes.eval.scoring.meanings import reciprocal_rank
from tropes.metaphor_senses.heads import SOURCE
from tropes.train.dispatch import train_model
from tropes.train.export import export_model
from tropes.train.metaphor_senses.basic import from_labels
from tropes.train.metaphor_senses.senses import _Usage

ASKED = {"text": "The cook saw the point of it.", "word": "point"}


@pytest.fixture(scope="module")
def corpora(tmp_path_factory, tiny_wordnet):
    folder = tiny_corpora.make_semcor(tiny_corpora.make_meaning_corpora(tmp_path_factory.mktemp("corpora")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nltk.data, "path", [str(folder)])
        patch.setenv("WNSEARCHDIR", str(tiny_wordnet))
        patch.setattr(Link, "is_held_out", property(lambda link: link.word == "hook"))
        patch.setattr("tropes.train.metaphor_senses.run.from_labels", lambda index: {})
        yield folder


@pytest.fixture(scope="module")
def trained(corpora, tiny_encoder, tiny_basicbert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    model = {"gloss_width": 8, "usage_width": 4, "head_width": 4}
    data = {"matcher": str(tiny_encoder), "detector": str(tiny_basicbert)}
    (folder / "keys.yaml").write_text(json.dumps({"encoder": str(tiny_encoder), "model": model, "data": data}))
    train_model("metaphor-senses", data=corpora, output=folder / "model", recipe_file=folder / "keys.yaml")
    return folder / "model"


def test_training_learns_the_answers_and_leaves_the_held_out_words_alone(trained):
    pipeline = load_pipeline(trained)
    index, marks = pipeline.processor.index, pipeline.model.basic_head.marks

    assert pipeline(ASKED)["paraphrases"][0]["word"] == "hook"
    assert marks[index.find("point%1:06:00::").row] & SOURCE
    assert not any(marks[sense.row] for sense in index.senses("hook"))


@pytest.mark.parametrize(
    ("dataset", "measure", "expected"),
    [
        (None, "mean reciprocal rank", {"share": 1, "items": 2}),
        ("wsd", "sense right", {"share": 0.5, "items": 2}),
        ("chainnet", "the first other sense right", {"share": 1, "items": 1}),
    ],
)
def test_each_corpus_is_scored(trained, corpora, dataset, measure, expected):
    assert evaluate_model(str(trained), data=corpora, dataset=dataset)["shares"][measure] == expected


def test_an_export_holds_the_index_and_the_detector_and_serves_bare_texts(trained, tmp_path, remote_modules):
    save_results(trained / "results", munch={"shares": {"mean reciprocal rank": {"share": 0.5, "items": 2}}})
    expected = load_pipeline(trained, dtype="float32")(ASKED)

    export_model(trained, tmp_path)

    handler = runpy.run_path(str(tmp_path / "handler.py"))["EndpointHandler"](str(tmp_path))
    remote = AutoModel.from_pretrained(tmp_path, trust_remote_code=True)
    assert not type(handler.pipeline).__module__.startswith("tropes.")
    found = remote.pipeline_class(remote, dtype="float32")(ASKED)
    assert found == expected | {"paraphrases": [pytest.approx(one, abs=1e-6) for one in expected["paraphrases"]]}
    assert len(handler({"inputs": ASKED["text"], "parameters": {"threshold": 0}})) == 7
    card = ModelCard.load(tmp_path / "README.md")
    assert "| mean reciprocal rank | 50.0 | 2 |" in card.text
    assert len(card.data.widget[0]["output"]) == 10


def test_it_is_not_trained_on_a_users_file_or_continued(trained, corpora, tmp_path):
    (tmp_path / "own.csv").write_text("text,word\n")

    for model, data in (("metaphor-senses", tmp_path / "own.csv"), (str(trained), corpora)):
        with pytest.raises(ValueError, match="from the public corpora alone"):
            train_model(model, data=data, output=tmp_path / "run")


def test_munch_is_split_by_text_and_a_foreign_file_is_named(corpora, tmp_path):
    (item, _), others = read_munch(corpora, test=True), read_munch(corpora, test=False)
    (tmp_path / "for_generation.csv").write_text("sentence\nHello.\n")

    assert (item.text[item.start : item.end], item.answers, len(others)) == ("point", ("plan", "hook"), 8)
    assert (reciprocal_rank(["tip", "Hook", "plan"], item.answers), reciprocal_rank(["tip"], item.answers)) == (0.5, 0)
    with pytest.raises(ValueError, match="not laid out as it was published"):
        read_munch(tmp_path, test=True)


def test_a_use_is_never_compared_with_its_own_text():
    usage = _Usage(torch.eye(3), torch.tensor([0, 0, 1]), torch.tensor([0, 1, 0]), size=2)

    vectors, counts = usage.elsewhere(torch.tensor([[0, 1]]), torch.tensor([0]))

    assert (vectors.tolist(), counts.tolist()) == ([[[0, 1, 0], [0, 0, 0]]], [[1, 0]])


def test_the_labelled_senses_are_in_the_index():
    labelled = from_labels(bundled_index())

    assert len(labelled) > 400
    assert {one.key for own in labelled["handle", "v"].sources.values() for one in own} == {"handle%2:35:00::"}
