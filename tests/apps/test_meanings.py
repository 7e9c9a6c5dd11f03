"""Salience, kinds, domains and units, from a model's findings to every output."""

import csv
import json
import re
from dataclasses import replace
from math import sqrt
from pathlib import Path
from xml.etree import ElementTree

import conllu
import openpyxl
import pytest
from marked_study import choice, marked_document, marked_study

from tropes.text import findings
from tropes_apps.analysis.settings import Settings
from tropes_apps.figures.images import extended_metaphors
from tropes_apps.figures.study_figures import Figures
from tropes_apps.study import records
from tropes_apps.study.labels import refilter
from tropes_apps.study.records import Choice, Filters
from tropes_apps.writers.formats import Format, Layout

WAR = "kind=indirect domain=WAR target=ECONOMY"
IDIOM = "unit=kick_the_can unit_kind=idiom kind=indirect"
TEXTS = {
    "a/war.txt": f"Our [army salience=0.9 pos=NOUN {WAR}] [attacks lemma=attack salience=0.6 {WAR}] debt "
    f"like a [siege salience=0.4 pos=NOUN kind=direct signal=like domain=WAR]. They [gave lemma=give unit=give_up "
    "salience=0.1 kind=indirect domain=HANDLING] it [up unit=give_up pos=PART salience=0.1 kind=indirect].",
    "b/can.txt": f"We [kicked lemma=kick salience=0.8 domain=GAME {IDIOM}] [the pos=DET score=0.2 {IDIOM}] "
    f"[can pos=NOUN {IDIOM}] and lost [interest possible=0.4].",
}


@pytest.fixture
def study(tmp_path):
    with marked_study(tmp_path / "s.tropes", TEXTS) as opened:
        yield opened


def counted(study, **filters):
    return {row.item: row.count for row in Figures(study, Filters(**filters)).frequencies("lemma")}


def marked_words(study, document):
    reading = study.read(document)
    return [word.word for word in reading.coded(reading.words.marked)]


def unit_choice(study, document, word, label, **more):
    return Choice(document, *next(one.span for one in study.read(document).coded() if one.word == word), label, **more)


def save(rows):
    with Path("coded.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return "coded.csv"


def test_a_study_names_things_as_the_models_do():
    assert (records.KINDS, records.UNIT_KINDS, records.STRIKING) == (
        findings.KINDS,
        findings.UNIT_KINDS,
        findings.STRIKING,
    )


@pytest.mark.parametrize(
    ("options", "filters", "words"),
    [
        ((), {}, "army attacks siege gave up"),
        (("--min-salience=0.6",), {"min_salience": 0.6}, "army attacks"),
        (("--kind", "Direct"), {"kind": ("direct",)}, "siege"),
        (("--domain", "handling, Game", "--domain=war"), {"domain": ("HANDLING", "WAR")}, "army attacks siege gave"),
        (("--target-domain=economy", "--pos=verb"), {"target_domain": ("ECONOMY",), "pos": ("VERB",)}, "attacks"),
    ],
)
def test_a_run_and_a_study_give_the_same_line_under_each_filter(study, command, options, filters, words):
    settings, document = Settings(**filters), marked_document(TEXTS["a/war.txt"])
    document.metaphors = [one for one in document.scored_words if one.score > 0.5 and settings.keeps(one)]
    run = json.loads(Layout(format=Format.JSONL).renderer(settings, density_error=10.0).render(document))

    line = command("analyze", "s.tropes", "--format=jsonl", *options).lines[0]

    assert [one["word"] for one in line["metaphors"]] == words.split()
    assert line == run | {"id": "war.txt", "source": "a/war.txt"}
    (everything,), (filtered,) = study.words(), study.words(Filters(**filters))
    assert refilter(everything, Filters(**filters)).counted.tolist() == filtered.counted.tolist()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--domain=wra", "--domain knows no 'WRA'. Choose from: GAME, HANDLING, WAR."),
        ("--domain=economy", "but --target-domain does"),
        ("--target-domain=love", "Choose from: ECONOMY."),
        ("--kind=simile", "Choose from: indirect, direct, personification."),
        ("--min-salience=50", "from 0 to 1"),
    ],
)
def test_an_unknown_name_gets_the_known_ones(study, command, option, message):
    for name in ("analyze", "compare"):
        outcome = command(name, "s.tropes", option)
        assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1) and message in outcome.err


@pytest.mark.parametrize("option", ["--min-salience=0.5", "--kind=direct", "--domain=war", "--striking=3"])
def test_a_model_that_cannot_serve_a_filter_refuses_it(command, option):
    marked_study(Path("old.tropes"), {"a.txt": "Prices [soared]."}).close()
    older = Path(__file__).parents[1] / "checkpoints/format-1/basicbert-whole"

    for source in (["old.tropes"], ["--text=Prices soared.", f"--model={older}", "--find=metaphors", "--threshold=0"]):
        outcome = command("analyze", *source, option)
        assert outcome.status == 1 and f"has not learned what {option.partition('=')[0]} filters by" in outcome.err


def test_a_unit_has_one_row_and_counts_once_in_every_output(study, command):
    rows = command("analyze", "s.tropes", "--format=csv").rows
    command("analyze", "s.tropes", "-o", "all.xlsx")
    header, *sheet = openpyxl.load_workbook("all.xlsx")["Metaphors"].values

    shown = [("gave it up", "give up", "phrasal verb"), ("kicked the can", "kick the can", "idiom")]
    assert [(row["word"], row["lemma"], row["unit"]) for row in rows][3:] == shown
    assert [tuple(row[header.index(name)] for name in ("Word", "Lemma", "Unit")) for row in sheet][3:] == shown
    assert [rows[2][name] for name in ("salience", "kind", "signal", "source_domain")] == [
        "0.4",
        "direct",
        "like",
        "WAR",
    ]
    assert counted(study) == dict.fromkeys(("army", "attack", "siege", "give up", "kick the can"), 1)
    assert [row["metaphors"] for row in command("analyze", "s.tropes", "--density").rows] == ["4", "1"]
    assert command("analyze", "s.tropes", "--format=jsonl").lines[1]["density"] == {"all": 142.86, "VERB": 142.86}


def test_the_annotated_corpora_have_the_new_keys(study, command):
    for ending in ("conllu", "xml"):
        command("analyze", "s.tropes", "-o", f"all.{ending}")
    misc = {one["form"]: one["misc"] for words in conllu.parse(Path("all.conllu").read_text("utf-8")) for one in words}
    tei = {one.text: one.attrib for one in ElementTree.parse("all.xml").iter()}

    assert {"Kind": "direct", "Signal": "like", "Domain": "WAR", "Salience": "0.4000"}.items() <= misc["siege"].items()
    assert {"Unit": "give%20up", "UnitRange": "41:51", "Counted": "No"}.items() <= misc["up"].items()
    assert (misc["army"]["TargetDomain"], misc["interest"]["PossiblePun"]) == ("ECONOMY", "Yes")
    assert "Counted" not in misc["gave"] and "Pun" not in misc["interest"]
    assert (tei["siege"]["type"], tei["siege"]["{urn:tropes}signal"]) == ("lit", "like")
    assert (tei["up"]["{urn:tropes}unit"], tei["up"]["{urn:tropes}counted"]) == ("give up", "false")
    assert tei["interest"]["{urn:tropes}possiblePun"] == "0.4000"


def test_a_decision_on_a_unit_is_one_on_its_words(study):
    study.decide("A", [unit_choice(study, 1, "gave", False), unit_choice(study, 2, "can", True, domain="road")])

    assert (marked_words(study, 1), marked_words(study, 2)) == (["army", "attacks", "siege"], ["kicked", "can"])
    assert counted(study, domain=("ROAD",), threshold=1) == {"kick the can": 1}
    assert study.coverage().checked == 4
    study.undo("A")
    assert "give up" in counted(study) and not study.coverage().checked
    study.decide("A", [unit_choice(study, 2, "can", False)])
    assert "kick the can" not in counted(study, threshold=0)


@pytest.mark.parametrize(
    ("document", "labels", "marks", "lemma", "count"),
    [
        (1, {"gave": False}, [], "give up", 0),
        (1, {"up": False}, ["gave"], "give up", 1),
        (1, {"gave": False, "up": True}, ["up"], "give up", 1),
        (2, {"kicked": False}, ["can"], "kick the can", 1),
        (2, {"the": True}, ["kicked", "the", "can"], "kick the can", 1),
    ],
)
def test_decisions_on_single_words_leave_a_unit_counted_once_at_most(study, document, labels, marks, lemma, count):
    study.decide("A", [choice(study, document, word, label) for word, label in labels.items()])

    assert marked_words(study, document)[3 * (document == 1) :] == marks
    assert counted(study).get(lemma, 0) == count


def test_a_coders_kind_and_domain_go_before_the_models(study, command):
    study.decide(
        "A",
        [
            choice(study, 1, "army", True, kind="direct", domain="crowd"),
            choice(study, 1, "up", None, domain="height", note="!"),
        ],
    )

    army, *_, unit = command("analyze", "s.tropes", "--format=csv", "--where=folder=a").rows

    assert (army["kind"], army["source_domain"], army["domain"]) == ("direct", "CROWD", "CROWD")
    assert (unit["source_domain"], unit["note"]) == ("HEIGHT", "A: !")
    assert counted(study, domain=("WAR",)) == {"attack": 1, "siege": 1}
    assert [row["word"] for row in command("analyze", "s.tropes", "--format=csv", "--domain=Crowd").rows] == ["army"]


def test_a_concordance_comes_back_with_its_units_and_without_the_models_kinds(study, command):
    rows = [row | {"label": ""} for row in command("analyze", "s.tropes", "--format=csv").rows]
    rows[0] |= {"label": "1", "source_domain": "Crowd"}
    rows[1] |= {"label": "1", "domain": "war"}
    rows[3] |= {"label": "0"}

    assert command("import", "s.tropes", save(rows), "--coder=A").status == 0

    said = {word.word: word.verdict[:3] for word in study.read(1).coded() if word.verdict.decisions}
    rejected = dict.fromkeys(("gave", "up"), (False, None, None))
    assert said == {"army": (True, None, "CROWD"), "attacks": (True, None, "WAR"), **rejected}


def test_a_sample_stays_blind_and_the_models_kinds_are_no_coders(study, command):
    command("sample", "s.tropes", "-o", "sample.csv")
    assert not re.search("WAR|ECONOMY|indirect|idiom|give up|salience", Path("sample.csv").read_text("utf-8"))
    rows = command("analyze", "s.tropes", "--all-words", "--domain=war").rows

    command("import", "s.tropes", save([row | {"checked": "x"} for row in rows]), "--coder=A")

    assert [rows[1][name] for name in ("model_kind", "model_domain", "filters")] == ["indirect", "WAR", "domain WAR"]
    assert {word.verdict[1:3] for word in study.read(1).coded()} == {(None, None)}
    assert study.coverage().checked == len(rows)


def test_a_possible_pun_is_listed_and_counts_only_once_a_coder_marks_it(study, command):
    def puns():
        line = command("analyze", "s.tropes", "--format=jsonl").lines[1]
        return [[one["score"] for one in line[name]] for name in ("puns", "possible_puns")]

    assert puns() == [[], [0.4]]
    assert not any(pun.marked for pun in study.puns(Filters(pun_threshold=0)))
    for label, expected in ((True, [[0.4], []]), (False, [[], []])):
        study.decide("A", [choice(study, 2, "interest", label, figure="pun")])
        assert puns() == expected


def test_the_estimate_sums_scores_and_a_settled_word_counts_0_or_1(tmp_path, command):
    study = marked_study(tmp_path / "s.tropes", {"a.txt": "Prices [soared score=0.8] [sky score=0.4 pos=NOUN] high."})

    def estimates(*options):
        line, row = (command("analyze", "s.tropes", one, *options) for one in ("--format=jsonl", "--density"))
        group = command("compare", "s.tropes", "--json", *options).lines[0]["groups"]["all"]
        keys = ("estimated_density", "estimated_density_error")
        return [float(found[key]) for found in (line.lines[0], row.rows[0], group) for key in keys]

    def expected(total, share, variance):
        return pytest.approx([250 * total, sqrt(10**2 * share + 250**2 * variance)] * 3, abs=0.005)

    assert estimates("--threshold=0.9") == expected(1.4, 1, 0.09 + 0.16 + 0.24 + 0.09)
    assert estimates("--pos=verb") == expected(0.8, 0.8 / 1.4, 0.16)
    assert "that pass the filters" in Figures(study, Filters(pos=("VERB",))).table("groups").note
    study.decide("A", [choice(study, 1, word, word == "sky") for word in ("Prices", "soared", "sky")])
    assert estimates() == expected(1.1, 0.1 / 1.4, 0.09)


def test_tables_give_domains_mappings_and_kinds_per_1000_words(tmp_path, command):
    war = f"We [fight {WAR}], [fight {WAR}] and [attack {WAR}] it {{}}."
    road = "We [walk kind=direct domain=JOURNEY] on and on to {}."
    texts = {f"{name}/{n}.txt": text.format(n) for name, text in (("a", war), ("b", road)) for n in range(6)}
    marked_study(tmp_path / "s.tropes", texts).close()

    found = command("compare", "s.tropes", "--by=folder", "--json", "--chart=key-mappings", "-o", "key.svg").lines[0]

    assert found["mappings"] == [
        {
            "item": "ECONOMY as WAR",
            "count": 18,
            "density": pytest.approx(18_000 / 84),
            "range": 6,
            "dp": pytest.approx(0.5),
        }
        | {"lemmas": "fight (12), attack (6)"}
    ]
    assert [(row["item"], row["count"]) for row in found["kinds"]] == [("indirect", 18), ("direct", 6)]
    assert [(row["group"], row["item"]) for row in found["key_domains"]] == [("a", "WAR"), ("b", "JOURNEY")]
    assert found["key_mappings"][0]["density"] == pytest.approx(18_000 / 42)
    assert "ECONOMY as WAR" in Path("key.svg").read_text("utf-8")


def test_the_most_striking_and_the_extended_metaphors_are_listed(study, command):
    line = command("analyze", "s.tropes", "--format=jsonl", "--striking=1").lines[0]
    rows = command("analyze", "s.tropes", "--format=csv", "--striking=5").rows

    assert [one["word"] for one in line["striking"]] == ["army"]
    assert [row["word"] for row in rows] == ["army", "attacks", "kicked the can"]
    assert line["extended_metaphors"] == [
        {"source_domain": "WAR", "start": 4, "end": 34, "lemmas": ["army", "attack", "siege"], "metaphors": [4, 9, 29]}
    ]
    assert [run.passage for run in Figures(study).extended] == ["army attacks debt like a siege"]
    study.decide("A", [choice(study, 1, "siege", False)])
    assert not Figures(study).extended


@pytest.mark.parametrize(
    "change",
    [{"lemma": "army"}, {"source_domain": "FIRE"}, {"salience": 0.4}, {"salience": None}, {"start": 900, "end": 907}],
)
def test_an_extended_metaphor_needs_three_near_lemmas_of_a_domain_and_two_that_strike(change):
    army, attacks, siege = [
        one for one in marked_document(TEXTS["a/war.txt"]).scored_words if one.source_domain == "WAR"
    ]

    assert len(extended_metaphors([army, siege, attacks])) == 1
    assert not extended_metaphors([army, siege, replace(attacks, **change)])
