import gzip
import json

import nltk
import pytest
import tiny_corpora
import torch
from transformers import pipeline

from tropes.core.delta import DELTA_FILE, LowRank, read_delta, write_delta
from tropes.core.loading import load_model, load_pipeline
from tropes.eval.results_file import read_results
from tropes.eval.scoring.dispatch import evaluate_model
from tropes.eval.semeval import read_semeval
from tropes.pun_text import read_units
from tropes.train.engine.cross_validation import plan_folds
from tropes.train.engine.recipe import load_recipe
from tropes.train.pun import run as dann
from tropes.train.pun.averaging import average_deltas
from tropes.train.pun.data import PunText, read_prose, without_repeats, written_pairs
from tropes.train.pun.results import _each_fold
from tropes.train.pun.scoring import prose_threshold
from tropes.train.pun_senses import run as pun_gloss
from tropes.train.pun_senses.hidden import Hearing, fit_weights
from tropes.train.written import written_lines, written_puns

PARTS = ("training", "tuning", "scoring")
QUICK = {"lora_rank": 2, "precision": "fp32", "frozen_layers": 0}


@pytest.fixture
def corpora(tmp_path, tiny_wordnet, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tiny_wordnet))
    monkeypatch.setattr(nltk.data, "path", [str(tiny_corpora.make_semcor(tmp_path / "nltk"))])
    tiny_corpora.make_semeval(tmp_path / "data")
    return tiny_corpora.make_vua20(tmp_path / "data")


@pytest.fixture
def few_written(monkeypatch):
    monkeypatch.setattr(dann, "written_puns", lambda part: written_puns(part)[:10])
    monkeypatch.setattr(dann, "written_prose", list)
    monkeypatch.setattr("tropes.train.pun.data.written_lines", lambda: written_lines()[:5])


def test_dann_saves_each_fold_as_it_ends_and_resumes(tmp_path, corpora, tiny_encoder, few_written):
    few = dict.fromkeys(("written_pairs", "near_misses", "prose", "hard_prose", "dev_prose", "fold_prose"), 2)
    data = few | {"unseen_folds": 1, "gloss_encoder": str(tiny_encoder), "language_model": str(tiny_encoder)}
    recipe = load_recipe(
        "dann", encoder=str(tiny_encoder), **QUICK, head_learning_rate=0.02, batch_tokens=250, data=data
    )
    run = tmp_path / "run"

    assert "outcome" not in dann.train(recipe, corpora, run, only=["folds-2-3"])
    saved = (run / "parts/folds-2-3.json").stat().st_mtime_ns
    outcome = dann.train(recipe, corpora, run)["outcome"]

    scores = evaluate_model(str(run), data=corpora)
    locator = pipeline("pun-location", model=str(run))
    assert (run / "parts/folds-2-3.json").stat().st_mtime_ns == saved
    assert scores["location"]["homographic"]["coverage"] == 1
    assert scores["location"]["homographic"]["f1"] > 0.8
    assert read_results(run / "results")["semeval"]["location"]["homographic"] == scores["location"]["homographic"]
    assert locator.model.config.threshold == outcome["threshold"]
    assert list(locator.processor.senses("sank")) == ["sink%2:35:00::", "sink%2:35:01::"]


def test_the_model_that_ships_may_go_on_from_the_mean_of_some_folds(tmp_path, corpora, tiny_encoder, few_written):
    few = dict.fromkeys(
        ("written_pairs", "near_misses", "prose", "swapped", "dev_prose", "fold_prose", "test_prose"), 2
    )
    data = few | {"folds": 4, "unseen_folds": 0, "hard_prose": 0, "neighbour_share": 0.5, "average_folds": True}
    data |= {"gloss_encoder": str(tiny_encoder), "language_model": str(tiny_encoder), "warm_up_epochs": 1}
    recipe = load_recipe("dann", encoder=str(tiny_encoder), **QUICK, epochs=2, batch_tokens=2000, data=data)
    run = tmp_path / "run"

    with pytest.raises(ValueError, match="Run folds-0-1, folds-2-3 first"):
        dann.train(recipe, corpora, run, only=["final"])
    dann.train(recipe, corpora, run)

    members = [read_delta(path)[0]["classifier.weight"] for path in run.glob(f"members/*/{DELTA_FILE}")]
    model, scores = pipeline("pun-location", model=str(run)).model, evaluate_model(str(run), data=corpora)
    assert not torch.equal(*members)
    mean = read_delta(run / "prepared/mean" / DELTA_FILE)[0]["classifier.weight"]
    assert torch.allclose(mean, sum(members) / 2, atol=1e-4)
    assert not torch.equal(model.classifier.weight, mean)
    assert 0 < model.config.possible_threshold <= model.config.threshold
    assert model.processor.phonemes("bass")[-1] == "EY"
    assert "4 of the ten folds" in scores["note"]
    published = read_results(run / "results")["semeval"]["location"]["homographic"]
    assert scores["location"]["homographic"] == pytest.approx(published, abs=1e-6)


def test_the_mean_of_low_rank_updates_keeps_what_they_share_at_no_cost_in_rank(tmp_path):
    torch.manual_seed(0)
    ups, downs = torch.randn(3, 2, 12), torch.randn(3, 2, 20)
    members = [tmp_path / "1", tmp_path / "2"]
    for own, folder in enumerate(members, start=1):
        folder.mkdir()
        update = LowRank(ups[[0, own]].flatten(0, 1), downs[[0, own]].flatten(0, 1))
        write_delta(folder, heads={}, updates={"encoder.weight": update})

    average_deltas(members, tmp_path / "mean", rank=6)

    up, down = read_delta(tmp_path / "mean" / DELTA_FILE)[1]["encoder.weight"]
    shared, first, second = ups.mT @ downs
    assert len(up) == 6
    assert torch.allclose(up.T @ down, shared + (first + second) / 2, atol=0.1)


def test_cues_get_the_weights_that_tell_hidden_words_from_none():
    def hearing(is_near):
        cues = {"": {"none": 1}, "near": {"cost": 0.2 if is_near else 1.2}, "far": {"cost": 2}}
        return Hearing(cues, ["near" if is_near else ""])

    weights = fit_weights([hearing(True), hearing(False), Hearing({"": {"none": 1}}, [])])

    assert 1.2 * weights["cost"] < weights["none"] < 0.2 * weights["cost"]


def test_pun_gloss_borrows_a_sense_head_and_keeps_its_index(tmp_path, corpora, tiny_encoder, tiny_senses):
    data = {"folds": 0, "unseen_folds": 0, "semcor_words": 0, "sense_model": str(tiny_senses)}
    data |= dict.fromkeys(("matcher", "language_model"), str(tiny_encoder))
    recipe = load_recipe("pun-gloss", encoder=str(tiny_encoder), **QUICK, epochs=1, data=data)

    pun_gloss.train(recipe, corpora, tmp_path / "run")

    explainer, lender = load_pipeline(tmp_path / "run", dtype="float32"), load_model(tiny_senses)
    torch.testing.assert_close(explainer.model.sense_head.state_dict(), lender.sense_head.state_dict())
    assert len(explainer.processor.index) == len(lender.processor.index)
    evidence = explainer.reader.read(read_units("The boat was on sale"), 4)
    words = [one.word for one in evidence.candidates]
    assert {"sale", "sail"} <= set(words)
    for word in ("sale", "sail"):  # The last feature is twice a sense's chance among those of its word.
        assert evidence.features[[one == word for one in words], -1].sum().item() == pytest.approx(2, abs=1e-4)


def test_pun_gloss_folds_remember_their_training_puns_alone(tmp_path, corpora, tiny_encoder, monkeypatch):
    data = {"folds": 2, "unseen_folds": 0, "matcher": str(tiny_encoder), "language_model": str(tiny_encoder)}
    settings = QUICK | {"frozen_layers": 2, "epochs": 3, "batch_tokens": 800, "head_learning_rate": 0.02}
    recipe = load_recipe("pun-gloss", encoder=str(tiny_encoder), **settings, data=data)
    remembered = {}
    fit = pun_gloss.fit

    def watched_fit(task, recipe, folder):
        remembered[folder.name] = sum(
            count for fact, count in task.model.processor.lexicon.items() if fact.startswith("word ")
        )
        return fit(task, recipe, folder)

    monkeypatch.setattr(pun_gloss, "fit", watched_fit)

    pun_gloss.train(recipe, corpora, tmp_path / "run")

    rows = read_semeval(corpora)["interpretation"].to_list()
    sizes = {fold.name: len(fold.split(rows)[0]) for fold in plan_folds(folds=2, unseen_folds=0)}
    results = read_results(tmp_path / "run/results")["semeval"]
    assert remembered == {"semcor": 0, **sizes, "final": 20}
    assert max(sizes.values()) < 20
    assert [scores["f1"] for scores in results["interpretation"].values()] == [1, 1]
    assert results["hidden_word"] == {"recovered": 1, "ceiling": 1}
    assert json.loads(gzip.decompress((tmp_path / "run/lexicon.json.gz").read_bytes()))["sail > sale"] == 10


def test_each_fold_is_tested_once_by_a_model_that_never_trained_on_it():
    rows = [{"fold": number, "fold_by_pun_word": 9 - number} for number in range(10)]

    *usual, unseen = [held_out.split(rows) for held_out in plan_folds(folds=10, unseen_folds=3)]

    assert [row for _, test in usual for row in test] == rows
    assert usual[4] == (rows[:8], rows[8:])
    assert unseen == (rows[:7], rows[7:])


def test_a_fold_is_detected_at_the_threshold_of_its_dev_fold():
    rows = {key: {"fold": int(key[0]), "has_pun": "pun" in key} for key in ("0pun", "0plain", "1pun", "1plain")}
    answers = {"0pun": (0.3, ""), "0plain": (0.1, ""), "1pun": (0.9, ""), "1plain": (0.7, "")}

    first, second = _each_fold({"folds": [0, 1], "answers": answers, "near_misses": {}, "threshold": 0.5}, rows)

    assert list(first.scores) == ["0pun", "0plain"]
    assert 0.7 < first.threshold <= 0.9
    assert 0.1 < second.threshold <= 0.3


def test_prose_splits_share_no_text(corpora):
    prose = read_prose(corpora)

    semcor = {name: {one[0] for one in passages if "at last" in one[0]} for name, passages in prose.items()}
    assert all(semcor.values())
    assert sum(map(len, semcor.values())) == len(set.union(*semcor.values())) == 10


def test_the_threshold_allows_no_more_false_puns_than_the_rate():
    prose = {"sentences": 200, "scores": [0.9, 0.8, 0.7, 0.6]}

    assert prose_threshold(prose, rate=0.01) == pytest.approx(0.7, abs=1e-5)
    assert prose_threshold(prose, rate=0.01) > 0.7
    assert prose_threshold(prose, rate=0.1) == 0.5


def test_a_written_pun_that_retells_a_corpus_text_is_dropped():
    def pun(text):
        return PunText(read_units(text), 0)

    pairs = [(pun("Points make pencils useful"), None), (pun("Points win tennis games"), None)]

    assert without_repeats(pairs, [pun("Point of a pencil")]) == pairs[1:]


def test_no_written_pun_retells_the_corpus(data):
    corpus = [PunText.from_row(row) for row in read_semeval(data)["detection"]]
    pairs = written_pairs()
    for part in PARTS:
        pairs += [(PunText.from_span(*one[:3]), None) for one in written_puns(part)]
    held_apart = {PunText.from_span(*one[:3]).pun_stem for part in PARTS[1:] for one in written_puns(part)}

    assert len(without_repeats(pairs, corpus)) == len(pairs) >= 6000
    assert not held_apart & {text.pun_stem for text in corpus}


def test_no_part_of_the_written_puns_plays_on_a_word_of_another():
    stems = [{PunText.from_span(*one[:3]).pun_stem for one in written_puns(part)} for part in PARTS]
    stems[0] |= {pun.pun_stem for pun, _ in written_pairs()}

    assert len(set.union(*stems)) == sum(map(len, stems))
    assert min(len(written_puns(part)) for part in PARTS) >= 600
