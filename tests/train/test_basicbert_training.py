import json

import nltk
import numpy as np
import pytest
import tiny
import tiny_corpora
import torch
from transformers import AutoModel, pipeline

import tropes
from tropes.eval.metaphor_corpora import read_vua20, sentence_row
from tropes.train.engine.adapters import start_model
from tropes.train.engine.calibration import best_threshold, fit_calibration
from tropes.train.engine.recipe import Recipe, load_recipe, read_keys
from tropes.train.metaphor.data import MetaphorData, hold_out, in_units
from tropes.train.metaphor.distilling import read_prose, taught_rows
from tropes.train.metaphor.run import train
from tropes.train.metaphor.task import BasicBertTask


def make_task(encoder, rows):
    model = start_model(tropes.BasicBertForMetaphorDetection, Recipe(encoder=str(encoder), model={"table_width": 8}))
    task = BasicBertTask(model, rows, []).eval()
    with torch.no_grad():
        task.begin()
    return task


@pytest.mark.parametrize(("lora_rank", "precision"), [(4, "fp32"), (0, "fp32"), (4, "int8")])
def test_a_run_learns_its_corpus_and_loads_in_the_pipeline(tmp_path, tiny_encoder, lora_rank, precision):
    settings = {"encoder": str(tiny_encoder), "lora_rank": lora_rank, "batch_tokens": 60, "precision": precision}
    recipe = load_recipe(
        "basicbert", **settings, learning_rate=0.005, head_learning_rate=0.005, data={"dev_share": 0.45}
    )

    outcome = train(recipe, tiny_corpora.make_vua20(tmp_path), tmp_path / "run")["outcome"]

    tagger = pipeline("metaphor-detection", model=AutoModel.from_pretrained(tmp_path / "run"))
    found = tagger([line.replace("*", "") for line in tiny.MARKED[:2]])
    assert [[word["word"] for word in findings] for findings in found] == [["attacked", "point", "heat"], []]
    assert outcome["dev_scores"][outcome["epoch"] - 1] == max(outcome["dev_scores"])
    assert tagger.model.config.threshold == outcome["threshold"]
    assert tagger.model.config.calibration != [1.0, 0.0]
    assert (tmp_path / "run/delta.safetensors").exists() == bool(lora_rank)


def test_a_shallow_student_learns_from_its_teacher_and_counts_only_real_labels(
    tmp_path, tiny_encoder, tiny_basicbert, monkeypatch
):
    monkeypatch.setattr(nltk.data, "path", [str(tiny_corpora.make_semcor(tmp_path / "nltk"))])
    data = tiny_corpora.make_vua20(tmp_path)
    students = {}
    for name, teacher in (("taught", str(tiny_basicbert)), ("untaught", "")):
        recipe = Recipe(encoder=str(tiny_encoder), encoder_layers=1, epochs=2, data={"teacher": teacher})
        train(recipe, data, tmp_path / name)
        students[name] = AutoModel.from_pretrained(tmp_path / name)

    row, *others = json.loads((tmp_path / "taught/prepared/taught/0.json").read_text())
    said = pipeline("metaphor-detection", model=str(tiny_basicbert))(
        row["words"], is_split_into_words=True, threshold=0
    )
    taught, untaught = students.values()
    assert len(others) == 9
    assert row["labels"] == pytest.approx([finding["score"] for finding in said], abs=0.02)
    assert len(taught.encoder.encoder.layer) == 1
    assert torch.equal(taught.word_counts, untaught.word_counts)
    assert not torch.equal(taught.classifier.weight, untaught.classifier.weight)


def test_a_teacher_reads_neighbouring_sentences_together(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tiny_corpora.make_semcor(tmp_path / "nltk"))])

    alone, together = (read_prose(10, passage_words=words) for words in (0, 20))

    assert len(alone) == 10 > len(together)
    assert max(map(len, together)) <= 20
    assert sorted(sum(alone, [])) == sorted(sum(together, []))
    assert len(read_prose(3, passage_words=0)) == 3


def test_two_teachers_give_their_mean_score(tmp_path, tiny_encoder, tiny_basicbert):
    teachers = [str(tiny_basicbert), str(tiny.make_basicbert(tmp_path / "other", tiny_encoder, head="linear"))]

    (row,) = taught_rows(teachers, [["He", "attacked", "the", "point", "."]], tmp_path)

    first, second = (
        [
            one["score"]
            for one in pipeline("metaphor-detection", model=name)(row["words"], is_split_into_words=True, threshold=0)
        ]
        for name in teachers
    )
    assert first != pytest.approx(second, abs=1e-3)
    assert row["labels"] == pytest.approx([(a + b) / 2 for a, b in zip(first, second, strict=True)], abs=1e-4)


def test_a_second_teacher_needs_a_first():
    with pytest.raises(ValueError, match="data.second_teacher needs a data.teacher"):
        MetaphorData(second_teacher="basicbert")


def test_more_layers_than_the_encoder_has_are_refused(tiny_encoder):
    with pytest.raises(ValueError, match="encoder_layers is 3, and .* has 2"):
        start_model(tropes.BasicBertForMetaphorDetection, Recipe(encoder=str(tiny_encoder), encoder_layers=3))


def test_a_sentence_never_sees_its_own_text_in_the_tables(tiny_encoder):
    rows = [
        sentence_row("a", "1", ["dog", "gate"], labels=[0, 0]),
        sentence_row("a", "2", ["dog", "dogs"], labels=[1, 0]),
        sentence_row("b", "1", ["the", "dog"], labels=[0, 0]),
    ]
    task = make_task(tiny_encoder, rows)

    seen = task.meanings.look_up(task.collate(task.examples(0))["entries"])

    in_context = task.model(**task.model.processor(["dog gate", "the dog"])).word_vectors
    assert seen["counts"][0].tolist() == [[1, 0, 1, 0], [0, 0, 0, 0]]
    assert seen["counts"][2, 1].tolist() == [1, 1, 2, 1]
    assert torch.allclose(seen["basic_vectors"][0, 0], in_context[1, 1], atol=1e-3)
    assert torch.allclose(seen["basic_vectors"][2, 1], in_context[0, 0], atol=1e-3)


def test_the_tables_follow_the_encoder_from_batch_to_batch(tiny_encoder):
    task = make_task(tiny_encoder, tiny.metaphor_rows())
    torch.nn.init.normal_(task.model.encoder.embeddings.word_embeddings.weight)
    stale = task.meanings.sums.clone()

    with torch.no_grad():
        task(**task.collate(task.examples(0)))
        followed = task.meanings.sums.clone()
        task.finish()

    assert not torch.allclose(followed, stale, atol=0.1)
    assert torch.allclose(followed, task.meanings.sums, atol=1e-3)


def test_dev_data_is_whole_texts(tmp_path):
    rows, dev = hold_out(read_vua20(tiny_corpora.make_vua20(tmp_path))["train"].to_list(), share=0.25)

    assert (len(rows), len(dev)) == (54, 18)
    assert not {row["text_id"] for row in rows} & {row["text_id"] for row in dev}


@pytest.mark.parametrize(
    ("item", "label", "expected"),
    [
        ("soared.", 1, {"soared": 1, ".": 0}),
        ("“soared", 1, {"“": 0, "soared": 1}),
        ("don’t", 1, {"do": 1, "n’t": 0}),
        ("gave up", 1, {"gave": 1, "up": 1}),
        ("n't", 1, {"n't": 1}),
        ("soared.", -100, {"soared": -100, ".": -100}),
    ],
)
def test_a_label_reaches_the_word_within_its_item(item, label, expected):
    row = in_units(sentence_row("a", "1", [item], labels=[label]))

    assert dict(zip(row["words"], row["labels"], strict=True)) == expected


def test_the_same_data_trains_the_same_model_however_it_is_typed(tmp_path, tiny_encoder):
    recipe = Recipe(encoder=str(tiny_encoder), epochs=1, lora_rank=2, batch_tokens=100, precision="fp32")
    typings = {
        "split": ["She does n't *grasp the *point .", "The gull soared over the harbour ."],
        "joined": ["She doesn't *grasp the *point.", "THE GULL SOARED OVER THE HARBOUR."],
    }
    for name, lines in typings.items():
        rows = [
            {"id": text, "words": line.replace("*", "").split(), "labels": [int("*" in one) for one in line.split()]}
            for text in range(12)
            for line in lines
        ]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        train(recipe, tmp_path / f"{name}.jsonl", tmp_path / name)

    for file in ("delta.safetensors", "lexicon.json.gz"):
        assert (tmp_path / "split" / file).read_bytes() == (tmp_path / "joined" / file).read_bytes()


def test_a_new_model_knows_its_language_and_which_heads_learned(tmp_path, tiny_encoder):
    words = [
        "Les",
        "prix",
        "ont",
        "flambé",
        "pendant",
        "que",
        "nos",
        "espoirs",
        "sombraient",
        "dans",
        "une",
        "mer",
        "de",
        "dettes",
    ]
    (tmp_path / "fr.jsonl").write_text(json.dumps({"words": words, "labels": [int(one == "mer") for one in words]}))

    record = train(Recipe(encoder=str(tiny_encoder), epochs=1), tmp_path / "fr.jsonl", tmp_path / "run")

    config = AutoModel.from_pretrained(tmp_path / "run").config
    assert (config.languages, config.has_pos, config.has_novelty) == (["fr"], False, False)
    assert (record["data"], record["is_own_data"], record["rows"]) == ("fr.jsonl", True, 1)


def test_a_model_trained_on_passages_reads_passages(tmp_path, tiny_encoder):
    recipe = Recipe(encoder=str(tiny_encoder), epochs=1, steps_per_epoch=1, data={"passage_words": 20})

    record = train(recipe, tiny_corpora.make_vua20(tmp_path), tmp_path / "run")

    assert AutoModel.from_pretrained(tmp_path / "run").config.passage_words == 20
    assert record["rows"] < 12 * len(tiny.MARKED)


def test_calibration_recovers_the_true_odds_and_the_threshold_suits_them():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 4, 20_000)
    chances = 1 / (1 + np.exp(-(0.5 * logits - 1)))
    labels = rng.random(len(logits)) < chances

    threshold, f1 = best_threshold(chances, labels)

    assert fit_calibration(logits, labels) == pytest.approx((0.5, -1), abs=0.05)
    assert threshold == pytest.approx(f1 / 2, abs=0.06)  # Where calibrated scores have their best F1.


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lerning_rate: 1", "Did you mean 'learning_rate'"),
        ("epochs: many", "epochs must be like 3"),
        ("epochs: 0", "at least 1"),
        ("- a list", "`key: value`"),
        ("a: [", "not valid YAML"),
        ("teachers: {../up: {}}", "a name of one word"),
    ],
)
def test_a_bad_recipe_is_named(tmp_path, text, message):
    (tmp_path / "recipe.yaml").write_text(text)

    with pytest.raises(ValueError, match=message):
        load_recipe("basicbert", read_keys(tmp_path / "recipe.yaml"))


def test_a_recipe_file_changes_only_its_own_keys(tmp_path):
    (tmp_path / "recipe.yaml").write_text("learning_rate: 1e-4\ndata:\n  corpus: vua18\n", encoding="utf-16")

    recipe = load_recipe("basicbert", read_keys(tmp_path / "recipe.yaml"))

    assert (recipe.learning_rate, recipe.epochs, recipe.data) == (1e-4, 3, {"corpus": "vua18", "dev_share": 0.1})
