"""The workbench: its server on a port of its own, and its page in headless Chromium."""

import csv
import json
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import ANY

import openpyxl
import pytest
from chromium import expect, view
from marked_study import choice, marked_study
from running_workbench import Workbench, as_ann, labels, press, running

from tropes_apps.exports.chart_names import CHARTS
from tropes_apps.study.store import Study
from tropes_apps.workbench.job import Job
from tropes_apps.workbench.results import OFFERS

TEXTS = {
    "old/a.txt": "😀 Prices [soared lemma=soar novelty=0.5] [in pos=ADP] May. Hopes [sank lemma=sink score=0.52].",
    "new/<b>.txt": "The ship [sinks lemma=sink score=0.45] and the fog [lifted]. He lost [interest pun=0.8].",
}
CHARTS_OF_MEANINGS = {
    "mappings": "ECONOMY as WAR",
    "kinds": "personification",
    "key-domains": ">WAR<",
    "key-mappings": "ECONOMY as WAR",
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:
        yield lambda path=None, **settings: stack.enter_context(running(path, **settings))


@pytest.fixture
def study(tmp_path):
    with marked_study(tmp_path / "s.tropes", TEXTS) as study:
        yield study


@pytest.fixture
def workbench(start, study):
    return start(study.path)


def drop(page, *paths):
    """Drag files and folders onto the page from outside the browser."""
    session, data = page.context.new_cdp_session(page), {"items": [], "files": [*map(str, paths)]}
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": 600, "y": 300, "data": data | {"dragOperationsMask": 1}}
        session.send("Input.dispatchDragEvent", event)


def download(page, name, path):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    started.value.save_as(path)
    return openpyxl.load_workbook(path)


def test_a_whole_study_from_dropped_files_to_a_workbook(start, page, tiny_models, tmp_path):
    texts = {"old/a.txt": "Prices soared in May.", "old/b.md": "Hopes *sank* at once.", "new/c.txt": "The fog lifted."}
    for name, text in (texts | {"new/d.doc": "", "new/e.png": ""}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    workbench = start(**tiny_models)
    page.goto(workbench.url)

    page.get_by_label("Name of the study").fill("speeches")
    drop(page, tmp_path / "old", tmp_path / "new")
    expect(page.locator("#job-status")).to_have_text("3 documents added.", timeout=120_000)
    expect(page.locator("#problems li")).to_have_text(
        [re.compile(r"^new/d\.doc is in a format that cannot"), re.compile(r"^Passed over 1 .* e\.png")]
    )

    page.get_by_label("Tick old/a.txt").check()
    page.get_by_label("Tick old/b.md").click(modifiers=["Shift"])
    page.get_by_label("Column", exact=True).fill("century")
    page.get_by_label("Value").fill("19th")
    press(page, "Enter")
    page.get_by_label("century of new/c.txt").fill("20th")

    view(page, "Coders")
    for coder, metaphors in (("Ann", {"soared", "sank", "in"}), ("Bo", {"soared", "sank"})):
        book = download(page, "Download the sample", tmp_path / "sample.xlsx")
        header, *rows = book.worksheets[0].rows
        word, label = ([cell.value for cell in header].index(name) for name in ("word", "label"))
        for row in rows:
            row[label].value = int(row[word].value in metaphors)
        book.save(tmp_path / f"{coder}.xlsx")
        page.get_by_label("Coded by").fill(coder)
        page.get_by_label("Sheet", exact=True).set_input_files(tmp_path / f"{coder}.xlsx")
        page.get_by_role("button", name="Take it in").click()
        expect(page.locator("#message")).to_contain_text(f"Took in 11 labels by {coder}")
    expect(page.locator(".headline b")).to_have_text("0.74")  # (10/11 - 78/121) / (1 - 78/121)

    page.get_by_role("link", name="Settle 1 disagreement").click()
    expect(page.locator("#queue li")).to_contain_text(["Ann: metaphor · Bo: not a metaphor"])
    page.get_by_role("button", name="Metaphor").click()
    page.get_by_label("Your name").fill("Cy")
    press(page, "Enter")
    expect(page.locator("#review-note")).to_have_text("No disagreement is left to settle.")

    view(page, "Compare")
    page.get_by_label("Compare by").select_option("century")
    expect(page.locator(".intervals > span:not(.interval)")).to_have_text(["19th", "375.0", "20th", "0.0"])

    view(page, "Export")
    book = download(page, "Download Workbook", tmp_path / "tables.xlsx")
    rows = [row[:5] for sheet in book for row in sheet.iter_rows(values_only=True)]
    assert ("19th", 2, 8, 3, 375) in rows and ("20th", 1, 3, 0, 0) in rows
    assert all(url.removeprefix("blob:").startswith(workbench.url) for url in page.urls)
    with Study(tmp_path / "speeches.tropes") as study:
        assert study.coverage()[:4] == (11, 11, 1, 0)


def test_marks_are_accepted_rejected_added_and_undone_by_key(workbench, page, study):
    as_ann(page, workbench)
    expect(page.locator("#text h3")).to_have_text(list(TEXTS))

    press(page, "ArrowRight", "y", "n", "n", "Shift+ArrowLeft", "y")  # With no pause, each key meets its own word.
    expect(page.locator("#totals")).to_contain_text(
        re.compile(r"3 metaphors \(187.5 per .*\) · 1 pun · 4 words checked")
    )
    expect(page.locator("#text mark")).to_have_text(["soared", "fog", "lifted", "interest"])

    press(page, "u", "Control+z")
    expect(page.locator("#text [aria-current]")).to_have_text("sank")
    press(page, "d")
    expect(page.locator("#decision").get_by_label("Domain")).to_be_focused()
    page.keyboard.type("yonder")
    page.locator("#text mark").last.click()  # What was typed belongs to the word that was left.
    press(page, "p")
    expect(page.locator("#totals")).to_contain_text("0 puns")

    assert labels(study) == {"soared": (True, None, None), "in": (False, None, None), "sank": (True, None, "YONDER")}
    page.reload()
    expect(page.locator("#text .accepted")).to_have_text(["soared", "sank"])


def test_review_takes_the_least_certain_first_and_all_uses_of_a_lemma(workbench, page, study):
    as_ann(page, workbench)
    view(page, "Review")
    expect(page.locator("#queue [data-word]").first).to_have_text("sank")
    expect(page.locator("#queue [data-word]").nth(1)).to_have_text("sinks")

    page.get_by_role("button", name="Uses of a lemma").click()
    page.get_by_label("Lemma", exact=True).fill("Sank")
    press(page, "Enter")
    expect(page.locator("#queue [data-word]")).to_have_text(["sank", "sinks"])
    expect(page.locator("#queue [aria-current]")).to_be_focused()
    press(page, "n", "y")

    expect(page.locator("#totals")).to_contain_text("2 words checked")
    assert labels(study) == {"sank": (False, None, None), "sinks": (True, None, None)}


def test_rejecting_rows_of_the_concordance_passes_over_none(start, page, tmp_path):
    marked_study(tmp_path / "many.tropes", {"a.txt": " ".join(f"[w{number}]" for number in range(60))}).close()
    as_ann(page, start(tmp_path / "many.tropes"))
    view(page, "Concordance")

    page.locator("#concordance mark").nth(22).click()
    press(page, "n", "y", "n")

    expect(page.locator("#concordance [aria-current]")).to_have_text("w25")
    expect(page.locator("#table-note")).to_have_text("58 rows")


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({}, "soared in sank lifted interest"),
        ({"score": 0.45, "puns": False}, "soared in sank sinks lifted"),
        ({"score": 0.53, "punScore": 0.81}, "soared in lifted"),
        ({"word": " SINK"}, "sank"),
        ({"lemma": "soar"}, "soared"),
        ({"pos": "NOUN"}, "interest"),
        ({"content": True, "doc": "1"}, "soared sank"),
        ({"novelty": 0.1}, "soared"),
        ({"metaphors": False}, "interest"),
        ({"sort": "word"}, "in interest lifted sank soared"),
        ({"sort": "left"}, "lifted sank interest soared in"),
        ({"sort": "right"}, "sank interest lifted soared in"),
        ({"sort": "document"}, "lifted interest soared in sank"),
        ({"sort": "pos"}, "in interest soared sank lifted"),
        ({"sort": "score", "reversed": True}, "soared in lifted interest sank"),
        ({"sort": "score", "offset": 1, "limit": 1}, "interest"),
    ],
)
def test_rows_are_filtered_and_sorted(workbench, query, words):
    answer, totals = workbench.ask("rows", **query), workbench.ask("totals", **query)

    assert [row["word"] for row in answer["rows"]] == words.split()
    assert answer["total"] == totals["metaphors"] + totals["puns"]


def test_figures_count_what_the_filters_show(workbench):
    assert workbench.ask("counts", score=0.4) == [[1, "ADP", 1], [1, "VERB", 2], [2, "VERB", 2]]
    assert workbench.ask("lemmas", score=0.4, limit=2) == {"total": 4, "rows": [["sink", 2, 2], ["in", 1, 1]]}
    assert workbench.ask("lemmas", score=1) == {"total": 0, "rows": []}
    assert workbench.ask("stretches", doc=1) == [{"start": 0, "words": 6, "metaphors": 3}]


def test_a_comparison_shows_the_first_key_lemmas_of_each_group(start, tmp_path):
    texts = {
        f"{name}/{n}.txt": " ".join(f"[{name}{word}] and" for word in [*range(10)] * 3) for name in "ab" for n in "12"
    }
    marked_study(tmp_path / "key.tropes", texts).close()

    tables = start(tmp_path / "key.tropes").ask("compare", by="folder")["tables"]

    (key,) = (table for table in tables if table["name"] == "key_lemmas")
    assert ("".join(row["group"] for row in key["rows"]), key["total"]) == ("a" * 8 + "b" * 8, 20)


def test_it_shows_at_once_what_another_program_decided(workbench, study):
    def estimated(scores):
        return {"density": pytest.approx(1000 * scores / 16), "error": ANY}

    assert workbench.ask("totals") == {"metaphors": 4, "puns": 1, "checked": 0, "estimate": estimated(4.77)}

    study.decide("Bo", [choice(study, 1, "soared", False)])

    assert workbench.ask("totals") == {"metaphors": 3, "puns": 1, "checked": 1, "estimate": estimated(3.87)}


def test_every_export_can_be_downloaded_and_follows_the_decisions(workbench, study, tmp_path):
    study.decide("Bo", [choice(study, 1, "soared", False), choice(study, 2, "fog", True, domain="weather")])
    files = {}
    for name, ending in ((name, ending) for name, offer in OFFERS.items() for ending in offer.endings):
        if name not in ("trend", *CHARTS_OF_MEANINGS, "keyness") and (ending != ".png" or name == "groups"):
            message = json.dumps({"name": name, "ending": ending, "by": "folder", "content": True})
            status, files[name + ending], _ = workbench.request("POST", "/api/export", message)
            assert status == 200, files[name + ending]

    with pytest.raises(ValueError, match="There is nothing to draw"):
        workbench.ask("export", name="keyness", ending=".svg", by="folder")
    rows = csv.DictReader(files["concordance.csv"].decode("utf-8-sig").splitlines())
    assert [row["word"] for row in rows] == ["sank", "fog", "lifted", "interest"]
    assert files["groups.png"].startswith(b"\x89PNG") and b"WEATHER" in files["domains.svg"]
    assert not [name for name, data in files.items() if str(tmp_path).encode() in data]


def test_every_chart_is_offered_and_those_of_meanings_are_drawn(start, tmp_path):
    war, sun = "[hit domain=WAR target=ECONOMY kind=indirect]", "[smile kind=personification]"
    marked_study(tmp_path / "m.tropes", {"a/a.txt": f"We {war} debt. " * 5, "b/b.txt": f"Suns {sun}."}).close()
    workbench = start(tmp_path / "m.tropes")

    assert {name for name, offer in OFFERS.items() if ".svg" in offer.endings} == set(CHARTS)
    for name, shown in CHARTS_OF_MEANINGS.items():
        message = json.dumps({"name": name, "ending": ".svg", "by": "folder"})
        assert shown in workbench.request("POST", "/api/export", message)[1].decode()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ],
    ids=str,
)
def test_it_refuses_other_hosts_and_pages(workbench, headers):
    assert workbench.request("GET", "/", **headers)[0] == 403
    assert workbench.request("POST", "/api/about", **headers)[0] == 403


def test_only_this_runs_page_may_write(workbench, study):
    decision = json.dumps({"coder": "Bo", "doc": 1, "start": 2, "end": 8, "label": True})

    assert workbench.request("POST", "/api/decide", decision, X_Study=None)[0] == 403
    assert b"Reload the page" in workbench.request("POST", "/api/decide", decision, X_Study="earlier")[1]
    assert not labels(study)
    policy = workbench.request("GET", "/")[2]["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_bad_uploads_and_messages_get_one_line_and_change_nothing(start, study, tmp_path):
    workbench = start()
    batch = workbench.ask("batch")
    for name in ("../a.txt", "/a.txt", "b/../../a.txt", "..%5Ca.txt", "a%00.txt", ""):
        status, body, _ = workbench.request("PUT", f"/uploads/{batch}?name={name}", "Hi")
        assert status == 400 and b"cannot be the name" in body
    assert b"200 MB" in workbench.request("PUT", f"/uploads/{batch}?name=a.txt", Content_Length=str(2**30))[1]
    assert not list(workbench.desk.uploads.folder(batch).iterdir())

    for question, message, cause in (
        ("analyze", {"batch": batch, "name": "../out"}, "cannot be the name"),
        ("analyze", {"batch": batch, "name": "s"}, "There is a study s.tropes already"),
        ("open", {"name": str(study.path)}, "Cannot open"),
        ("totals", {}, "no study yet"),
        ("rows", {"limit": 10**6}, "^limit: .* 200.$"),
    ):
        with pytest.raises(ValueError, match=cause):
            workbench.ask(question, **message)
    assert [path.name for path in tmp_path.glob("*.tropes")] == workbench.ask("about")["studies"] == ["s.tropes"]

    workbench.ask("open", name="s.tropes")
    assert len(workbench.ask("about")["documents"]) == 2


def test_a_mistake_names_the_users_file_and_the_pages_field(start, tiny_models):
    workbench = start(**tiny_models)
    batch = workbench.ask("batch")
    workbench.request("PUT", f"/uploads/{batch}?name=news/t.csv", "id,body\n1,Prices soared.\n")
    folder = workbench.desk.uploads.folder(batch)

    workbench.ask("analyze", batch=batch, name="news", puns=False)
    while (job := workbench.ask("job"))["isRunning"]:
        time.sleep(0.1)

    (problem,) = job["problems"]
    assert problem.startswith("news/t.csv has no column 'text'") and problem.endswith("add the file again.")
    assert not folder.exists()


def test_a_job_stops_when_it_next_reports():
    def endless(progress):
        while True:
            progress(0.5)
            time.sleep(0.01)

    job = Job(endless)
    job.stop(wait=True)

    assert job.describe(str)["outcome"].startswith("Stopped.")


def test_the_command_serves_a_study_without_torch_and_ends_on_ctrl_c(study):
    script = "import sys; sys.modules['torch'] = None; from tropes_apps.cli import main; main()"
    arguments = [sys.executable, "-c", script, "open", study.path, "--no-browser", "--port=0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)/", process.stderr.readline())[1])
            workbench = Workbench(type("Page", (), {"token": "none yet"}), port)
            workbench.desk.token = workbench.ask("about")["token"]
            assert workbench.ask("rows")["total"] == 5
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_a_name_that_is_no_studys_is_refused(command):
    Path("notes.tropes").write_text("These are notes, and long enough to be taken for a file.")

    assert "A study's name ends in .tropes" in command("open", "speech.txt").err
    assert "is not a study" in command("open", "notes.tropes").err
    assert "There is no folder" in command("open", "missing/new.tropes").err
