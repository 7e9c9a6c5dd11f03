import pickle
import re
import runpy
import shutil
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

import pytest
import spacy
from marked_study import marked_document
from spacy.tokens import Doc, DocBin

import tropes
from tropes.core import loading

TEXT = "Prices soared, and he didn't see the point."
MANUAL = Path(__file__).parents[2] / "docs/spacy.md"


def make(models, language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe("tropes", config=models | {"threshold": 0.0, "pun_threshold": 0.0} | config)
    return nlp


def spans(doc):
    return [(span.text, span.label_) for span in doc.spans["sc"]]


@pytest.fixture(scope="module")
def nlp(tiny_models):
    return make(tiny_models)


def test_spacy_finds_the_component_without_importing_the_models(monkeypatch):
    (point,) = entry_points(group="spacy_factories", name="tropes")
    monkeypatch.setattr(spacy.Language, "factory", lambda *_, **__: lambda function: function)
    for name in [name for name in sys.modules if name.partition(".")[0] in ("tropes", "torch", "transformers")]:
        monkeypatch.setitem(sys.modules, name, None)  # Importing it now fails.

    assert point.attr in runpy.run_path(find_spec(point.module).origin)


def test_the_findings_are_those_of_analyze_and_displacy_shows_them(nlp, tiny_models):
    result = tropes.Analyzer(**tiny_models)(TEXT, threshold=0.0, pun_threshold=0.0)
    doc = nlp(TEXT)

    for label, own in (("METAPHOR", result["metaphors"]), ("PUN", result["puns"])):
        assert own
        assert [span._.tropes for span in doc.spans["sc"] if span.label_ == label] == own
    html = spacy.displacy.render(doc, style="span", jupyter=False)
    assert (html.count("METAPHOR"), html.count("PUN")) == (len(result["metaphors"]), 1)


def test_a_unit_is_one_span_and_the_document_has_a_summary(nlp):
    document = marked_document("He [gave unit=give_up score=0.6] the fight [up unit=give_up score=0.6].")
    document.scored_words[3].score = 0.9
    document.metaphors = [word for word in document.scored_words if word.score > 0.5]

    doc = nlp.get_pipe("tropes")._with_findings(nlp.make_doc(document.text), document)

    assert [(span.text, span._.tropes["word"]) for span in doc.spans["sc"]] == [
        ("gave the fight up", "gave"),
        ("fight", "fight"),
    ]
    assert (doc._.tropes_summary["density"]["all"], doc._.tropes_summary["estimated_density"]) == (400, 460)


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [(["Prices soared", ", sank."], ["Prices soared", ", sank."]), (list("Prices"), ["Prices"])],
)
def test_spans_fit_any_tokens(nlp, tokens, expected):
    doc = nlp(Doc(nlp.vocab, tokens, [False] * len(tokens)))
    found = [one for one in doc._.tropes if one["entity_group"] == "METAPHOR"]
    first = next(span for span in doc.spans["sc"] if span.label_ == "METAPHOR")

    assert [text for text, label in spans(doc) if label == "METAPHOR"] == expected
    assert [doc.text[one["start"] : one["end"]] for one in found] == re.findall(r"\w+", doc.text)
    assert first._.tropes["score"] == max(one["score"] for one in found if one["end"] <= first.end_char)


def test_pipe_batches_and_keeps_the_order(nlp, monkeypatch):
    texts = [TEXT, "", "Hopes sank.", " \n", "The hook."]
    alone = [spans(nlp(text)) for text in texts]
    analyzer, sizes = nlp.get_pipe("tropes").analyzer, []
    annotate = analyzer.annotate
    monkeypatch.setattr(analyzer, "annotate", lambda batch, **kept: sizes.append(len(batch)) or annotate(batch, **kept))

    assert [spans(doc) for doc in nlp.pipe(texts, batch_size=3)] == alone
    assert sizes == [3, 2]


def test_a_second_run_adds_nothing_and_other_spans_stay(nlp):
    doc = nlp.make_doc(TEXT)
    doc.spans["sc"] = [doc.char_span(0, 6, "MONEY")]

    assert spans(nlp(nlp(doc))) == [("Prices", "MONEY"), *spans(nlp(TEXT))]
    assert doc._.tropes == nlp(TEXT)._.tropes


def test_a_saved_pipeline_brings_its_own_model(tiny_basicbert, tmp_path):
    own = shutil.copytree(tiny_basicbert, tmp_path / "own")
    nlp = make({"model": str(own)}, find="metaphors")
    before = {one["word"]: one["score"] for one in nlp(TEXT)._.tropes}
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(own)
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")

    loaded = spacy.load((tmp_path / "saved").rename(tmp_path / "moved"))

    assert {one["word"]: one["score"] for one in loaded(TEXT)._.tropes} == pytest.approx(before, abs=1e-3)


def test_pipelines_and_docs_travel(nlp):
    doc = nlp(TEXT)
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    (again,) = pickle.loads(pickle.dumps(nlp.get_pipe("tropes"))).pipe([nlp.make_doc(TEXT)])

    assert spans(stored) == spans(again) == spans(doc)
    assert stored.spans["sc"][0]._.tropes == doc.spans["sc"][0]._.tropes


def test_another_language_or_trope_is_refused(tiny_models):
    with pytest.raises(ValueError, match="The models read en, and this spaCy pipeline is for de"):
        make(tiny_models, "de")("Die Preise steigen.")
    with pytest.raises(ValueError, match="not 'irony'"):
        make(tiny_models, find="irony")


@pytest.mark.parametrize("block", re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL), ids=len)
def test_the_manual_runs(block, tiny_models, monkeypatch, tmp_path):
    folders = dict(zip(("basicbert", "dann", "pun-gloss"), tiny_models.values(), strict=False))
    monkeypatch.setattr(loading, "locate", lambda name: folders.get(name, name))
    monkeypatch.setenv("WNSEARCHDIR", tiny_models["wordnet"])
    monkeypatch.chdir(tmp_path)

    exec(block, names := {})

    assert names["nlp"](TEXT)._.tropes is not None
