import csv
import io
import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, strategies

from tropes.text.findings import Contrast, Explanation, WordSense
from tropes_apps.analysis.settings import Settings
from tropes_apps.writers.formats import Format, Layout
from tropes_apps.writers.json_lines import JsonLines
from tropes_apps.writers.spreadsheets import Concordance, Densities, context
from tropes_apps.writers.terminal import TerminalView

TEXT = "Prices [soared].\r\nHe got the {[point]} at\r\nonce."
FIND = ("metaphors", "puns")


def table(sheet, analysis, delimiter=","):
    text = sheet.head + sheet.render(analysis)
    assert text.startswith("\ufeff")  # Without it, Excel reads Windows-1252.
    return list(csv.DictReader(io.StringIO(text[1:], newline=""), delimiter=delimiter))


def test_the_terminal_shows_findings_without_colour(marked):
    assert TerminalView(find=FIND, colour=False).render(marked(TEXT)) == (
        "== essay.txt ==\n"
        "Prices [soared].\n"
        "He got the {[point]} at\n"
        "    pun on point (homographic)\n"
        "      1. point: one meaning\n"
        "      2. point: another meaning\n"
        "once.\n\n"
        "8 words, [2 metaphors], {1 pun}.\n"
        "Metaphors per 1,000 words: 250.0 (verb 250.0).\n\n"
    )


def test_colour_changes_nothing_else(marked):
    plain, coloured = (TerminalView(find=FIND, colour=colour).render(marked(TEXT)) for colour in (False, True))

    assert plain != coloured
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured) == plain


def test_the_concordance_has_a_row_for_each_finding(marked):
    soared, point, pun = table(Concordance(), marked(TEXT))

    assert soared == {
        **{"source": "essay.txt", "id": "essay.txt", "start": "7", "end": "13", "type": "metaphor"},
        **{"left": "Prices", "word": "soared", "right": ". He got the point at once.", "pos": "VERB"},
        **{"score": "0.9", "novelty": "-0.25", "kind": "", "meaning_1": "", "meaning_2": "", "lemma": "soared"},
        **dict.fromkeys(("salience", "signal", "unit", "source_domain", "target_domain", "paraphrase"), ""),
        **{"support_1": "", "support_2": ""},
    }
    assert (point["type"], pun["type"], pun["meaning_2"]) == ("metaphor", "pun", "point: another meaning")


def test_semicolons_come_with_decimal_commas(marked):
    assert table(Concordance(semicolons=True), marked(TEXT), ";")[0]["novelty"] == "-0,25"


def test_evidence_is_shown_in_the_terminal_and_the_concordance(marked):
    senses = [WordSense("soar", "", *one, 0) for one in (("fly high", "gulls soar"), ("grow fast", None))]
    analysis = marked(TEXT, soared={"contrast": Contrast(0.4, 2, 5), "explanation": Explanation(*senses)})

    row = table(Concordance(explain=True), analysis)[0]

    assert list(row.values())[15:22] == ["0.4", "2", "5", "grow fast", "", "fly high", "gulls soar"]
    assert (
        "    soared (verb): 0.40 from its basic meaning; in the corpus 2 literal, 5 metaphorical\n"
        '      here:  grow fast\n      basic: fly high ("gulls soar")\n'
    ) in TerminalView(find=FIND, colour=False).render(analysis)


def test_density_is_counted_by_part_of_speech(marked):
    (row,) = table(Densities(find=FIND), marked(TEXT, point={"pos": "NOUN"}))

    counts = {"words": 8, "metaphors": 2, "puns": 1, "per_1000_words": 250, "NOUN": 125, "VERB": 125, "ADP": 0}
    assert {name: float(row[name]) for name in counts} == counts


@given(words=strategies.lists(strategies.text("abc", min_size=1, max_size=20), min_size=1, max_size=30))
def test_context_is_whole_words(words):
    side = " ".join(words)

    found = context(f"{side} x {side}", len(side) + 1, len(side) + 2)

    left, right = found["left"].split(), found["right"].split()
    assert left and (left, right) == (words[-len(left) :], words[: len(right)])


@pytest.mark.parametrize("name", list(Format))
def test_markup_formulas_and_escape_codes_stay_text(marked, name):
    source = "=cmd</script>\x1b]0;title\x07\udcff.txt"
    document = marked("=SUM(A1) [soared] @home <script>x</script> \x1bc \x9b2J \u202e", source=source)
    renderer = Layout(format=name).renderer(Settings())

    text = renderer.render(document)

    assert "soared" in text
    assert not re.search("[\x07\x1b\x9b\u202e\udcff]", text)
    if name == Format.CSV:
        (cells,) = csv.reader(io.StringIO(text, newline=""))
        assert [cell[:2] for cell in cells if cell.startswith(("'", "=", "@"))] == ["'=", "'=", "'=", "'@"]
    if name == Format.HTML:
        assert text.count("<") == 2
    if name == Format.JSONL:
        assert json.loads(text)["source"] == source


def test_extracted_text_comes_with_its_offsets(marked):
    document = marked(TEXT)

    assert "text" not in json.loads(JsonLines(find=FIND).render(document))
    assert json.loads(JsonLines(find=FIND).render(replace(document, is_extracted=True)))["text"] == document.text
