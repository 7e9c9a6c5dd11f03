"""The study file: labels, filters and decisions."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from manual import run_page
from marked_study import choice, marked_study

from tropes_apps.study.carrying import unplaced
from tropes_apps.study.catalog import remove_documents
from tropes_apps.study.records import Choice, Filters
from tropes_apps.study.store import Study

TEXTS = {
    "old/a.txt": "Prices [soared lemma=soar novelty=0.4]. We are [in pos=ADP score=0.6] a storm.",
    "new/b.txt": "The banker lost [interest pun=0.8], and her heart [sank lemma=sink].",
}


@pytest.fixture
def study(tmp_path: Path) -> Study:
    return marked_study(tmp_path / "s.tropes", TEXTS)


def marks(study: Study, **filters: object) -> list[str]:
    readings = list(study.readings(Filters(**filters)))
    found = [word.word for reading in readings for word in reading.coded(reading.words.marked)]
    assert len(found) == sum(words.marked.sum() for words in study.words(Filters(**filters)))
    return found


def test_filters_choose_the_marks(study: Study) -> None:
    assert marks(study) == marks(study, threshold=0.6) == ["soared", "in", "sank"]
    assert marks(study, threshold=0.61) == marks(study, content_words=True) == ["soared", "sank"]
    assert marks(study, pos=("ADP",)) == ["in"]
    assert marks(study, min_novelty=0.4) == ["soared"]
    assert marks(study, documents=frozenset({2})) == ["sank"]
    assert [(entry.metadata, entry.word_count) for entry in study.documents()] == [
        ({"folder": "old"}, 7),
        ({"folder": "new"}, 8),
    ]


def test_a_label_is_the_final_decision_else_the_coders_else_the_models(study: Study) -> None:
    study.decide("A", [choice(study, 1, "soared", False), choice(study, 1, "storm", True, domain=" weather")])
    assert marks(study) == ["in", "storm", "sank"]
    assert marks(study, threshold=1.0) == ["storm"]
    study.decide("B", [choice(study, 1, "soared", True), choice(study, 1, "storm", True, kind="Direct")])
    assert marks(study) == ["soared", "in", "storm", "sank"]
    assert study.coverage() == (15, 2, 0, 1, {"A": 2, "B": 2})
    assert [(word.kind, word.domain) for word in study.read(1).coded()][-1] == ("direct", "WEATHER")
    study.decide("C", [choice(study, 1, "soared", False)], final=True)
    assert marks(study) == ["in", "storm", "sank"]


def test_undo_goes_back_one_action_at_a_time(study: Study) -> None:
    study.decide("A", [choice(study, 1, "storm", True)])
    study.decide("a ", [choice(study, 1, "storm", False), choice(study, 2, "sank", False)])
    study.decide("B", [choice(study, 1, "in", False)])
    assert marks(study) == ["soared"]
    assert len(study.undo("A")) == 2
    assert marks(study) == ["soared", "storm", "sank"]
    study.undo("A")
    assert marks(study) == ["soared", "sank"]
    assert study.undo("A") == []


def test_coders_reject_and_add_puns(study: Study) -> None:
    assert [(pun.score, pun.marked) for pun in study.puns()] == [(0.8, True)]
    study.decide("A", [choice(study, 2, "interest", False, figure="pun"), choice(study, 2, "sank", True, figure="pun")])
    assert [(pun.score, pun.marked) for pun in study.read(2).puns] == [(0.8, False), (None, True)]
    assert marks(study) == ["soared", "in", "sank"]


def test_choices_are_recorded_all_or_none(study: Study) -> None:
    good = choice(study, 1, "storm", True)
    for bad, cause in (
        (good._replace(end=good.end - 1), "has no word from"),
        (good._replace(document=9), "no document 9"),
        (choice(study, 2, "sank", True, kind="odd"), "kind is indirect"),
    ):
        with pytest.raises(ValueError, match=cause):
            study.decide("A", [good, bad])
    assert study.coverage().checked == 0


def test_documents_with_one_text_share_its_decisions_and_a_removed_one_keeps_them(tmp_path: Path) -> None:
    study = marked_study(tmp_path / "s.tropes", {"a": "Hopes [sank].", "b": "Hopes [sank].", "c": "A secret plan."})
    study.decide("A", [choice(study, 1, "sank", False)])
    assert marks(study) == []
    remove_documents(study, [1, 2, 3])
    assert [(one.word, one.decision.label) for one in unplaced(study)] == [("sank", False)]
    assert b"A secret plan" not in study.path.read_bytes()


def test_a_file_that_is_no_study_or_a_newer_one_is_refused_untouched(study: Study, tmp_path: Path) -> None:
    whole = study.path.read_bytes()
    study.database.run("PRAGMA user_version = 3")
    with closing(sqlite3.connect(tmp_path / "other.tropes")) as other:
        other.execute("CREATE TABLE notes (text)")
    (tmp_path / "text.tropes").write_text("Prices soared. " * 20)
    (tmp_path / "cut.tropes").write_bytes(whole[: len(whole) // 2])
    causes = {"s": "format 3.*Upgrade", "other": "not a study", "text": "not a study", "cut": "not copied whole"}
    for name, cause in causes.items():
        before = (path := tmp_path / f"{name}.tropes").read_bytes()
        with pytest.raises(ValueError, match=cause):
            Study(path, create=True)
        assert path.read_bytes() == before


WRITER = """
import os, sys
from pathlib import Path
from tropes_apps.study.records import Choice
from tropes_apps.study.store import Study
import tropes_apps.study.agreement, tropes_apps.study.catalog
study = Study(Path(sys.argv[1]))
words = list(study.read(1).coded())
assert "torch" not in sys.modules
print(flush=True)
for word in words:
    study.decide(sys.argv[2], [Choice(1, word.start, word.end, True)])
study.database.run("PRAGMA cache_size = 1")
with study.changing():
    study.decide(sys.argv[2], [Choice(1, word.start, word.end, False, note="x" * 5000) for word in words])
    os._exit(0)
"""


def test_neither_a_second_writer_nor_a_crash_loses_a_decision(tmp_path: Path) -> None:
    study = marked_study(tmp_path / "s.tropes", {"a": "word " * 40})
    with subprocess.Popen([sys.executable, "-c", WRITER, study.path, "A"], stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        for word in study.read(1).coded():
            study.decide("B", [Choice(1, word.start, word.end, True)])
    assert writer.returncode == 0
    assert study.coverage() == (40, 40, 0, 0, {"A": 40, "B": 40})
    study.decide("B", [choice(study, 1, "word", False)])
    assert [path.name for path in tmp_path.iterdir()] == ["s.tropes"]


def test_the_manuals_program_runs(study: Study, capsys: pytest.CaptureFixture[str]) -> None:
    run_page("studies.md", {'Path("speeches.tropes")': "path"}, path=study.path)
    assert capsys.readouterr().out == "old/a.txt soar 0.9 None\nnew/b.txt sink 0.9 None\n"
