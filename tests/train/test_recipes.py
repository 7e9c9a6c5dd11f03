"""Which recipe a command takes, the chain of teachers, and what version 0.1 stored."""

import json
from dataclasses import asdict
from pathlib import Path

import nltk
import pytest
import tiny_corpora
import yaml
from own_data import counting_batches, write_data, write_recipe
from transformers import AutoModel

import tropes
from tropes.train import dispatch
from tropes.train.engine.recipe import Recipe, bundled_recipe, change_recipe, load_recipe, read_keys
from tropes.train.metaphor import distilling, pun_gate, run, written

RECIPES = Path(tropes.pretrained("basicbert")).parent / "recipes"
METAPHOR_MODELS = ["basicbert", "basicbert-fast", "basicbert-large"]


@pytest.fixture
def corpora(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tiny_corpora.make_semcor(tmp_path / "nltk"))])
    monkeypatch.setattr(written, "_lines", lambda: ["{Heat|2|FIRE|EMOTION} rose.", "A {tide|1|WATER|-} turned."] * 2)
    monkeypatch.setattr(written, "_read", lambda path: [])
    monkeypatch.setattr(pun_gate, "read_books", lambda: ["The tide turned. The gull soared."])
    monkeypatch.setattr(pun_gate, "written_puns", lambda part: [("He got a boat in the sail.", 21, 25)])
    tiny_corpora.make_semeval(tmp_path / "data")
    return tiny_corpora.make_span_corpora(tiny_corpora.make_vua20(tmp_path / "data"))


@pytest.fixture
def chosen(monkeypatch, tmp_path):
    """Return the recipe that a command would train by."""
    monkeypatch.setattr(run, "train", lambda recipe, *_, **__: recipe)
    return lambda name, **options: dispatch.train_model(
        name, **{"data": tmp_path, "output": tmp_path / "run"} | options
    )


def shrunk(recipe, encoder):
    tiny = {"encoder": str(encoder), "encoder_layers": 0, "frozen_layers": 0, "epochs": 1, "steps_per_epoch": 2}
    teachers = {name: keys | tiny for name, keys in recipe.teachers.items()}
    return change_recipe(recipe, tiny, {"teachers": teachers})


def test_one_command_trains_the_teachers_and_resumes_among_them(corpora, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(dispatch, "bundled_recipe", lambda name: shrunk(bundled_recipe(name), tiny_encoder))
    asked, load = [], distilling.load_pipeline
    monkeypatch.setattr(distilling, "load_pipeline", lambda name, *a, **k: asked.append(name) or load(name, *a, **k))
    folder = tmp_path / "run"

    with counting_batches(stop_at=3):
        dispatch.train_model("basicbert", data=corpora, output=folder)
    with counting_batches() as rest:
        record = dispatch.train_model("basicbert", data=corpora, output=folder)

    teachers = ("large", "large", "taught-large", "taught-base", *["taught-large", "student"] * 2)
    assert len(rest) == 7  # Two steps for each of three teachers, and the one batch that refines.
    assert asked == [str(folder / "teachers" / name) for name in teachers]
    assert {"delta.safetensors", "lexicon.json.gz"} <= {path.name for path in folder.iterdir()}
    assert "pun" in AutoModel.from_pretrained(folder).facets
    assert read_keys(folder / "recipe.yaml") == record["recipe"]
    assert AutoModel.from_pretrained(folder).config.threshold == record["outcome"]["threshold"]


def test_a_chain_that_lacks_semcor_stops_before_it_trains(corpora, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])

    with pytest.raises(FileNotFoundError, match="needs SemCor"):
        run.train(shrunk(bundled_recipe("basicbert-fast"), tiny_encoder), corpora, tmp_path / "run")
    assert not (tmp_path / "run/teachers").exists()


def test_the_bundled_recipes_are_the_plain_ones_under_the_files_that_distil():
    def made(name, file, **teachers):
        return load_recipe(name, read_keys(file and RECIPES / file), data=teachers)

    base, fast, large = (
        {name: change_recipe(Recipe(), keys) for name, keys in bundled_recipe(model).teachers.items()}
        for model in METAPHOR_MODELS
    )

    assert base["large"] == fast["large"] == large["large"] == made("basicbert-large", None)
    assert base["taught-base"] == made("basicbert", "distilled.yaml", teacher="large")
    assert base["taught-large"] == large["taught-large"]
    assert large["taught-large"] == made("basicbert-large", "large-distilled.yaml", teacher="large")
    assert fast["student"] == made("basicbert-fast", "distilled.yaml", teacher="large")
    both = {"teacher": "taught-large", "second_teacher": "taught-base"}
    assert base["student"] == fast["base"] == made("basicbert", "two-teachers.yaml", **both)


@pytest.mark.parametrize("name", METAPHOR_MODELS)
def test_only_the_bare_command_has_teachers(chosen, tmp_path, name):
    (tmp_path / "seed.yaml").write_text("seed: 1")
    own = {"recipe_file": tmp_path / "seed.yaml"}

    assert chosen(name) == chosen(name, recipe_file=Path(tropes.pretrained(name), "recipe.yaml"))
    assert chosen(name).teachers
    for recipe in (chosen(name, **own), chosen(name, data=write_data(tmp_path, "basicbert"), **own)):
        assert (recipe.teachers, recipe.data) == ({}, {"corpus": "vua20", "dev_share": 0.1})
        assert recipe.precision == "auto"


@pytest.mark.parametrize(
    ("name", "data"), [("basicbert", {}), ("basicbert-fast", {"teacher": "basicbert", "taught_sentences": 15000})]
)
def test_a_run_that_an_earlier_version_began_goes_on_by_its_own_recipe(chosen, tmp_path, name, data):
    begun = load_recipe(name, data=data)
    stored = {key: value for key, value in asdict(begun).items() if key not in ("teachers", "teach")}
    record = dict.fromkeys(("seed", "data", "data_fingerprint", "versions", "hardware"), "") | {"recipe": stored}
    (tmp_path / "run").mkdir()
    (tmp_path / "run/run.json").write_text(json.dumps(record))

    assert chosen(name) == begun
    assert chosen("basicbert-large") == bundled_recipe("basicbert-large")


@pytest.mark.parametrize(
    ("removed", "ignored"),
    [
        ({"tables_by_stem": False, "dictionary": "", "averaged_runs": 1, "order": 0}, None),
        ({"dictionary": "wordnet", "averaged_runs": 2, "order": 0}, "data.dictionary and data.averaged_runs"),
    ],
)
def test_a_recipe_and_a_run_with_removed_keys_still_open(tiny_encoder, tmp_path, caplog, removed, ignored):
    recipe = write_recipe(tmp_path, "basicbert", encoder=tiny_encoder, data=removed, epochs=1, steps_per_epoch=1)
    files = {"data": write_data(tmp_path, "basicbert"), "output": tmp_path / "run", "recipe_file": recipe}
    record = dispatch.train_model("basicbert", **files)
    del record["recipe"]["teachers"], record["recipe"]["teach"], record["rows"], record["is_own_data"]
    record["recipe"]["data"] = yaml.safe_load(recipe.read_text())["data"] | {"corpus": "vua20"}
    record["data_fingerprint"] = "0b15842226235e4c"  # As version 0.1 wrote it for these rows.
    (tmp_path / "run/run.json").write_text(json.dumps(record))
    caplog.clear()

    assert dispatch.train_model("basicbert", **files) == record
    said = [f"{path} asks for {ignored}" for path in (recipe, tmp_path / "run/run.json") if ignored]
    assert [message.partition(",")[0] for message in caplog.messages] == said


def test_a_model_with_tables_by_stem_still_loads_and_trains_on(tiny_basicbert, tmp_path):
    model = AutoModel.from_pretrained(tiny_basicbert)
    model.processor.lexicon["by_stem"] = True
    model.save_pretrained(tmp_path / "stems", with_code=False)
    files = {"data": write_data(tmp_path, "basicbert"), "recipe_file": write_recipe(tmp_path, "basicbert", epochs=1)}

    dispatch.train_model(str(tmp_path / "stems"), output=tmp_path / "run", **files)

    first, second = AutoModel.from_pretrained(tmp_path / "run").processor.prepare(["attacks", "attacked"]).word_rows
    assert first == second > 0
