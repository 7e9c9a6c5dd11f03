import json
import unicodedata
import zipfile
from xml.etree import ElementTree

import conllu
import openpyxl
import pytest
from hypothesis import given, settings, strategies
from marked_study import choice, marked_study
from PIL import Image

from tropes_apps.exports import conllu as our_conllu
from tropes_apps.exports import tei
from tropes_apps.exports.chart_names import CHARTS
from tropes_apps.exports.export import EXPORTS, export
from tropes_apps.readers.sources import find_sources
from tropes_apps.study.records import EVERYTHING, Filters

TEI = "{http://www.tei-c.org/ns/1.0}"
PIECES = [*"ab É#_|=<&>\"'.!\t\r\n\x0c\x85\u2028😀", "co-\nop", "e\u0301"]
TEXTS = {
    "old/a.txt": "Prices [soared lemma=soar]. Time [crept] & he didn't lose [interest pun=0.8]."
    "\n\nIt [fell score=0.6] like rain.",
    "old/b.txt": "=SUM(A1) [sank] <r>\x00\ufffe</r>",
    "$new$ <&>/c.txt": "Hope [soared lemma=soar], [soared lemma=soar] and [soared lemma=soar]. It [soared lemma=soar].",
    "$new$ <&>/empty.txt": "",
}


@pytest.fixture
def study(tmp_path):
    metadata = {name: {"year": str(1800 + n), "=note": "<r>&</r>"} for n, name in enumerate(TEXTS)}
    with marked_study(tmp_path / "s.tropes", TEXTS, metadata) as opened:
        agreed = [
            choice(opened, 1, "crept", True, kind="personification", domain="a|b = c"),
            choice(opened, 1, "rain", True, kind="direct"),
            choice(opened, 1, "fell", False, note="=1+1"),
        ]
        opened.decide("coder-a", [*agreed, choice(opened, 1, "Prices", False)], blind=True)
        opened.decide("coder b", [*agreed, choice(opened, 1, "Prices", True)])
        yield opened


def exported(study, ending, filters=EVERYTHING, **options):
    export(study, path := study.path.with_name(f"out{ending}"), filters, **options)
    return path


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_a_workbook_has_each_table_and_follows_the_coders(study):
    path = exported(study, ".xlsx", by="folder", over="year")
    book = openpyxl.load_workbook(path)

    assert book.sheetnames == [
        *("About", "Density", "Differences", "Trend", "Trend points"),
        *("Key lemmas", "Key domains", "Key mappings", "Key kinds", "Lemmas", "Parts of speech", "Domains", "Mappings"),
        *("Kinds", "Extended metaphors", "Documents", "Checking", "Agreement", "Metaphors", "Puns", "Decisions"),
    ]
    assert {row["Group"]: row["Metaphors"] for row in records(book["Density"])} == {"$new$ <&>": 4, "old": 4}
    assert [(row["Word"], row["Kind"], row["Labelled by"]) for row in records(book["Metaphors"])][:3] == [
        ("soared", None, "model"),
        ("crept", "personification", "coder b, coder-a"),
        ("rain", "direct", "coder b, coder-a"),
    ]
    assert records(book["Puns"])[0]["Meaning 2"] == "interest: meaning 2 of interest"
    assert records(book["Agreement"])[0]["Kappa"] == 0.5
    assert len(records(book["Decisions"])) == 8
    assert book.properties.creator == "tropes"  # By which a later run knows it for no document.


def test_text_in_a_workbook_stays_text(study):
    book = openpyxl.load_workbook(exported(study, ".xlsx"))
    sank = next(row for row in records(book["Metaphors"]) if row["Word"] == "sank")

    assert (sank["Left"], sank["Right"].strip()) == ("=SUM(A1)", "<r>\\x00\\ufffe</r>")
    assert records(book["Documents"])[0]["=note"].strip() == "<r>&</r>"
    assert {cell.data_type for sheet in book for row in sheet.rows for cell in row} == {"s", "n"}


@pytest.mark.parametrize(("rows", "sizes"), [(4, [3, 3, 2]), (5, [4, 4])])
def test_rows_past_excels_limit_go_on_in_another_sheet(study, monkeypatch, rows, sizes):
    monkeypatch.setattr("tropes_apps.exports.workbook.SHEET_ROWS", rows)

    book = openpyxl.load_workbook(exported(study, ".xlsx"))

    assert [len(records(sheet)) for sheet in book if sheet.title.startswith("Metaphors")] == sizes


def test_conllu_has_ten_columns_and_our_labels_in_the_last(study):
    text = exported(study, ".conllu").read_text(encoding="utf-8")
    first, second, third, *_ = sentences = conllu.parse(text)

    assert {line.count("\t") for line in text.splitlines() if line and line[0] != "#"} == {9}
    assert (first.metadata["newdoc id"], first.metadata["meta::year"]) == ("old/a.txt", "1800")
    assert second.metadata["text"] == "Time crept & he didn't lose interest."
    assert "newpar" in third.metadata and "newpar" not in second.metadata
    assert [(one["form"], one["lemma"], one["upos"]) for one in first][1:] == [
        ("soared", "soar", "VERB"),
        (".", ".", "PUNCT"),
    ]
    assert second[1]["misc"] == {
        **{"CheckedBy": "coder%20b,coder-a", "Domain": "A%7CB%20%3D%20C", "Kind": "personification", "Metaphor": "Yes"},
        **{"Novelty": "0.000", "Score": "0.9000", "TokenRange": "20:25"},
    }
    assert [one["form"] for one in third if "Metaphor" in one["misc"]] == ["rain"]
    assert [one["form"] for one in second if "Pun" in one["misc"]] == ["interest"]
    assert len({one.metadata["sent_id"] for one in sentences}) == len(sentences)


def test_tei_marks_words_as_the_amsterdam_corpus_does(study):
    root = ElementTree.parse(exported(study, ".xml")).getroot()
    texts = root.findall(f"{TEI}text/{TEI}group/{TEI}text")
    ids = {one.get("{http://www.w3.org/XML/1998/namespace}id"): one for one in root.iter()}

    assert [one.get("n") for one in texts] == list(TEXTS)
    assert [(one.text, one.attrib) for one in texts[0].findall(f".//{TEI}s/{TEI}w/{TEI}seg")] == [
        ("soared", {"function": "mrw", "type": "met", "resp": "#model", "cert": "0.9000"}),
        ("crept", {"function": "mrw", "type": "met", "subtype": "PP", "resp": "#coder1 #coder2", "ana": "#domain1"}),
        ("interest", {"function": "pun", "resp": "#model", "cert": "0.8000"}),
        ("rain", {"function": "mrw", "type": "lit", "resp": "#coder1 #coder2"}),
    ]
    assert (ids["domain1"].text, ids["coder2"].findtext(f"{TEI}name")) == ("A|B = C", "coder-a")
    assert len(texts[0].findall(f".//{TEI}p")) == 2


@settings(max_examples=25)
@given(text=strategies.lists(strategies.sampled_from(PIECES)).map("".join))
def test_both_corpora_hold_every_visible_character_of_any_text(tmp_path_factory, text):
    with marked_study(tmp_path_factory.mktemp("any") / "s.tropes", {"a\nb.txt": text}) as study:
        sentences = conllu.parse("".join(our_conllu.pieces(study, EVERYTHING)))
        root = ElementTree.fromstring("".join(tei.pieces(study, EVERYTHING)))
    visible = "".join(text.split())

    assert "".join(one["form"] for sentence in sentences for one in sentence) == unicodedata.normalize("NFC", visible)
    assert "".join("".join(one.itertext()) for one in root.iter() if one.tag in (f"{TEI}w", f"{TEI}c")) == visible


def test_every_export_counts_the_same_marks_under_a_filter(study, command):
    filters = Filters(pos=("VERB",))

    assert json.loads(command("compare", "s.tropes", "--pos", "verb", "--json").out)["groups"]["all"]["metaphors"] == 7
    assert len(records(openpyxl.load_workbook(exported(study, ".xlsx", filters))["Metaphors"])) == 7
    assert exported(study, ".conll", filters).read_text(encoding="utf-8").count("Metaphor=Yes") == 7
    assert exported(study, ".xml", filters).read_text(encoding="utf-8").count('function="mrw"') == 7


@pytest.mark.parametrize(
    ("chart", "label"), [*zip(CHARTS[:5], ["$new$ <&> (1)", "Year", "soar", "A|B = C", "4 : 1"], strict=True)]
)
def test_a_chart_shows_names_as_they_are_and_who_checked(study, chart, label):
    root = ElementTree.parse(exported(study, ".svg", by="folder", over="year", chart=chart)).getroot()
    texts = [one.text for one in root.iter("{http://www.w3.org/2000/svg}text")]

    assert label in texts
    assert "were checked by coder b (4) and coder-a (4)" in " ".join(texts)


def test_a_picture_is_fine_enough_to_print(study):
    with Image.open(exported(study, ".png", by="folder")) as picture:
        assert (picture.format, picture.width, round(picture.info["dpi"][0])) == ("PNG", 1950, 300)


def test_the_methods_give_versions_thresholds_and_agreement_and_list_what_they_cite(study):
    text = exported(study, ".txt", Filters(threshold=0.7, content_words=True), by="folder").read_text(encoding="utf-8")
    paragraph, references = text.split("References")

    for fact in (
        "tropes 0.1.0 and the model marked-metaphors (digest 000000000000).",
        "score 0.7 or more; only content words are counted",
        "the rest are model-labelled",
        "“coder-a” labelled 4 words without sight",
        "“coder b” labelled 4 words, 4 of them with the model's labels in sight",
        "75% (Cohen's κ = 0.50",
    ):
        assert fact in paragraph
    assert [line.split(",")[0] for line in references.strip().split("\n\n")] == ["Benjamini", "Gries", "Korn", "Rao"]


@pytest.mark.parametrize("ending", EXPORTS)
def test_no_export_holds_a_path(study, tmp_path, ending):
    path = exported(study, ending)
    content = path.read_bytes()
    if ending == ".xlsx":
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))

    assert len(content) > 500
    assert tmp_path.name.encode() not in content


def test_an_edited_export_is_kept(study):
    exported(study, ".txt").write_text("My own words.")

    assert exported(study, ".txt").read_text(encoding="utf-8").startswith("Methods")
    assert study.path.with_name("out.kept-1.txt").read_text() == "My own words."


@pytest.mark.parametrize("find", ["metaphors", "puns"])
def test_every_export_has_only_the_trope_that_is_asked_for(study, command, tmp_path, find):
    signs = {
        ".conllu": {"metaphors": "Metaphor=Yes", "puns": "Pun=Yes"},
        ".xml": {"metaphors": 'function="mrw"', "puns": 'function="pun"'},
        ".html": {"metaphors": '"score":0.9', "puns": '"pun":{'},
        ".txt": {"metaphors": "Metaphors were identified", "puns": "Puns were located"},
    }
    for ending, own in signs.items():
        command("analyze", "s.tropes", "--find", find, "-o", f"out{ending}", *["--methods"] * (ending == ".txt"))
        written = (tmp_path / f"out{ending}").read_text(encoding="utf-8")
        assert [trope for trope, sign in own.items() if sign in written] == [find], ending

    command("analyze", "s.tropes", "--find", find, "-o", "out.xlsx")
    command("compare", "s.tropes", "-o", "both.xlsx")
    assert {"Metaphors", "Puns"} & set(openpyxl.load_workbook("out.xlsx").sheetnames) == {find.capitalize()}
    assert {"Metaphors", "Puns"} <= set(openpyxl.load_workbook("both.xlsx").sheetnames)


def test_the_words_to_settle_are_those_that_the_filters_count(study, command):
    assert "Wrote 1 word(s)" in command("agree", "s.tropes", "--pos=noun", "-o", "settle.csv").err
    assert "Wrote 0 word(s)" in command("agree", "s.tropes", "--pos=verb", "-o", "settle.csv").err


def test_no_output_of_a_study_is_taken_for_a_document(study, command, tmp_path):
    (tmp_path / "essay.md").write_text("Methods\n\nThe corpus has 3 documents and 40 words. They are short.")
    for ending in (".txt", ".md", ".xlsx", ".html"):
        exported(study, ending)
    command("analyze", "s.tropes", "-o", "view.md")
    for name in ("compare", "agree"):
        (tmp_path / f"{name}.txt").write_text(command(name, "s.tropes").out, encoding="utf-16")
        (tmp_path / f"{name}.json").write_text(command(name, "s.tropes", "--json").out)

    assert [source.path.name for source in find_sources([tmp_path])] == ["essay.md"]
