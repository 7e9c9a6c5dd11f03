"""`tropes analyze` into a study and out of it, on the tiny models."""

import random
import re
import shutil
from functools import partial
from pathlib import Path

import pytest
from marked_study import choice

from tropes.text.words import split_words
from tropes_apps.analysis.settings import Settings
from tropes_apps.study.adding import add_documents
from tropes_apps.study.carrying import find_again, unplaced
from tropes_apps.study.store import Study

FILES = {
    "talks/old/a.txt": "Prices soared and hopes sank. He attacked her point with some heat. The boat sank.",
    "talks/old/b.txt": "The dog attacked the postman at the gate.",
    "talks/new/a.txt": "She does not grasp the point of the plan. The banker lost interest.",
}


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def update(analyze):
    """Bring `s.tropes` up to date, and return what that says."""

    def run(*arguments):
        done = analyze(*arguments, "-o", "s.tropes", "--find", "metaphors")
        assert done.status == 0, done.err
        return done.err

    return run


@pytest.fixture
def study(update):
    write(FILES)
    assert "Analysed 3 text(s). Documents: 3 new." in update("talks")
    with Study(Path("s.tropes")) as opened:
        yield opened


def names(study):
    return {entry.name: entry.metadata.get("folder") for entry in study.documents()}


def decided(study):
    words = ((one.entry.name, word) for one in study.readings() for word in one.coded(one.words.checked))
    return [(name, word.word, word.label) for name, word in words]


def test_a_study_gives_what_its_documents_give_with_no_model_and_no_file(analyze, command, tmp_path, tiny_faceted):
    write(FILES)
    analyze = partial(analyze, f"--model={tiny_faceted}")
    assert (
        analyze(tmp_path / "talks", "-o", "s.tropes", "--explain", "--threshold=0.1", "--pun-threshold=0").status == 0
    )
    views = [
        ["--format=jsonl", "--explain", "--threshold=0.1", "--pun-threshold=0"],
        ["--threshold=0", "--content-words", "--min-novelty=-0.1", "--min-salience=0.4", "--pun-threshold=0.3"],
        ["--density", "--threshold=0", "--pos=noun,verb,adj,adv,det,pron", "--find=metaphors"],
        ["--all-words", "--threshold=0.5"],
    ]
    expected = [analyze("talks", *view).out.replace("talks/", "") for view in views]
    assert all(expected) and '"explanation"' in expected[0] and '"PUN"' in expected[0]
    shutil.rmtree("talks")
    expected[-1] = re.sub(r'"[\w-]+ [0-9a-f]{16}"', '""', expected[-1])  # A study's labels need not be the model's.
    assert [command("analyze", "s.tropes", *view).out for view in views] == expected
    stored = Path("s.tropes").read_bytes()
    assert tmp_path.name.encode() not in stored and tmp_path.parent.name.encode() not in stored
    assert [path.name for path in tmp_path.iterdir()] == ["s.tropes"]


def test_only_new_and_edited_documents_are_analysed(study, update):
    assert names(study) == {"new/a.txt": "new", "old/a.txt": "old", "old/b.txt": "old"}
    assert "Analysed 0 text(s). Documents: 3 unchanged." in update("talks")
    write({"talks/new/c.txt": "The gull soared.", "talks/old/b.txt": "The dog slept."})
    assert "Analysed 1 text(s). Documents: 1 new." in update("talks/new/c.txt")
    Path("talks/new/a.txt").unlink()
    assert "Analysed 1 text(s). Documents: 1 edited, 1 unchanged." in update("talks/old")
    assert "Analysed 0 text(s). Documents: 3 unchanged, 1 gone." in update("talks")
    assert names(study) == {"old/a.txt": "old", "old/b.txt": "old", "new/c.txt": "new"}


def test_another_folder_with_the_same_names_is_added_beside_the_first(study, update):
    write({"other/talks/old/a.txt": "Mind the hook.", "letters/x.txt": "Grasp the rope."})
    assert "Documents: 2 new." in update("other/talks", "letters")
    assert list(names(study).items())[2:] == [
        ("talks/old/b.txt", "old"),
        ("talks/old/a.txt (2)", "old"),
        ("letters/x.txt", "letters"),
    ]


def test_a_single_files_folder_is_named_only_if_it_groups_files(update, tmp_path):
    write(FILES | {"private/x.txt": "Grasp the rope."})
    update(tmp_path / "private/x.txt")
    update(*(tmp_path / name for name in FILES))
    study = Study(Path("s.tropes"))
    assert names(study) == {"x.txt": None, "old/a.txt": "old", "old/b.txt": "old", "new/a.txt": "new"}
    assert b"private" not in study.path.read_bytes()
    assert "Documents: 3 unchanged." in update("talks")


def test_decisions_and_metadata_follow_a_file_that_is_renamed_and_a_folder_that_is_moved(study, update, command):
    study.decide("A", [choice(study, 3, "dog", True)])
    write({"years.csv": "file,year\nb,1801\n"})
    command("analyze", "s.tropes", "--metadata", "years.csv")
    Path("talks/old/b.txt").rename("talks/new/c.txt")
    Path("talks").rename("speeches")
    assert "Analysed 0 text(s). Documents: 3 unchanged." in update("speeches")
    assert decided(study) == [("new/c.txt", "dog", True)]
    assert study.entry(3).metadata == {"folder": "new", "year": "1801"}


@pytest.mark.parametrize("name", ["old/a.txt", "old/renamed.txt"])
def test_decisions_are_carried_through_an_edit_and_the_rest_are_named_and_kept(study, update, name):
    study.decide("A", [choice(study, 2, "soared", False), choice(study, 2, "boat", True)])
    study.decide("A", [choice(study, 2, "heat", True)])
    Path("talks/old/a.txt").unlink()
    write({f"talks/{name}": "A title\n\n" + FILES["talks/old/a.txt"].replace("The boat sank", "A boat left")})
    said = update("talks")
    assert "1 decision(s) could not be placed" in said and "A on 'boat'" in said
    assert decided(study) == [(name, "soared", False), (name, "heat", True)]
    study.undo("A")
    edited = next(entry.id for entry in study.documents() if entry.name == name)
    study.decide("A", [choice(study, edited, "soared", True)])
    write({f"talks/{name}": FILES["talks/old/a.txt"]})
    update("talks")
    assert decided(study) == [(name, "soared", True), (name, "boat", True)] and not unplaced(study)


def test_a_word_is_found_again_only_where_it_is_the_same_use():
    chance = random.Random(0)
    for _ in range(100):
        sentences = [
            " ".join(["Use", *(f"w{number}x{at}" for at in range(chance.randint(1, 9)))]) + "." for number in range(8)
        ]
        kept = chance.sample(sentences, 6)
        old, new = " ".join(sentences), "New words. " + "\n".join(kept)
        found = find_again(old, new, {word[1:] for word in split_words(old)})
        assert len(found) == len(split_words(" ".join(kept)))
        assert all(old[start:end] == new[slice(*span)] for (start, end), span in found.items())
        assert all(
            old[end : end + 4] == new[span[1] : span[1] + 4]
            for (start, end), span in found.items()
            if old[start] == "U"
        )
    assert find_again("Yes. Yes. Yes.", "No. Yes. No.", {(5, 8)}) == {}
    assert find_again("Teh sun of a new and happy age rose.", "The sun of a new and happy age rose.", {(31, 35)})


def test_a_new_model_reads_all_the_stored_texts_and_decisions_stay(study, update, command, tiny_basicbert, tmp_path):
    study.decide("A", [choice(study, 3, "dog", True)])
    shutil.rmtree("talks")
    config = shutil.copytree(tiny_basicbert, tmp_path / "mine") / "config.json"
    config.write_text(config.read_text() + "\n")
    assert "Analysed 3 text(s)" in update("--model", "mine")
    assert [one.models["metaphors"].name for one in study.analyses().values()] == ["mine (local)"]
    assert decided(study) == [("old/b.txt", "dog", True)]
    assert "folder named mine" in command("analyze", "--text", "Hopes sank.", "-o", "s.tropes").err
    assert "Analysed 0 text(s)" in update("--model", "mine", "--threshold", "0.25")
    assert "1 new" in update("--model", "mine", "--text", "Hopes sank.") and study.provenance.threshold == 0.25


def test_a_tables_rows_keep_their_decisions_when_they_shift_or_the_table_cannot_be_read(update, analyze):
    write({"rows.csv": "text,party\nHopes sank.,left\nPrices soared.,right\nThe dog slept.,left\n"})
    update("rows.csv")
    study = Study(Path("s.tropes"))
    study.decide("A", [choice(study, 2, "soared", False)])
    write({"rows.csv": "text,party\nPrices soared.,centre\nThe dog slept.,left\n"})
    assert "Analysed 0 text(s). Documents: 2 unchanged, 1 gone." in update("rows.csv")
    write({"rows.csv": "words\nPrices soared.\n"})
    assert analyze("rows.csv", "-o", "s.tropes", "--find=metaphors").status == 1
    assert decided(study) == [("rows.csv#1", "soared", False)] and study.entry(2).metadata["party"] == "centre"


def test_a_sheet_of_metadata_names_what_it_cannot_match(study, update, command):
    rows = [
        "Name;File;Year",
        r"Adams;C:\corpus\old\A.TXT;1797",
        "Polk;b;1845",
        "Grant;a.txt;1869",
        "Taft;z.txt;1909",
    ]
    write({"talks/about.csv": "\n".join(rows)})
    said = update("talks", "--metadata", "talks/about.csv")
    assert "row 4: 'a.txt' could be new/a.txt or old/a.txt" in said and "row 5: 'z.txt' is no document" in said
    assert "1 document(s) have no row in it:\n  new/a.txt" in said
    assert study.entry(2).metadata == {"folder": "old", "Name": "Adams", "Year": "1797"}
    assert [row["source"] for row in command("analyze", "s.tropes", "--density", "--where=year=1845").rows] == [
        "old/b.txt"
    ]


def test_a_stopped_run_is_not_repeated_and_uploads_keep_what_was_finished(command, tiny_models, tmp_path):
    write(FILES)
    settings, paths = Settings(find=("metaphors",), **tiny_models), [tmp_path / "talks"]

    def stop(share):
        if share > 0.5:
            raise KeyboardInterrupt

    for name, root, kept in (("files", None, {}), ("uploads", paths[0], {"new/a.txt": "new"})):
        study = Study(tmp_path / f"{name}.tropes", create=True)
        with pytest.raises(KeyboardInterrupt):
            add_documents(study, paths, settings, progress=stop, root=root)
        assert names(study) == kept
        assert add_documents(study, paths, settings, root=root).analysed == 2 and len(names(study)) == 3
    write({"drop/old/b.txt": "The dog slept."})
    assert add_documents(study, [Path("drop")], settings, root=Path("drop"))[:4] == (0, 1, 0, 0)


def test_mistakes_are_named_and_leave_no_empty_study(study, analyze, command):
    before = study.path.read_bytes()
    for arguments, cause in (
        (["missing.tropes"], "There is no study"),
        (["s.tropes", "talks"], "give it alone"),
        (["s.tropes", "-o", "copy.tropes"], "copy the file"),
        (["talks", "-o", "s.tropes", "--pos=verb"], "leave out --pos"),
        (["s.tropes", "--find=puns"], "not searched for puns"),
        (["s.tropes", "--explain"], "no explanations"),
        (["s.tropes", "--where=folder=none"], "They have: new, old"),
        (["s.tropes", "--by=folder"], "is for a workbook"),
        (["s.tropes", "--all-words", "-o", "words.xlsx"], "does not go with a .xlsx"),
        (["talks", "-o", "s.xlsx", "--by=yaer"], "no column 'yaer'"),
        (["talks", "-o", "s.svg", "--chart=pie"], "no chart 'pie'"),
        (["talks", "-o", "new.tropes", "--model=none"], "There is no model"),
    ):
        done = command("analyze", *arguments)
        assert done.status == 1 and cause in done.err, arguments
    assert study.path.read_bytes() == before and sorted(map(str, Path().iterdir())) == ["s.tropes", "talks"]
