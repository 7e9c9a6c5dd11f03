"""Users' own domains: how words are assigned, and `--domains` in a run and a study."""

import re
import zlib
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from manual import DOCS

import tropes
from tropes.metaphor import own_domains
from tropes.metaphor.own_domains import OwnDomains, load_scheme
from tropes.text.document import Document
from tropes.text.findings import DomainScore, Metaphor, Unit
from tropes_apps.study.store import Study

TOPICS = {
    "war": "war battle army siege front line",
    "weather": "weather season summer winter spring",
    "water": "water river flood spring",
    "plant": "plant rose tree",
    "journey": "journey road path lane",
    "ships": "seafaring ship sail rudder",
}
TOPICS = {topic: words + "".join(f" {topic}{number}" for number in range(9)) for topic, words in TOPICS.items()}
LEXICON = {word: [topic.upper()] for topic, words in TOPICS.items() for word in words.split()}
LEXICON |= {word: ["JOURNEY"] for word in TOPICS["ships"].split()} | {"spring": ["WATER", "WEATHER"]}
LEXICON |= {"fight": ["WAR"], "rise": ["HEIGHT"]}
TEXT = "Prices soared and hopes sank. He attacked her point with some heat."


class TopicVectors:
    """Words of a topic have a cosine of about a half, and others of about none."""

    def __call__(self, words):
        def direction(name):
            return np.random.default_rng(zlib.crc32(name.encode())).normal(size=512)

        topics = [[f"<{topic}>" for topic, own in TOPICS.items() if word in own.split()] for word in words]
        names = [[word, *(own or [f"<{word}>"])] for word, own in zip(words, topics, strict=True)]
        vectors = np.array([sum(map(direction, own)) for own in names])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def assigned(scheme, text, **details):
    """Return the domain of each word. A word's `details` are the fields of its finding."""
    document = Document(text)
    document.scored_words = [
        Metaphor(
            **{"word": one[0], "start": one.start(), "end": one.end(), "lemma": one[0].lower()}
            | {"score": 0.9, "pos": None, "novelty": None}
            | details.get(one[0], {})
        )
        for one in re.finditer(r"\w+", text)
    ]
    OwnDomains(load_scheme(scheme), LEXICON, TopicVectors()).annotate([document])
    return [word.source_domain for word in document.scored_words]


def reading(domain):
    return {"source_domain": domain, "source_domains": [DomainScore(domain, 0.8), DomainScore("PLANT", 0.1)]}


def test_related_words_are_assigned_and_others_lose_their_built_in_domain():
    found = assigned({"conflict": "battle, army"}, "the siege river xyzzy", river=reading("WATER"))

    assert found == [None, "CONFLICT", None, None]


def test_a_narrow_domain_does_not_take_all_of_the_built_in_one():
    assert assigned({"SEAFARING": "ship, sail"}, "rudder lane") == ["SEAFARING", None]


@pytest.mark.parametrize("sense", ["WATER", "WEATHER"])
@pytest.mark.parametrize("listed", ["", "spring"])
def test_the_context_decides_for_an_ambiguous_word(sense, listed):
    scheme = {"WATER": ["river", "flood", listed], "WEATHER": ["summer", "winter", listed]}

    assert assigned(scheme, "spring", spring=reading(sense)) == [sense]


def test_a_listed_word_keeps_its_domain_in_any_form_and_phrase():
    scheme = {"A1": "fought, tree, front lines, give up", "A2": "rose, line"}
    unit = {"unit": Unit("phrasal verb", "give up", 33, 43)}
    forms = {"fights": {"lemma": "fight"}, "rises": {"lemma": "rise"}, "gave": unit, "up": unit}

    found = assigned(scheme, "fights rises line and Front line gave it up", **forms)

    assert found == ["A1", None, "A2", None, "A1", "A1", "A1", None, "A1"]


def test_the_meanings_of_its_words_tell_which_way_a_table_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(own_domains, "WordVectors", TopicVectors)
    file = tmp_path / "domains.csv"
    for text in ("war,battle,army\nwater,river,flood", "WAR,WATER\nBATTLE,RIVER\nARMY,FLOOD"):
        file.write_text(text)
        assert load_scheme(file) == {"WAR": ["battle", "army"], "WATER": ["river", "flood"]}

    file.write_text("war,battle\narmy,siege")
    with pytest.raises(ValueError, match="first column or its first row"):
        load_scheme(file)


@pytest.fixture
def scheme(monkeypatch, tmp_path, tiny_encoder):
    monkeypatch.setattr(own_domains, "ENCODER", str(tiny_encoder))
    # Random vectors are all alike, so only the listed words are to be assigned.
    monkeypatch.setattr(own_domains, "Weights", lambda usual=own_domains.Weights: usual(floor=2))
    monkeypatch.setattr(own_domains, "_SAMPLE", 1)
    (file := tmp_path / "domains.csv").write_text("Domain;Words\nstrife;attacked\nupward;soared, hopes\n")
    return file


def domains_in(findings):
    return {one["word"]: one["source_domain"] for one in findings if one["source_domain"]}


def test_analyze_takes_a_mapping_or_a_file_even_for_a_model_with_no_domains(scheme, tiny_basicbert):
    def found(domains):
        options = {"model": str(tiny_basicbert), "find": "metaphors", "threshold": 0}
        return domains_in(tropes.analyze(TEXT, domains=domains, **options)["metaphors"])

    assert found({"warmth": ["heat"]}) == {"heat": "WARMTH"}
    assert found(scheme) == {"soared": "UPWARD", "hopes": "UPWARD", "attacked": "STRIFE"}


def test_the_table_is_neither_analysed_nor_overwritten_and_its_names_filter(analyze, scheme):
    Path("talk.txt").write_text(TEXT)
    options = [".", "--find", "metaphors", "--threshold", 0, "--domains", scheme]

    done = analyze(*options, "--domain", "strife", "--format", "jsonl")

    assert "STRIFE (1), UPWARD (2)" in done.err
    assert [domains_in(line["metaphors"]) for line in done.lines] == [{"attacked": "STRIFE"}]
    assert "would be overwritten" in analyze(*options, "-o", scheme).err


def test_a_study_keeps_its_scheme_until_it_is_given_another(analyze, scheme, tiny_faceted):
    def update(*arguments):
        done = analyze(*arguments, "--model", tiny_faceted, "--find", "metaphors", "--threshold", 0, "-o", "s.tropes")
        assert done.status == 0, done.err
        with Study(Path("s.tropes")) as study:
            return int(re.search(r"Analysed (\d+)", done.err)[1]), list(study.provenance.source_domains)

    assert update("--text", TEXT) == (1, ["FIRE", "HEIGHT", "WAR", "WATER"])
    assert "tropes analyze -o s.tropes --domains" in analyze("s.tropes", "--domains", scheme).err
    assert update("--domains", scheme) == (1, ["STRIFE", "UPWARD"])
    assert update() == update("--domains", scheme) == (0, ["STRIFE", "UPWARD"])
    assert "UPWARD: soared, hopes" in analyze("s.tropes", "--methods").out

    scheme.write_text("STRIFE: heat\nUPWARD: soared")
    assert update("--domains", scheme)[0] == 1
    (line,) = analyze("s.tropes", "--format", "jsonl").lines
    assert domains_in(line["metaphors"]) == {"soared": "UPWARD", "heat": "STRIFE"}
    assert update("--domains", "built-in") == (1, ["FIRE", "HEIGHT", "WAR", "WATER"])


def test_the_manual_lists_the_domains_of_the_lexicon_and_the_checks():
    def column(package, name, place, *, skip):
        lines = files(package).joinpath(name).read_text(encoding="utf-8").splitlines()[skip:]
        return {one for line in lines for one in line.split("\t")[place].split(",")}

    parts = (DOCS / "domains.md").read_text(encoding="utf-8").split("## Target domains")
    sources, targets = (set(re.findall(r"(?m)^\| ([A-Z]+) \|", part)) for part in parts)
    checks = ("tropes.eval", "metaphor_corpora/domain_checks.tsv")

    assert column("tropes.train", "examples/domain_words.tsv", 1, skip=1) == sources
    assert column(*checks, 1, skip=2) <= sources
    assert column(*checks, 2, skip=2) <= targets | {"-"}
