import io
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
import tiny
import torch

import tropes
from tropes.analysis import load_pipeline
from tropes.text.findings import Metaphor
from tropes_apps.scaling import write_corpus

TEXT = (
    "He attacked her point 😀 with some heat.\r\n\r\n"
    "Prices soared — and hopes\r\nsank in the spring. She doesn’t grasp the hook."
)
METAPHORS = ("--text", TEXT, "--format=jsonl", "--find=metaphors")


def metaphor(word, pos, novelty=0.0, start=0):
    return Metaphor(word=word, start=start, end=start + len(word), score=1, pos=pos, novelty=novelty, lemma=word)


def test_a_json_line_is_what_the_library_returns(analyze, tiny_models):
    Path("essay.txt").write_bytes(TEXT.encode("utf-8-sig"))

    (line,) = analyze("essay.txt", "--format", "jsonl", "--threshold", 0.1, "--pun-threshold", 0).lines

    assert line["metaphors"] and line["puns"]
    marks = {one["unit"]["start"] if one["unit"] else one["start"] for one in line["metaphors"]}
    assert line["density"]["all"] == pytest.approx(1000 * len(marks) / line["words"], abs=0.01)
    expected = tropes.analyze(TEXT, threshold=0.1, pun_threshold=0.0, **tiny_models)
    assert line.items() >= {"id": "essay.txt", "source": "essay.txt", **expected}.items()
    assert all(TEXT[one["start"] : one["end"]] == one["word"] for one in line["metaphors"] + line["puns"])


def test_the_terminal_shows_a_puns_two_meanings(analyze):
    outcome = analyze("--text", "Point", "--find=puns", "--pun-threshold=0")

    assert outcome.out.startswith("{Point}\n    pun on Point (")
    assert "      1. " in outcome.out and "      2. " in outcome.out
    assert (outcome.status, outcome.err) == (0, "")


def test_filters_keep_just_what_they_name(analyze):
    def words(*options):
        return analyze(*METAPHORS, "--threshold=0", *options).lines[0]["metaphors"]

    every = words()
    score, novelty = (sorted(one[key] for one in every)[len(every) // 2] for key in ("score", "novelty"))

    assert words("--threshold", score) == [one for one in every if one["score"] >= score] != every
    assert words("--min-novelty", novelty) == [one for one in every if one["novelty"] >= novelty] != every
    assert words("--pos", every[0]["pos"].lower()) == [one for one in every if one["pos"] == every[0]["pos"]]
    assert words("--content-words") == [one for one in every if metaphor(one["word"], one["pos"]).has_content] != every


@pytest.mark.parametrize(
    ("word", "pos", "expected"), [("soared", "VERB", True), ("has", "VERB", False), ("amid", "ADP", False)]
)
def test_content_words_are_of_an_open_class(word, pos, expected):
    assert metaphor(word, pos).has_content is expected


def test_explain_gives_the_models_own_distance_and_counts(analyze, tiny_basicbert):
    text = "He attacked her point."
    pipeline = load_pipeline(tiny_basicbert, "basicbert", dtype="float32")
    output = pipeline.model(**pipeline.processor([text]))
    distances = 1 - torch.cosine_similarity(output.word_vectors, output.basic_vectors, dim=-1)[0, :4]

    (line,) = analyze(
        "--text", text, "--format=jsonl", "--find=metaphors", "--threshold=0", "--explain", "--dtype=float32"
    ).lines

    evidence = [one["explanation"] for one in line["metaphors"]]
    assert [one["distance"] for one in evidence] == pytest.approx(distances.tolist(), abs=1e-3)
    assert (evidence[3]["literal_uses"], evidence[3]["metaphorical_uses"]) == (2, 4)


def test_a_model_without_basic_meanings_gives_no_distance(analyze, tiny_encoder, tmp_path):
    model = tiny.make_basicbert(tmp_path / "student", tiny_encoder, use_basic_mip=False, use_amip=False)
    asked = ("--text", "her point", "--find=metaphors", "--threshold=0", "--explain", "--model", model)

    (line,) = analyze(*asked, "--format=jsonl").lines
    shown = analyze(*asked).out

    assert [one["explanation"]["distance"] for one in line["metaphors"]] == [None, None]
    assert "): in the corpus 2 literal, 4 metaphorical" in shown


def test_explain_covers_every_content_word_unless_it_is_limited(analyze):
    asked = ("--text", "Hopes sank at the point.", "--format=jsonl", "--find=metaphors", "--threshold=0", "--explain")

    (whole,), (limited,) = analyze(*asked).lines, analyze(*asked, "--explain-limit=0").lines

    reasons = [one["explanation"]["reason"] for one in limited["metaphors"]]
    is_explained = [bool(one["explanation"]["paraphrases"]) for one in whole["metaphors"]]
    assert any(is_explained)
    assert is_explained == ["--explain-limit" in reason for reason in reasons]
    assert reasons[2] == "WordNet has no senses for function words. Its basic meaning is: in a particular place."


def test_training_continues_from_a_corrected_workbook(analyze, command, tiny_basicbert):
    rows = analyze("--text", TEXT, "--all-words").rows
    book = openpyxl.Workbook()
    book.active.append(list(rows[0]))
    for row in rows:
        book.active.append(list((row | {"label": int(row["word"] == "hopes"), "checked": "x"}).values()))
    book.save("corrected.xlsx")
    Path("recipe.yaml").write_text("epochs: 12\nhead_learning_rate: 0.02\nprecision: fp32\n")

    trained = command("train", tiny_basicbert, "--data=corrected.xlsx", "--output=mine", "--recipe=recipe.yaml")

    assert trained.status == 0, trained.err
    (line,) = analyze(*METAPHORS, "--model=mine", "--threshold=0").lines
    assert max(line["metaphors"], key=lambda one: one["score"])["word"] == "hopes"


def test_one_broken_file_among_a_hundred_costs_only_itself(analyze):
    Path("corpus").mkdir()
    for number in range(99):
        Path(f"corpus/{number:02}.txt").write_text("Prices soared.")
    Path("corpus/50.docx").write_text("Not a Word file.")

    outcome = analyze("corpus", "--format=jsonl", "--find=metaphors")

    assert [line["id"] for line in outcome.lines] == [f"{number:02}.txt" for number in range(99)]
    assert outcome.status == 1
    assert outcome.err.startswith("Error: corpus/50.docx is damaged")


def test_a_long_input_from_a_pipe_shows_progress_too(analyze, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode() * 200)))

    assert analyze("-", "--density", "--find=metaphors").err.count("Analysing") >= 3


def test_a_long_input_shows_progress_in_a_log(analyze):
    write_corpus(Path("corpus"), TEXT, documents=5)

    outcome = analyze("corpus", "--density", "--find=metaphors")

    assert len(outcome.rows) == 5
    assert 5 <= outcome.err.count("Analysing") <= 10
    assert "100%" in outcome.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give files, a folder or -"),
        (["missing.txt"], "There is no file or folder missing.txt"),
        (["."], "holds no documents"),
        (["--text=Hi", "--find=similes"], "--find takes metaphors, puns"),
        (["--text=Hi", "--pos=verbz"], "--pos knows no 'verbz'"),
        (["--text=Hi", "--threshold=80"], "--threshold must be a number from 0 to 1, not 80"),
        (["--text=Hi", "--min-novelty=nan"], "--min-novelty must be a number from -1 to 1"),
        (["--text=Hi", "--all-words", "--format=html"], "--all-words is for a CSV file"),
        (["--text=Hi", "--resume"], "Name it with -o"),
        (["--text=Hi", "-o", "out.docx"], "End the name in .csv"),
        (["--text=Hi", "-o", "no/out.csv"], "There is no folder no"),
        (["--text=Hi", "-o", "."], "is a folder"),
        (["--text=Hi", "--model=basicburt", "-o", "out.csv"], "There is no model 'basicburt'"),
        (["--text=Hi", "--wordnet=."], "holds no WordNet"),
        (["--text=Hi", "--device=gpu"], "no device 'gpu'"),
        (["--text=Hi", "--device=cuda:99"], "no device 'cuda:99'"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_file(analyze, arguments, message):
    outcome = analyze(*arguments)

    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert message in outcome.err
    assert list(Path().iterdir()) == []


def test_help_and_a_wrong_name_never_wait_for_torch():
    for arguments in (["--help"], ["analyze", "missing.txt"]):
        ran = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "tropes_apps", *arguments], capture_output=True, text=True
        )
        imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}

        assert "typer" in imported and "torch" not in imported


def test_two_processes_write_what_one_writes(analyze, tiny_options):
    write_corpus(Path("corpus"), TEXT, documents=3)
    Path("corpus/broken.pdf").write_text("Not a PDF.")
    Path("corpus/survey.csv").write_text("text\n" + "Hopes sank.\nThe point.\n" * 300)
    options = ["corpus", "--format=jsonl", "--threshold=0.3", "--find=metaphors"]
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc_per_node=2",
        "--standalone",
        "--local_addr=127.0.0.1",
    ]

    two = subprocess.run(
        [*launch, "-m", "tropes_apps", "analyze", *tiny_options, *options],
        capture_output=True,
        text=True,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"},
        timeout=600,
    )

    one = analyze(*options)
    assert len(one.lines) == 603
    assert two.stdout == one.out
    assert two.returncode == 1 and two.stderr.count("broken.pdf is damaged") == 1
