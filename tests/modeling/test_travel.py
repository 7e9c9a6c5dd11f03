"""Pipelines with `datasets`, and in other processes."""

import json
import pickle

import pytest
from datasets import Dataset, Features
from datasets.fingerprint import Hasher
from probes import TASKS, probe
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

INPUTS = {
    "basicbert": ["", "The boat sank."],
    "dann": ["", "The boat sank."],
    "pun-gloss": [{"text": "Zebras!", "word": "Zebras"}, {"text": "Mind the hook.", "word": "hook"}],
}


@pytest.fixture(params=TASKS)
def run(request, tiny_basicbert, tiny_dann, tiny_pun_gloss, tiny_wordnet):
    folder = {"basicbert": tiny_basicbert, "dann": tiny_dann, "pun-gloss": tiny_pun_gloss}[request.param]
    options = {"wordnet": tiny_wordnet} if request.param == "pun-gloss" else {"threshold": 0.0}
    return pipeline(TASKS[request.param], model=str(folder), **options)


def test_a_pipeline_pickles_and_keeps_its_fingerprint_in_use(run):
    before = Hasher.hash(run)

    expected = probe(run)

    assert Hasher.hash(run) == before
    assert probe(pickle.loads(pickle.dumps(run))) == pytest.approx(expected, abs=1e-6)


def test_map_works_in_two_processes_when_the_first_batch_has_no_finding(run):
    inputs = INPUTS[run.model_type]
    data = Dataset.from_dict({"text": inputs})
    features = Features({**data.features, "found": run.features})

    mapped = data.map(lambda rows: {"found": run(rows["text"])}, batched=True, features=features, num_proc=2)

    expected = json.dumps([run(one) for one in inputs])
    assert list(mapped["found"]) == json.loads(expected, parse_float=lambda one: pytest.approx(float(one), abs=1e-6))


def test_results_for_a_dataset_have_a_length(run):
    results = run(KeyDataset(Dataset.from_dict({"text": INPUTS[run.model_type]}), "text"))

    assert len(results) == 2
    assert next(results) == run(INPUTS[run.model_type][0]) and len(list(results)) == 1
