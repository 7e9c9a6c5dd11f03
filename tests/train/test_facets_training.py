"""The written metaphors, the corpora of spans, and training and scoring the facets on them."""

import re
from pathlib import Path

import pytest
import tiny_corpora
from hypothesis import given, strategies

from tropes.core.layers import IGNORED
from tropes.core.loading import load_pipeline
from tropes.eval.metaphor_corpora import sentence_row
from tropes.eval.metaphor_corpora.spans import read_domain_checks, read_lcc, read_lcc_domains, read_magpie
from tropes.eval.metaphor_corpora.vuamc import Lexical, read_vuamc
from tropes.eval.scoring.dispatch import evaluate_model
from tropes.eval.scoring.lexical import Compared, score_lexical
from tropes.text.findings import Metaphor, Unit
from tropes.train.engine.recipe import Recipe
from tropes.train.metaphor import facet_fitting, written
from tropes.train.metaphor.facet_labels import read_domain_words
from tropes.train.metaphor.refining import corrected_rows
from tropes.train.metaphor.run import train
from tropes.train.metaphor.written import Mark, parse_line, read_written


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    return tiny_corpora.make_span_corpora(tiny_corpora.make_vua20(tmp_path_factory.mktemp("data")))


def test_markup_is_read():
    line = parse_line("It sagged <as if> {storm|2d|WEATHER|-}-tossed, and [[{hit|1|HARM|WORK} the roof]].")

    assert line.words == ["It", "sagged", "as", "if", "storm-tossed", ",", "and", "hit", "the", "roof", "."]
    assert list(filter(None, line.marks)) == [Mark(2, "direct", "WEATHER", None), Mark(1, "indirect", "HARM", "WORK")]
    assert line.signals == [False, False, True, True] + [False] * 7
    assert line.idioms == [IGNORED] * 7 + [1, 1, 1, IGNORED]
    with pytest.raises(ValueError, match="stray"):
        parse_line("A {broken|3|WAR|-} mark.")


def test_written_labels_are_laid_over_a_teachers_scores():
    lines = list(map(parse_line, ["a {tide|2|WATER|-} of {big|0|SIZE|-} lies", "the tides rose"]))
    taught = [sentence_row("", "", line.words, labels=[0.4] * len(line.words)) for line in lines]

    assert [row["labels"] for row in corrected_rows(lines, taught)] == [[0.4, 1, 0.4, 0.7, 0.4], [0.4, 0, 0.2]]


@given(strategies.lists(strategies.tuples(strategies.from_regex(r"[b-f]{1,6}", fullmatch=True), strategies.booleans())))
def test_marks_stay_on_their_words(words):
    line = parse_line(" ".join(f"{{{word}|1|WAR|-}}" if is_marked else word for word, is_marked in words))

    assert list(zip(line.words, map(bool, line.marks), strict=True)) == words


def test_the_examples_use_the_published_domains_and_keep_a_tenth_apart():
    lines, dev = read_written()
    manual = set(re.findall(r"\b[A-Z]{3,}\b", (Path(__file__).parents[2] / "docs/domains.md").read_text("utf-8")))
    marks = [mark for line in lines + dev for mark in line.marks if mark]
    checks = read_domain_checks()

    assert len(lines) > 4000 and 0.08 < len(dev) / len(lines + dev) < 0.13
    used = {name for mark in marks for name in mark[2:]} | {
        name for own in read_domain_words().values() for name in own
    }
    assert used | {one.domain for one in checks} <= manual | {None}
    assert len(checks) == 300 and all(re.fullmatch(r"[\w'-]+", one.words) for one in checks)


def test_spans_are_read_and_no_test_text_is_left_in_training(corpora):
    lcc, domains, idioms = read_lcc(corpora), read_lcc_domains(corpora), read_magpie(corpora)

    assert [len(own) for own in (*lcc.values(), *domains.values())] == [10, 4, 6, 5, 2, 3]
    assert {(one.words, one.is_figurative) for one in lcc["train"]} == {("attacked", True), ("soared.", False)}
    assert {(one.words, one.domain) for one in domains["test"]} == {("attacked", "WAR")}
    assert [(one.words, one.is_figurative) for one in idioms["test"][6:8]] == [
        ("grasps the nettle", True),
        ("grasps the nettle", False),
    ]


def test_a_particle_is_found_apart_from_its_verb(tmp_path):
    units = [("We", "we", "", ""), ("stirred up", "stir up", "mrw", "t-pv1"), ("it", "it", "", "")]
    rows = [("t_s1", word, lemma, mark, "met", "PP", "", unit) for word, lemma, mark, unit in units]
    header = ("Sentence_ID", "Original_Word", "Lemma", "Metaphor", "Type", "Subtype", "MFlag", "xml:id")
    for genre in ("Academic", "Conversation", "Fiction", "News"):
        tiny_corpora.write_csv(tmp_path / f"{genre}.csv", [header, *(rows if genre == "News" else [])])

    (found,) = read_vuamc(tmp_path, [sentence_row("t", "1", ["We", "stirred", "it", "up", "."])])

    verb = Lexical(None, "personification", False)
    assert found == [Lexical("we", None, False), verb, Lexical("it", None, False), verb._replace(verb_back=2), None]


def test_lexical_scores_count_pairs_and_marked_words():
    def word(facts, unit=None, kind="indirect", is_marked=True):
        finding = Metaphor(word="a", start=0, end=1, score=1, pos=None, novelty=0, lemma="a", unit=unit, kind=kind)
        return Compared(finding, is_marked, "t", facts)

    right, wrong, plain = Unit("phrasal verb", "a", 0, 1), Unit("phrasal verb", "a", 0, 1), Lexical("a", None, False)
    direct = Lexical("b", "direct", False)
    words = [word(plain, right), word(plain._replace(verb_back=1), right), word(plain, wrong), word(plain, wrong)]

    scores = score_lexical([*words, word(direct, kind="direct"), word(direct, kind="direct", is_marked=False)])

    assert scores["lemmas"] == {"accuracy": pytest.approx(4 / 6), "words": 6}
    assert [scores[name][key] for name in ("phrasal_verbs", "direct") for key in ("precision", "recall")] == [
        *(0.5, 1),
        *(1, 0.5),
    ]


def test_facets_are_learned_saved_and_scored(corpora, tiny_basicbert, tmp_path, monkeypatch):
    lines = ["{Heat|2|FIRE|EMOTION} rose <like> a {gull|2d|ANIMAL|-}.", "Prices {soared|1|HEIGHT|ECONOMY}."] * 9
    monkeypatch.setattr(written, "_lines", lambda: [*lines, "A {tide|1|WATER|-} [[{turned|1|MOTION|-}]]."])
    monkeypatch.setattr(facet_fitting, "_RATE", 0.02)
    recipe = Recipe(start_from=str(tiny_basicbert), data={"stage": "facets", "dev_share": 0.3})

    train(recipe, corpora, tmp_path / "run")

    tagger = load_pipeline(tmp_path / "run", dtype="float32")
    heat, rose, _, _, gull = tagger("Heat rose like a gull.", threshold=0.0)
    assert heat["salience"] > rose["salience"]
    assert (gull["kind"], gull["signal"]) == ("direct", "like")
    scores = {name: evaluate_model(str(tmp_path / "run"), data=corpora, dataset=name) for name in ("lcc", "magpie")}
    assert scores["lcc"]["shares"]["salience"]["items"] == 6
    assert scores["magpie"]["shares"]["idiom or none"]["items"] == 10
    with pytest.raises(ValueError, match="has not learned salience"):
        evaluate_model(str(tiny_basicbert), data=corpora, dataset="lcc")
