from math import exp
from types import SimpleNamespace

import pytest

import tropes
from tropes.pun.gate import doubt_names, read_gate
from tropes.text.document import Document
from tropes.text.findings import Metaphor, Pun, PunGate

PLAIN = "The committee met on Tuesday and approved the budget for the new library.\n"
JOKE = "The sailor got a boat in the sail.\n"
SAIL = JOKE.rindex("sail")


def hinted(document, hints):
    """Annotate a document as a metaphor model would."""
    document.scored_words = [
        Metaphor(word=word, start=start, end=end, score=0, pos=None, novelty=0, lemma="", pun_hint=hints.get(word, -9))
        for sentence in document.sentences
        for word, start, end in sentence
    ]
    return document


@pytest.mark.parametrize(
    ("text", "hint", "expected"),
    [
        (JOKE + PLAIN * 9, 1, ([SAIL], False)),
        (JOKE + PLAIN * 9, -1, ([], False)),
        (JOKE, -1, ([], True)),
        (JOKE, -3, ([], False)),
        (JOKE + PLAIN * 4 + JOKE * 2, 1, ([SAIL, *(SAIL + len(PLAIN * 4 + JOKE * n) for n in (1, 2))], True)),
    ],
)
def test_prose_is_read_at_its_cues_and_jokes_are_read_whole(text, hint, expected):
    gate = read_gate(hinted(Document(text), {"sail": hint}))

    assert (gate.cues, gate.is_open) == expected
    assert gate.hints == [hint] * len(gate.cues)


def test_the_locator_reads_only_what_is_cued(tiny_dann):
    document = Document(PLAIN + JOKE + PLAIN, pun_gate=PunGate([len(PLAIN) + 4], [1], is_open=False))

    tropes.Analyzer(pun_model=tiny_dann).pun_pipeline.annotate([document], threshold=0.0)

    assert [len(PLAIN) <= pun.start < len(PLAIN + JOKE) for pun in document.puns] == [True]


@pytest.mark.parametrize(("hint", "added"), [(2, 1.5), (60, 4.5)])
def test_a_cue_raises_the_odds_by_its_strength_up_to_a_limit(tiny_dann, hint, added):
    documents = [Document(JOKE, pun_gate=PunGate(cues, [hint], is_open=True)) for cues in ([], [SAIL])]

    tropes.Analyzer(pun_model=tiny_dann).pun_pipeline.annotate(documents, threshold=0.0)

    alone, agreed = (one.puns[0].score / (1 - one.puns[0].score) for one in documents)
    assert agreed == pytest.approx(exp(added) * alone)


def test_a_plain_text_loads_no_pun_model_unless_the_threshold_is_lowered(tiny_basicbert, monkeypatch):
    analyzer, loaded = tropes.Analyzer(model=tiny_basicbert), []
    monkeypatch.setattr(type(analyzer.metaphor_pipeline), "annotate", lambda _, texts, **__: hinted(texts[0], {}))
    monkeypatch.setattr(analyzer, "_load", lambda model: loaded.append(model.name) or analyzer.metaphor_pipeline)

    assert (analyzer(PLAIN)["puns"], analyzer(PLAIN, pun_threshold=0.99)["puns"], loaded) == ([], [], [])
    analyzer(PLAIN, pun_threshold=0.1)
    assert loaded == ["dann"]


@pytest.mark.parametrize("explain", [False, True])
def test_a_near_miss_in_prose_is_explained_only_on_request(
    tiny_basicbert, tiny_pun_gloss, tiny_wordnet, monkeypatch, explain
):
    analyzer = tropes.Analyzer(model=tiny_basicbert, gloss_model=tiny_pun_gloss, wordnet=tiny_wordnet)
    near_miss = Pun(word="sail", start=SAIL, end=SAIL + 4, score=0.5)
    monkeypatch.setattr(type(analyzer.metaphor_pipeline), "annotate", lambda _, one, **__: hinted(one[0], {"sail": 1}))
    analyzer.pun_pipeline = SimpleNamespace(annotate=lambda one, **_: one[0].possible_puns.append(near_miss))

    (possible,) = analyzer(JOKE + PLAIN * 9, explain=explain)["possible_puns"]

    assert (len(possible["senses"]), "explain" in (possible["reason"] or "")) == (2 * explain, not explain)


def test_a_pun_on_a_name_is_only_possible():
    puns = [Pun(word=word, start=start, end=start + 4, score=0.99) for start, word in enumerate(["Sail", "sale"])]
    document = Document(JOKE, puns=puns)

    doubt_names(document)

    assert (document.possible_puns, document.puns) == (puns[:1], puns[1:])
