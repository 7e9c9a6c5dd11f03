import pytest
import torch
from transformers import AutoModel, pipeline

from tropes.runtime import cache
from tropes.runtime.cache import cached_tensors

TENSORS = {"bytes": torch.arange(7, dtype=torch.int8), "floats": torch.linspace(0, 1, 12).view(3, 4).T}
TEXT = "The gull soared over the harbour."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TROPES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "LIMIT_BYTES", 10_000_000)
    return tmp_path / "cache"


def is_whole(found):
    return found.keys() == TENSORS.keys() and all(torch.equal(found[name], one) for name, one in TENSORS.items())


def scores(tagger):
    return [one["score"] for one in tagger(TEXT, threshold=0.0)]


def test_tensors_are_made_once_for_a_key():
    assert is_whole(cached_tensors("key", TENSORS.items))
    assert is_whole(cached_tensors("key", pytest.fail))
    assert cached_tensors("other", {"one": torch.ones(1)}.items).keys() == {"one"}


def test_writing_to_a_cached_tensor_leaves_the_file_alone():
    cached_tensors("key", TENSORS.items)["floats"].zero_()

    assert is_whole(cached_tensors("key", pytest.fail))


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-20], lambda data: b"x" + data[1:]])
def test_a_damaged_file_is_made_again(folder, damage):
    cached_tensors("key", TENSORS.items)
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))

    assert is_whole(cached_tensors("key", TENSORS.items))
    assert is_whole(cached_tensors("key", pytest.fail))


def test_a_folder_that_cannot_be_written_is_done_without(folder):
    folder.write_text("A file is in the way.")

    assert is_whole(cached_tensors("key", TENSORS.items))


def test_the_cache_can_be_turned_off(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TROPES_CACHE", "off")

    assert is_whole(cached_tensors("key", TENSORS.items))
    assert not list(tmp_path.iterdir())


def test_past_its_limit_the_cache_drops_its_own_oldest_files(folder):
    folder.mkdir()
    (folder / "notes.txt").write_text("Not the cache's.")
    for key in range(4):
        cached_tensors(key, {"large": torch.zeros(1_000_000)}.items)

    assert len(list(folder.glob("*.tensors"))) == 2
    assert (folder / "notes.txt").exists()
    assert cached_tensors(3, pytest.fail)["large"].shape == (1_000_000,)


def test_a_cached_model_scores_alike_and_a_changed_one_is_not_taken_for_it(tiny_basicbert, folder, monkeypatch):
    expected = scores(pipeline("metaphor-detection", model=str(tiny_basicbert)))
    monkeypatch.setattr("tropes.core.delta._LEAST_CACHED_WIDTH", 0)
    pipeline("metaphor-detection", model=str(tiny_basicbert))
    monkeypatch.setattr("tropes.core.delta.load_base_encoder", pytest.fail)

    assert scores(pipeline("metaphor-detection", model=str(tiny_basicbert))) == expected
    changed = AutoModel.from_pretrained(tiny_basicbert)
    changed.encoder.encoder.layer[0].output.dense.weight.data.normal_()
    assert scores(pipeline("metaphor-detection", model=changed)) != pytest.approx(expected, abs=1e-4)
