"""The HTML report, in headless Chromium. The workbench shares its text, filters and address."""

import re
from pathlib import Path

import pytest
from chromium import expect, view
from marked_study import choice, marked_study

from tropes.text.findings import Contrast, Explanation, WordSense
from tropes_apps.analysis.settings import Settings
from tropes_apps.study.records import Filters
from tropes_apps.writers.report import Report, write_study_report

EVIDENCE = {
    "contrast": Contrast(0.42, 2, 5),
    "explanation": Explanation(
        WordSense("soar", "", "fly high", "gulls soar", 0), WordSense("soar", "", "grow fast", None, 0)
    ),
}
NOVEL = "".join(f"The boat{number} [sank] and the crew swam for the shore.\n\n" for number in range(3000))
PRINTED = """selectors => {
  dispatchEvent(new Event("beforeprint"));
  const shown = (selector) => [...document.querySelectorAll(`.view:not([hidden]) ${selector}`)];
  const texts = selectors.map((selector) => shown(selector).map((one) => one.textContent));
  dispatchEvent(new Event("afterprint"));
  return texts;
}"""
TOP_LINE = """() => {
  const top = document.querySelector("#place").getBoundingClientRect().bottom;
  const paragraphs = [...document.querySelectorAll("#text p")];
  return paragraphs.find((one) => one.getBoundingClientRect().top > top + 30).textContent;
}"""


@pytest.fixture
def show(page, tmp_path):
    """Open a report, and check afterwards that it asked for no other file."""
    path = tmp_path / "report.html"

    def open_report(*documents, finished=True, paths=()):
        if documents:
            report = Report(Settings(), paths=paths)
            path.write_text(report.head + "".join(map(report.render, documents)) + report.foot * finished, "utf-8")
        page.goto(path.as_uri())
        return page

    yield open_report
    assert {url.partition("#")[0] for url in page.urls} == {path.as_uri()}


@pytest.fixture
def report(show, marked):
    return show(
        marked(
            "😀 Prices [soared] [in] May.\r\nHopes [sank].",
            soared={**EVIDENCE, "novelty": 0.5, "score": 0.95},
            sank={"score": 0.5999, "lemma": "sink"},
            **{"in": {"pos": "ADP"}},
        ),
        marked(
            "The tailor never saw the {[point]} of needles at all.",
            source="jokes.txt",
            point={"pos": "NOUN", "score": 0.7},
        ),
    )


def test_text_totals_and_charts_agree(report):
    expect(report.locator("#text mark")).to_have_text(["soared", "in", "sank", "point"])
    expect(report.locator("#totals")).to_have_text(
        "2 documents · 16 words · 4 metaphors (250.0 per 1,000 words) · 1 pun"
    )
    expect(report.locator("#within button")).to_have_attribute("title", "Part 1 of 1: 500.0 per 1,000 words")
    view(report, "Figures")
    expect(report.locator("#across .value")).to_have_text(["500.0", "100.0"])
    expect(report.locator("#lemmas a")).to_have_text(["in", "point", "sink", "soared"])


def test_filters_act_on_metaphors_and_puns_in_every_view(report):
    for act, words in (
        (lambda: report.get_by_label("Content words only").check(), ["soared", "sank", "point"]),
        (lambda: report.get_by_label("Part of speech").select_option("VERB"), ["soared", "sank"]),
        (lambda: report.locator("[name=novelty]").fill("0.25"), ["soared"]),
        (lambda: report.get_by_text("Reset").click(), ["soared", "in", "sank", "point"]),
        (lambda: report.locator("[name=word]").fill("sink"), ["sank"]),
        (lambda: report.locator("[name=word]").fill(""), ["soared", "in", "sank", "point"]),
        (lambda: report.locator("[name=score]").fill("0.6"), ["soared", "in", "point"]),  # 0.5999 is not rounded up.
        (lambda: report.locator("[name=score]").fill("0.8"), ["soared", "in", "point"]),
        (lambda: report.locator("[name=punScore]").fill("0.95"), ["soared", "in"]),
        (lambda: report.locator("[name=word]").fill("SO"), ["soared"]),
    ):
        act()
        expect(report.locator("#text mark")).to_have_text(words)

    view(report, "Concordance")
    expect(report.locator("#concordance mark")).to_have_text(["soared"])
    view(report, "Figures")
    expect(report.locator("#across .value")).to_have_text(["166.7", "0.0"])
    report.locator("#across button").last.click()
    expect(report.locator("#totals")).to_contain_text("1 document · 10 words · 0 metaphors")


def test_a_pun_leaves_the_metaphor_mark_on_its_word(report):
    soared, point = report.locator("#text mark").first, report.locator("#text mark").last

    expect(point).to_have_css("background-color", soared.evaluate("one => getComputedStyle(one).backgroundColor"))
    expect(point).to_have_css("text-decoration-style", "wavy")


def test_a_word_that_a_filter_unmarks_loses_its_details(report):
    report.locator("#text mark").nth(1).click()
    report.locator("[name=score]").fill("0.8")
    expect(report.locator("#details h2")).to_have_text("in")

    report.get_by_label("Content words only").check()

    expect(report.locator("#details")).to_be_empty()
    expect(report.locator("#more")).to_be_empty()


def test_it_works_from_the_keyboard(report):
    report.get_by_label("Content words only").focus()
    for key in ("Tab", "Enter"):
        report.keyboard.press(key)
    for shown in ("0.42 from its basic meaning", "2 literal, 5 metaphorical", "grow fast", "fly high “gulls soar”"):
        expect(report.locator("#side")).to_contain_text(shown)

    for key in ("End", "ArrowLeft", "ArrowRight"):
        report.keyboard.press(key)
    expect(report.locator("#side")).to_contain_text("point: another meaning")

    report.get_by_role("link", name="Concordance").press("Enter")
    report.get_by_role("button", name="Score").press("Enter")
    expect(report.locator("#concordance mark")).to_have_text(["soared", "in", "point", "point", "sank"])
    report.keyboard.press("Enter")
    expect(report.locator("#concordance mark").first).to_have_text("sank")
    expect(report.locator("th[aria-sort=ascending]")).to_have_text("Score")


def test_it_is_dark_on_a_dark_screen_and_never_on_paper(report):
    report.emulate_media(color_scheme="dark")
    expect(report.locator("body")).to_have_css("background-color", "rgb(20, 23, 26)")

    report.emulate_media(media="print")
    expect(report.locator("body")).to_have_css("color", "rgb(34, 38, 43)")
    expect(report.locator("#filters")).to_be_hidden()


def test_a_phone_shows_the_concordance_with_its_context(report):
    report.set_viewport_size({"width": 360, "height": 640})
    view(report, "Concordance")

    for side in ("left", "right"):  # "The tailor never saw the" and "of needles at all."
        box = report.locator(f"#concordance td.{side}").last.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 360 and box["width"] > 80 and box["height"] < 60
    assert report.locator("main").evaluate("one => one.scrollWidth") <= 360


def test_a_users_markup_stays_text(show, marked):
    markup = "</script><script>document.title='x'</script><img src=x.png><!--"

    page = show(marked(f"{markup} [sank]", source="<b>name.txt"))

    expect(page.locator("#text p")).to_have_text(f"{markup} sank")
    expect(page.locator("#within-name")).to_have_text("<b>name.txt")
    assert page.title() == "Metaphors and puns"


def test_it_names_its_maker_and_no_folder_but_those_that_tell_namesakes_apart(show, marked, tmp_path):
    paths = [Path("/home/private/corpus", name) for name in ("old/a.txt", "new/a.txt", "new/b.txt")]
    documents = [marked("Hopes [sank].", source=str(path)) for path in paths]
    for document, path in zip(documents, paths, strict=True):
        document.id = path.name

    page = show(*documents, paths=paths)

    expect(page.locator("#text h3")).to_have_text(["old/a.txt", "new/a.txt", "b.txt"])
    written = (tmp_path / "report.html").read_bytes()
    assert b"private" not in written
    assert b'<meta name="generator" content="tropes">' in written[:1000]


def test_an_unfinished_report_says_so(show, marked):
    page = show(marked("Hopes [sank]."), finished=False)

    expect(page.get_by_text("the report was not finished")).to_be_visible()


def test_a_novel_is_shown_a_page_at_a_time_and_printed_whole(show, marked):
    page = show(marked(NOVEL + "Hopes [rose].", rose={"novelty": 0.9}), marked("", source="empty.txt"))
    expect(page.locator("#text mark").first).to_be_visible()
    assert page.locator("#app *").count() < 1500

    view(page, "Concordance")
    page.get_by_role("button", name="Novelty").click()
    page.locator("#concordance tbody a").first.click()
    expect(page.locator("#text [aria-current]")).to_have_text("rose")
    expect(page.locator("#text [aria-current]")).to_be_in_viewport()

    paragraphs, marks, (cut,), bars = page.evaluate(PRINTED, ["#text p", "#text mark", "#table-note", "#across .value"])
    assert paragraphs == (NOVEL.replace("[sank]", "sank") + "Hopes rose.").split("\n\n")
    assert (len(marks), cut, bars) == (3001, "These are the first 2,000 of 3,001 rows.", ["100.0", "0.0"])
    expect(page.locator("#view-concordance")).to_be_hidden()


def test_a_column_of_the_position_chart_leads_to_its_own_words(show, marked):
    page = show(marked("😀 [Far] away. " + " ".join(f"w{number}" for number in range(2, 8000))))
    pointed = """() => {
      const pointer = document.querySelector("#pointer").getBoundingClientRect();
      const { offsetNode, offset } = document.caretPositionFromPoint(pointer.right + 12, pointer.top + 12);
      return Number(/w(\\d+)/.exec(offsetNode.data.slice(offset))[1]);
    }"""

    for column in (1, 8, 9, 39, 20):  # No mark is near any of them, and a page runs on past the cut before some.
        page.locator("#within button").nth(column).click()

        expect(page.locator("#pointer")).to_be_in_viewport()
        assert 200 * column - 20 < page.evaluate(pointed) <= 200 * column + 1


def test_the_place_outlasts_filters_reload_and_back(show, marked):
    page = show(marked("Hopes [rose].", source="first.txt"), marked(NOVEL[:40_000].rpartition("\n")[0]))
    page.locator("#text-pager input").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator("#text p").first).to_contain_text("boat160")
    page.locator("main").evaluate("one => one.scrollTo(0, 2000)")
    page.wait_for_url(lambda url: "page" not in url.partition("#")[2])
    line = page.evaluate(TOP_LINE)

    page.locator("[name=word]").fill("zzz")
    page.get_by_label("Document").select_option(label="essay.txt")
    expect(page.locator("#totals")).to_contain_text("1 document")
    assert page.evaluate(TOP_LINE) == line

    page.reload()
    expect(page.locator("[name=word]")).to_have_value("zzz")
    expect(page.get_by_text(line)).to_be_in_viewport()

    page.go_back()
    page.go_back()
    expect(page.locator("[name=word]")).to_have_value("")
    expect(page.locator("#totals")).to_contain_text("2 documents")
    expect(page.get_by_text(line)).to_be_in_viewport()


def test_a_studys_report_follows_its_decisions_and_filters(show, tmp_path):
    text = "Prices [soared] [in pos=ADP] May and hopes [sank score=0.6]. The fog [lifted] with [interest pun=0.8]."
    with marked_study(tmp_path / "s.tropes", {"old/a.txt": text}) as study:
        made = [("soared", False), ("fog", True), ("in", True), ("May", False)]
        study.decide("Ann", [choice(study, 1, word, label, note="<i>sure") for word, label in made])
        write_study_report(study, tmp_path / "report.html", Filters(threshold=0.7, content_words=True))

    page = show()

    expect(page.locator("#text mark")).to_have_text(["fog", "lifted", "interest"])
    expect(page.locator("#totals")).to_contain_text(re.compile(r"2 metaphors \(166.7 per .*\) · 1 pun"))
    expect(page.locator("#text .rejected")).to_have_text(["soared"])  # Not "May", which the model never marked.
    page.locator("#text .rejected").click()
    expect(page.locator("#side")).to_contain_text("Annnot a metaphor<i>sure")
    expect(page.locator("#decision")).to_have_count(0)
