"""Images, units, domains and possible puns, as the terminal, the demo, the report and the workbench show them."""

import csv
import json
import re

import pytest
from chromium import expect, view
from marked_study import marked_document, marked_study
from running_workbench import as_ann, labels, press, running

from tropes.text.findings import Contrast, Explanation, Paraphrase, Support, Unit, WordSense
from tropes_apps.analysis.settings import Settings
from tropes_apps.readers.own_outputs import is_own_output
from tropes_apps.web.demo_answers import render_result
from tropes_apps.web.page_data import passage_around
from tropes_apps.writers.density import Estimator
from tropes_apps.writers.marks import find_signal
from tropes_apps.writers.report import Report, write_study_report
from tropes_apps.writers.terminal import TerminalView

WAR = "domain=WAR kind=indirect"
TEXT = (
    f"😀 It began. Our [army salience=0.9 {WAR} target=SOCIETY] will [attack salience=0.7 {WAR} target=ECONOMY] debt "
    f"[in pos=ADP salience=0.01] [battle salience=0.4 {WAR} target=ECONOMY]. So it ends.\n\n"
    "We [gave unit=give_up salience=0.2 domain=HANDLING] it [up unit=give_up pos=PART salience=0.1]. "
    "Hope is like a [flame salience=0.95 kind=direct signal=like domain=FIRE]. "
    "He lost [interest pun=0.8] and [change possible=0.9]."
)
MARKS = ["army", "attack", "in", "battle", "gave it up", "flame"]
FIND = ("metaphors", "puns")


def analysed(text=TEXT):
    document = marked_document(text)
    document.source = "<text>"
    document.metaphors = [word for word in document.scored_words if word.score >= 0.5]
    for pun in document.puns:
        pun.meaning.senses[0].support.append(Support("lost", pun.start - 5, pun.start - 1))
    return document


def explained():
    document = analysed()
    senses = (WordSense("army", "", gloss, None, 0) for gloss in ("soldiers", "many people"))
    document.metaphors[0].contrast = Contrast(0.4, 2, 5)
    document.metaphors[0].explanation = Explanation(*senses, None, [Paraphrase("nation", 0.5), Paraphrase("mass", 0.1)])
    return document


def test_the_terminal_tells_images_from_worn_uses_and_counts_a_unit_once(tmp_path):
    terminal = TerminalView(find=FIND, colour=False, striking=2, estimator=Estimator(density_error=10))

    shown = terminal.render(explained())

    assert shown == (
        "😀 It began. Our [[army]] will [[attack]] debt [in] [battle]. So it ends.\n"
        "    army (verb): SOCIETY as WAR; 0.40 from its basic meaning; in the corpus 2 literal, 5 metaphorical\n"
        "      means: nation, mass\n      here:  many people\n      basic: soldiers\n\n"
        "We [gave it up]. Hope is <like> a [[flame]]. He lost {interest} and {change?}.\n"
        "    pun on interest (homographic)\n"
        '      1. interest: meaning 1 of interest (supported by "lost")\n'
        "      2. interest: meaning 2 of interest\n\n"
        "Most striking, by salience:\n"
        "  0.95  FIRE            up. Hope is like a [[flame]]. He lost interest and\n"
        "  0.90  SOCIETY as WAR  😀 It began. Our [[army]] will attack debt in battle.  = nation, mass\n\n"
        "Key: [[an image that a reader would notice]], [a worn metaphor], <the signal of a comparison>, "
        "{a possible pun, not counted?}.\n"
        "Source domains: WAR 3, HANDLING 1, FIRE 1.\n"
        "26 words, [6 metaphors] with [[3 images]], {1 pun}.\n"
        "Metaphors per 1,000 words: 230.8 (verb 192.3, preposition 38.5). "
        "Estimated from all scores: 315.4 +/- 59.7.\n\n"
    )
    (tmp_path / "saved.txt").write_text(shown, "utf-8")
    assert is_own_output(tmp_path / "saved.txt")
    terminal.colour = True
    assert re.sub("\x1b\\[[0-9;]*m", "", terminal.render(explained())) == shown


def test_a_metaphor_between_a_units_words_keeps_its_own_mark(page, tmp_path):
    document = analysed("We [gave salience=0.1] the [burning salience=0.8] issue [up salience=0.1 pos=PART].")
    document.metaphors[0].unit = document.metaphors[2].unit = Unit("phrasal verb", "give up", 3, 28)

    page.goto(saved(document, tmp_path))

    assert "We [gave the [[burning]] issue up]." in TerminalView(find=FIND, colour=False).render(document)
    assert re.findall(r'<mark class="metaphor (\w+)"', render_result(document)) == ["worn", "image", "worn"]
    expect(page.locator("#text p")).to_have_text(document.text)
    page.locator("#text mark.worn mark.image").click()
    expect(page.locator("#details h2")).to_have_text("burning")
    page.locator("[name=salience]").fill("0.5")
    expect(page.locator("#text mark")).to_have_text(["burning"])
    expect(page.locator("#text p")).to_have_text(document.text)


def test_the_demo_shows_the_same():
    html = render_result(analysed())

    assert re.findall(r'<mark class="([^"]+)"[^>]*>([^<]+)', html) == [
        *[("metaphor image", "army"), ("metaphor image", "attack"), ("metaphor worn", "in")],
        *[("metaphor worn", "battle"), ("metaphor worn", "gave it up"), ("metaphor image", "flame")],
        *[("pun", "interest"), ("possible", "change")],
    ]
    for said in ("6 metaphors", "1 pun<", '"signal">like<', "<td>SOCIETY as WAR", "supported by “lost”", "not counted"):
        assert said in html


@pytest.mark.parametrize(
    ("text", "signal", "found"),
    [("Like ice, As\nif * like", "as if", (10, 15)), ("like unlike *", "like", (0, 4)), ("*-like", "like", (2, 6))],
)
def test_a_signal_is_the_nearest_whole_word(text, signal, found):
    assert find_signal(text, signal, text.index("*")) == found


@pytest.mark.parametrize(
    ("text", "passage"),
    [
        ('One. He said "no." A * b! Two.', "A * b!"),
        ("Title\n\nA * b\n\nMore", "A * b"),
        ("* b", "* b"),
        ("abcdefg " * 99 + "*" + " abcdefg" * 99, "abcdefg " * 24 + "*" + " abcdefg" * 24),
    ],
    ids=["sentences", "paragraphs", "ends", "long"],
)
def test_a_passage_ends_with_its_sentence_or_a_word(text, passage):
    assert text[slice(*passage_around(text, text.index("*"), text.index("*") + 1))] == passage


def saved(document, folder):
    report, path = Report(Settings(), density_error=10), folder / "report.html"
    path.write_text(report.head + report.render(document) + report.foot, "utf-8")
    return path.as_uri()


@pytest.fixture
def study(tmp_path):
    with marked_study(tmp_path / "s.tropes", {"a.txt": TEXT}) as study:
        yield study


@pytest.fixture
def workbench(study):
    with running(study.path) as workbench:
        yield workbench


@pytest.mark.parametrize("source", ["report", "study's report", "workbench"])
def test_every_page_shows_and_counts_alike(source, page, study, tmp_path, request):
    write_study_report(study, tmp_path / "study.html")
    urls = {"report": saved(analysed(), tmp_path), "study's report": (tmp_path / "study.html").as_uri()}
    page.goto(urls.get(source) or request.getfixturevalue("workbench").url)

    def shown(selector, *texts):
        expect(page.locator(selector)).to_have_text(list(texts))

    shown("#totals", "1 document · 26 words · 6 metaphors (230.8 per 1,000 words; estimated 315.4 ± 59.7) · 1 pun")
    shown("#text .metaphor", *MARKS)
    shown("#text .image", "army", "attack", "flame")
    shown("#text :is(.signal.shown, .possible)", "like", "change")

    view(page, "Extended")
    shown("#runs h3", "WAR army, attack, battle")
    shown("#runs p", "Our army will attack debt in battle.")
    shown("#runs mark", "army", "attack", "battle")

    view(page, "Domains")
    shown("#domains a", "WAR", "army", "attack", "battle", "FIRE", "flame", "HANDLING", "give up")
    shown("#mappings td:nth-child(-n+2)", "ECONOMY as WAR", "2", "SOCIETY as WAR", "1")
    page.get_by_role("link", name="ECONOMY as WAR").click()
    shown("#concordance mark", "attack", "battle")

    page.get_by_text("Reset").click()
    page.get_by_text("Most striking").click()
    shown("#concordance mark", "flame", "army", "attack", "battle", "gave it up", "in", "interest")
    page.get_by_role("button", name="Domain", exact=True).click()
    shown("#concordance mark", "flame", "gave it up", "attack", "battle", "army", "in", "interest")

    for filters, words in (
        ("salience=0.7", ["army", "attack", "flame"]),
        ("kind=direct", ["flame"]),
        ("domain=FIRE", ["flame"]),
        ("pos=PART", ["gave it up"]),
        ("lemma=give+up", ["gave it up"]),
    ):
        page.evaluate("filters => location.hash = filters", f"view=text&{filters}")
        shown("#text mark", *words)
        expect(page.locator("#totals")).to_contain_text(f"{len(words)} metaphor")
    shown("#text .signal.shown")


def test_a_marks_details_say_what_it_means(page, tmp_path):
    page.goto(saved(explained(), tmp_path))

    for word, details in {
        "army": ["an image", "SOCIETY as WAR", "nation, mass", "Sense heremany people", "Salience0.90"],
        "gave it up": ["phrasal verb “give up” · a worn metaphor"],
        "flame": ["direct, announced by “like”"],
        "interest": ["meaning 1 of interestSupported by “lost”"],
        "change": ["Possibly a pun", "not counted"],
    }.items():
        page.locator("#text").get_by_text(word, exact=True).click()
        expect(page.locator("#details h2")).to_have_text(word)
        said = page.locator("#side").text_content()
        assert [one for one in details if one not in said] == []

    view(page, "Concordance")
    expect(page.locator("#concordance small")).to_have_text(["nation"])


def test_a_coder_decides_a_unit_as_one_and_confirms_the_models_domain(workbench, page, study):
    as_ann(page, workbench)

    page.locator("#text mark").first.click()
    expect(page.locator("#decision [name=domain]")).to_have_attribute("placeholder", "WAR?")
    press(page, "m", "y", "ArrowRight", "ArrowRight", "n")

    expect(page.locator("#text .rejected")).to_have_text(["gave it up"])
    expect(page.locator("#totals")).to_contain_text("5 metaphors")
    confirmed = {"army": (True, "indirect", "WAR"), "attack": (True, None, None)}  # A plain yes vouches for no domain.
    assert labels(study) == confirmed | dict.fromkeys(("gave", "up"), (False, None, None))

    press(page, "u")
    expect(page.locator("#text mark[aria-current]")).to_have_text("gave it up")
    assert labels(study) == confirmed


def test_exports_follow_the_new_filters(workbench):
    message = {"name": "concordance", "ending": ".csv", "domain": "WAR", "target": "ECONOMY", "salience": 0.5}

    _, body, _ = workbench.request("POST", "/api/export", json.dumps(message | {"kind": "indirect"}))

    rows = csv.DictReader(body.decode("utf-8-sig").splitlines())
    assert [row["word"] for row in rows if row["type"] == "metaphor"] == ["attack"]
