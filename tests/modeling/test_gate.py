import pytest

import tropes
from tropes.pun.gate import pun_cues
from tropes.text.document import Document
from tropes.text.findings import Metaphor

PLAIN = "The committee met on Tuesday and approved the budget for the new library.\n"
JOKE = "The sailor got a boat in the sail.\n"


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
        (JOKE + PLAIN * 9, 1, [JOKE.rindex("sail")]),
        (JOKE + PLAIN * 9, -1, []),
        (JOKE, -1, None),
        (JOKE, -3, []),
        ((JOKE + PLAIN) * 9, 1, None),
        (JOKE + PLAIN * 9, None, None),
    ],
)
def test_prose_is_read_at_its_cues_and_jokes_are_read_whole(text, hint, expected):
    assert pun_cues(hinted(Document(text), {"sail": hint})) == expected


def test_the_locator_reads_only_what_is_cued(tiny_dann):
    document = Document(PLAIN + JOKE + PLAIN, pun_cues=[len(PLAIN) + 4])

    tropes.Analyzer(pun_model=tiny_dann).pun_pipeline.annotate([document], threshold=0.0)

    assert [len(PLAIN) <= pun.start < len(PLAIN + JOKE) for pun in document.puns] == [True]


def test_a_plain_text_loads_no_pun_model_unless_a_threshold_is_given(tiny_basicbert, monkeypatch):
    analyzer, loaded = tropes.Analyzer(model=tiny_basicbert), []
    monkeypatch.setattr(type(analyzer.metaphor_pipeline), "annotate", lambda _, texts, **__: hinted(texts[0], {}))
    monkeypatch.setattr(analyzer, "_load", lambda model: loaded.append(model.name) or analyzer.metaphor_pipeline)

    assert (analyzer(PLAIN)["puns"], loaded) == ([], [])
    analyzer(PLAIN, pun_threshold=0.1)
    assert loaded == ["dann"]
