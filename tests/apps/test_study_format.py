"""A study of any released format must always open whole. The files in `tests/studies/` are never written again."""

import json
import shutil
from pathlib import Path

import pytest
from marked_study import marked_document

from tropes.core.identity import model_identity
from tropes_apps.analysis.provenance import inherit
from tropes_apps.analysis.settings import Settings
from tropes_apps.study.agreement import agreement
from tropes_apps.study.carrying import unplaced
from tropes_apps.study.records import Model, Provenance
from tropes_apps.study.scores import put_scores
from tropes_apps.study.store import Study

STUDIES = Path(__file__).parents[1] / "studies"


@pytest.fixture
def study(tmp_path):
    with Study(Path(shutil.copy(STUDIES / "format-1.tropes", tmp_path / "s.tropes"))) as opened:
        yield opened


def as_much_as(found, expected):
    """Drop the keys that a later version adds."""
    if isinstance(expected, dict):
        return {key: as_much_as(found[key], value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [as_much_as(*pair) for pair in zip(found, expected, strict=True)]
    return found


def is_as_it_was(command, name):
    expected = list(map(json.loads, (STUDIES / f"{name}.jsonl").read_text().splitlines()))
    return as_much_as(command("analyze", "s.tropes", "--format=jsonl", "--explain").lines, expected) == expected


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_its_findings_are_what_they_were_and_reading_writes_nothing(command, name):
    Path(shutil.copy(STUDIES / f"{name}.tropes", "s.tropes")).chmod(0o444)

    assert is_as_it_was(command, name)
    assert command("compare", "s.tropes").status == 0
    assert Path("s.tropes").read_bytes() == (STUDIES / f"{name}.tropes").read_bytes()


def test_an_upgrade_is_whole_or_not_at_all_and_keeps_every_decision(study, command):
    before, decisions = study.path.read_bytes(), study.database.run("SELECT * FROM decisions")
    document = marked_document("A [storm salience=0.9 domain=WEATHER] of [interest possible=0.4].")

    with pytest.raises(KeyboardInterrupt), study.changing():
        put_scores(study, document, max(study.analyses()))
        raise KeyboardInterrupt
    assert study.path.read_bytes() == before and is_as_it_was(command, "format-1")

    with Study(study.path) as other:
        put_scores(other, document, max(other.analyses()))
    assert study.database.value("PRAGMA user_version") == 2 and is_as_it_was(command, "format-1")
    assert study.database.run("SELECT * FROM decisions") == decisions and study.coverage().checked == 2


def test_its_metadata_and_decisions_are_what_they_were(study):
    assert {entry.name: entry.metadata for entry in study.documents()} == {
        "new/b.txt": {"folder": "new", "year": "1901"},
        "old/a.txt": {"folder": "old", "year": "1801"},
        "rows.csv#007": {"folder": "talks", "party": "left"},
    }
    assert study.coverage()[1:] == (2, 1, 0, {"A": 2, "B": 2}) and agreement(study).blind == {"A": 2, "B": 0}
    assert [one.word for one in unplaced(study)] == ["boat"]
    assert [one.figure for one in study.undo("B")] == ["pun"]


def test_it_can_be_brought_up_to_date_on_another_machine(study, analyze):
    Path("elsewhere/old").mkdir(parents=True)
    Path("elsewhere/new").mkdir()
    Path("elsewhere/old/a.txt").write_text(study.text(2))
    Path("elsewhere/new/b.txt").write_bytes(study.text(1).encode())
    assert "Documents: 2 unchanged, 1 gone." in analyze("elsewhere", "-o", "s.tropes").err
    assert study.coverage().checked == 2


def test_new_weights_under_an_old_name_do_not_get_the_old_threshold():
    def threshold(identity):
        made = Provenance(models={"metaphors": Model("basicbert-fast", identity)}, threshold=0.25)
        return inherit(made, Settings()).threshold

    assert (threshold(model_identity("basicbert-fast")), threshold("0" * 16)) == (0.25, None)
