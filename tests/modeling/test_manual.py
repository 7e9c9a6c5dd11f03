"""The Python blocks of the pages on the pipelines run as printed."""

import json
import sys
from unittest import mock

import manual
import numpy as np
import pytest
from probes import TASKS
from transformers import pipeline
from transformers.pipelines import PIPELINE_REGISTRY

import tropes
from tropes.train.export import export_model, twin


@pytest.fixture
def tiny_defaults(tiny_basicbert, tiny_dann, tiny_pun_gloss, tiny_wordnet, monkeypatch):
    """Put tiny models in the place of the bundled ones."""
    folders = {"basicbert": str(tiny_basicbert), "dann": str(tiny_dann), "pun-gloss": str(tiny_pun_gloss)}
    for task, kind in TASKS.items():
        monkeypatch.setitem(PIPELINE_REGISTRY.supported_tasks[kind], "default", {"model": (folders[task], None)})
    monkeypatch.setattr(tropes, "pretrained", folders.get)
    monkeypatch.setenv("WNSEARCHDIR", str(tiny_wordnet))


def test_the_page_on_metaphors(tiny_defaults):
    names = manual.run_page("metaphors.md")

    assert list(names["tagged"]["metaphors"]) == names["tagger"](list(names["dataset"]["text"]))
    assert names["logits"].shape == (1, 3)


def test_the_page_on_puns(tiny_defaults):
    names = manual.run_page("puns.md")

    assert (names["locator"].task, names["explainer"].task) == ("pun-location", "pun-interpretation")


def test_the_page_on_publishing(tiny_basicbert, tmp_path, monkeypatch, remote_modules):
    monkeypatch.setattr(twin, "fitting_text", lambda *_: ("two sentences", ["Prices soared.", "The boat sank."]))
    export_model(tiny_basicbert, tmp_path / "full")
    twin.export_twin(tiny_basicbert, tmp_path / "stock")

    names = manual.run_page(
        "publishing.md",
        {'"OWNER/my-basicbert"': repr(str(tmp_path / "full")), '"OWNER/my-twin"': repr(str(tmp_path / "stock"))},
    )

    assert (names["tagger"].task, names["stock"].task) == ("metaphor-detection", "token-classification")


def test_the_ray_job(tiny_defaults, tmp_path, monkeypatch):
    """With a stand-in that calls the class as Ray Data does, since a cluster takes longer to start than all of this."""
    ray = mock.MagicMock()
    monkeypatch.setitem(sys.modules, "ray", ray)

    names = manual.run_page("large-corpora.md")

    (worker,), _ = ray.data.read_parquet().map_batches.call_args
    batch = worker()({"text": np.array(["Prices soared.", ""], dtype=object)})
    assert worker is names["Tagger"]
    assert list(map(json.loads, batch["metaphors"])) == [pipeline("metaphor-detection")("Prices soared."), []]
