import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from datasets import Dataset, DatasetDict
from hypothesis import given, strategies

from tropes.files.filters import SheetFilters
from tropes.text.findings import Metaphor
from tropes_apps.commands.evaluate import describe

TEXT = "=Yes: prices soared \xad and our ho\xadpes sank \u200b at once. The dog sat at the gate, and she made tea."


@pytest.fixture
def sheet(analyze):
    """Make the rows of `--all-words`, at a threshold that about half of the words pass."""

    def make(*options):
        scores = sorted(float(row["score"]) for row in analyze("--text", TEXT, "--all-words").rows)
        return analyze("--text", TEXT, "--all-words", f"--threshold={scores[len(scores) // 2]}", *options).rows

    return make


@pytest.fixture
def evaluate(command, tiny_basicbert):
    """Save rows as Excel may, and return the figures or else the message."""

    def run(rows, *, model=tiny_basicbert, without=()):
        with Path("sheet.csv").open("w", encoding="utf-16", newline="") as file:
            names = [name for name in rows[0] if name not in without]
            writer = csv.DictWriter(file, names, delimiter=";", extrasaction="ignore")
            writer.writeheader()
            writer.writerows(sorted(rows, key=lambda row: row["word"]))
        outcome = command("evaluate", model, "--data=sheet.csv", "--json")
        return outcome.err if outcome.status else json.loads(outcome.out)

    return run


def by_label(rows):
    return ([row for row in rows if row["label"] == label] for label in "01")


def test_only_checked_and_changed_rows_are_scored(sheet, evaluate):
    rows = sheet()
    zeros, ones = by_label(rows)
    zeros[0]["checked"] = ones[0]["checked"] = "x"
    ones[1]["label"] = "0"

    scores = evaluate(rows)

    assert (scores["targets"], scores["precision"], scores["recall"]) == (3, 0.5, 1)
    assert f"3 of the sheet's {len(rows)} rows count" in scores["note"]


def test_an_ambiguous_sheet_gets_a_reason_and_no_figure(sheet, evaluate, analyze):
    rows = sheet()
    zeros, ones = by_label(rows)
    concordance = analyze("--text", TEXT, "--format=csv", "--find=metaphors", "--threshold=0").rows

    assert "no label was changed, and no row has a mark" in evaluate(rows)
    assert "1 label(s) differ from the model's, and no row has a mark" in evaluate([ones[0] | {"label": 0}, *zeros])
    assert "Every label in sheet.csv is 1" in evaluate(
        ones + [row | {"label": ""} for row in zeros], without=["checked"]
    )
    assert "you agree with 1 of those 2" in evaluate([ones[0] | {"checked": "x"}, ones[1] | {"label": 0}, *zeros])
    assert "Every judged word" in evaluate([ones[0] | {"checked": "x"}, zeros[0] | {"label": 1}])
    assert "is a concordance" in evaluate([row | {"label": 1} for row in concordance])


def test_a_sheet_is_scored_under_its_filters(sheet, evaluate, tiny_basicbert):
    unfiltered = sheet()
    novelties = sorted(float(row["novelty"]) for row in unfiltered if row["label"] == "1")
    rows = [row | {"checked": "x"} for row in sheet(f"--min-novelty={(novelties[0] + novelties[-1]) / 2:.4f}")]
    assert 0 < sum(row["label"] == "1" for row in rows) < sum(row["label"] == "1" for row in unfiltered)
    twin = shutil.copytree(tiny_basicbert, "twin")
    Path(twin, "config.json").write_text(Path(twin, "config.json").read_text() + "\n")

    for model in (tiny_basicbert, twin):
        scores = evaluate(rows, model=model)
        assert (scores["f1"], scores["targets"]) == (1, len(rows))
        assert "; min-novelty" in scores["note"]
    # Only the model that made the sheet is taken at the sheet's word.
    flipped = [row | {"model_label": 1 - int(row["label"])} for row in rows]
    assert (evaluate(flipped)["accuracy"], evaluate(flipped, model=twin)["accuracy"]) == (0, 1)


def test_every_labelled_row_of_a_sheet_without_checks_counts(analyze, evaluate):
    rows = analyze("--text", TEXT, "--all-words").rows
    rows[0]["label"] = ""

    scores = evaluate(rows, without=["checked", "model_label", "model", "filters"])

    assert (scores["targets"], scores["accuracy"]) == (len(rows) - 1, 1)


def test_invisible_items_of_a_word_list_break_nothing(command, tiny_basicbert):
    row = {"tokens": ["\xad", "Prices", "\u200b", "soa\xadred", "", "\ufeff"], "labels": [0, 0, 0, 1, 0, 0]}
    Path("words.jsonl").write_text(json.dumps(row) + "\n" + json.dumps({"tokens": ["\u200b"], "labels": [0]}))
    Path("recipe.yaml").write_text("epochs: 1\nprecision: fp32\n")

    scored = command("evaluate", tiny_basicbert, "--data=words.jsonl", "--json")
    trained = command("train", tiny_basicbert, "--data=words.jsonl", "--output=mine", "--recipe=recipe.yaml")

    assert (json.loads(scored.out)["targets"], json.loads(scored.out)["metaphors"]) == (7, 1)
    assert trained.status == 0, trained.err


def test_a_dataset_is_trained_on_one_split_and_scored_on_the_other(command, tiny_basicbert):
    rows = {"train": (["Our", "hopes", "sank"], ["O", "O", "B-MET"]), "test": (["It", "soared"], ["O", "B-MET"])}
    splits = {name: Dataset.from_dict({"tokens": [words], "ner_tags": [tags]}) for name, (words, tags) in rows.items()}
    DatasetDict(splits).save_to_disk("data")
    Path("recipe.yaml").write_text("epochs: 1\nprecision: fp32\n")

    trained = command("train", tiny_basicbert, "--data=data", "--output=mine", "--recipe=recipe.yaml")
    scored = command("evaluate", "mine", "--data=data", "--json")

    assert trained.status == 0 and "Reading the split 'train'" in trained.err, trained.err
    assert json.loads(scored.out)["targets"] == 2


def test_saving_for_a_hub_id_is_refused_before_any_work(command):
    outcome = command("evaluate", "lab/model", "--data=.", "--save")

    assert outcome.status == 1 and "lab/model is no folder" in outcome.err
    assert not Path("lab").exists()


def test_a_share_of_nothing_is_no_zero():
    nothing = {"precision": 0, "recall": 0, "f1": 0, "targets": 4}
    groups = {"A": (0, 1), "B": (1, 0.75), "C": (0, 0.75), "D": (1, 0.5)}
    by_pos = {name: nothing | {"metaphors": gold, "accuracy": right} for name, (gold, right) in groups.items()}

    lines = describe({"dataset": "sheet", "by_pos": by_pos}).splitlines()[1:]

    assert [" ".join(line.split()[2:5]) for line in lines] == ["- - -", "- 0.0 0.0", "0.0 - 0.0", "0.0 0.0 0.0"]


@given(
    strategies.builds(
        SheetFilters,
        strategies.none() | strategies.floats(0, 1),
        strategies.sampled_from([(), ("VERB",), ("NOUN", "ADP")]),
        strategies.booleans(),
        strategies.none() | strategies.floats(-1, 1),
        strategies.none() | strategies.floats(0, 1),
        strategies.sampled_from([(), ("direct", "personification")]),
        *[strategies.lists(strategies.text("AÉ ;%", min_size=1), max_size=2).map(tuple)] * 2,
    )
)
def test_filters_come_back_from_their_cell(filters):
    assert SheetFilters.from_cell(str(filters), "row 2") == filters


def test_a_sheets_filters_mark_from_their_threshold_and_refuse_a_model_that_cannot_serve_them():
    word = Metaphor(word="road", lemma="road", start=0, end=4, score=0.5, pos="NOUN", novelty=0.0)
    knowing = replace(word, salience=0.7, source_domain="JOURNEY")

    marks = [SheetFilters(least, domain=(name,)) for least, name in [(None, "JOURNEY"), (0.6, "JOURNEY"), (0, "WAR")]]

    assert [one.marks(knowing, saved_threshold=0.5) for one in marks] == [True, False, False]
    for filters in (marks[0], SheetFilters(min_salience=0), SheetFilters(kind=("direct",))):
        with pytest.raises(ValueError, match="has not learned"):
            filters.marks(word, saved_threshold=0.5)
