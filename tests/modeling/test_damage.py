"""Damaged weights never run, and a damaged download is fetched again or named."""

import copy
import hashlib
import json
import shutil
from pathlib import Path

import pytest
import torch
from hub_stand_in import Hub
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save
from transformers import AutoModel

import tropes
from tropes.core.delta import DELTA_FILE, read_delta, write_delta
from tropes.core.hub_files import is_on_machine, load_base_encoder

RELEASED = Path(__file__).parents[1] / "checkpoints" / "format-1"


def blank(path, start, end):
    data = path.read_bytes()
    first, last = int(start * len(data)), int(end * len(data))
    path.write_bytes(data[:first] + bytes(last - first) + data[last:])


@pytest.fixture
def whole(tiny_basicbert, tmp_path):
    AutoModel.from_pretrained(tiny_basicbert).save_pretrained(tmp_path, with_code=False)
    return tmp_path


def test_a_few_changed_bytes_of_whole_weights_are_noticed(whole):
    blank(whole / "model.safetensors", 0.5, 0.5001)

    with pytest.raises(tropes.CheckpointError, match="model.safetensors is damaged"):
        AutoModel.from_pretrained(whole)


def test_whole_weights_can_be_changed_and_saved_again(whole):
    model = AutoModel.from_pretrained(whole)
    torch.nn.init.ones_(model.classifier.bias)

    model.save_pretrained(whole / "again")

    assert AutoModel.from_pretrained(whole / "again").classifier.bias.item() == 1


@pytest.mark.parametrize("part", [(0.5, 1), (0.1, 0.55), (0.7, 0.75)])
def test_blanked_weights_are_noticed_without_a_checksum(tmp_path, part):
    folder = shutil.copytree(RELEASED / "basicbert-whole", tmp_path / "copy")
    blank(folder / "model.safetensors", *part)

    with pytest.raises(tropes.CheckpointError, match="damaged.*blank"):
        AutoModel.from_pretrained(folder)


@pytest.mark.parametrize("name", ["tokenizer.json", "tokenizer_config.json"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:100])])
def test_a_missing_or_cut_tokenizer_file_is_named(whole, name, damage):
    damage(whole / name)

    with pytest.raises(tropes.CheckpointError, match=name):
        AutoModel.from_pretrained(whole)


@pytest.fixture
def hub(tiny_encoder, tmp_path, monkeypatch):
    """A Hub that has the tiny encoder, and an empty cache."""
    with Hub() as hub:
        hub.use(monkeypatch, tmp_path)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(
            "huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE",
            hub.url + "/{repo_id}/resolve/{revision}/{filename}",
        )
        files = {path.name: path.read_bytes() for path in tiny_encoder.iterdir()}
        hub.repos |= {"someone/encoder": files, "someone/other": dict(files)}
        yield hub


def over_the_hub(folder, target, encoder):
    """Copy a delta so that it names its encoder by a Hub id."""
    shutil.copytree(folder, target)
    local = json.dumps(json.loads((target / "config.json").read_text())["base_encoder"])
    for path in (target / "config.json", target / "processor_config.json"):
        path.write_text(path.read_text().replace(local, json.dumps(encoder)))
    return target


@pytest.mark.parametrize("damage", [lambda path: blank(path, 0.5, 1), lambda path: path.write_bytes(b"cut")])
def test_a_damaged_encoder_is_fetched_again_or_named(hub, tiny_basicbert, tmp_path, damage):
    model = over_the_hub(tiny_basicbert, tmp_path / "model", "someone/encoder")
    expected = copy.deepcopy(AutoModel.from_pretrained(model).state_dict())  # Not mapped from the file.
    damage(next(tmp_path.glob("cache/*/snapshots/*/model.safetensors")))

    with pytest.raises(tropes.CheckpointError, match="snapshots.*model.safetensors is damaged"):
        AutoModel.from_pretrained(model, local_files_only=True)
    torch.testing.assert_close(AutoModel.from_pretrained(model).state_dict(), expected)


def test_a_pruned_encoder_is_not_damaged(tiny_encoder, tmp_path):
    encoder = AutoModel.from_pretrained(tiny_encoder)
    weight = encoder.encoder.layer[0].intermediate.dense.weight.detach()
    weight[:, :24] = 0
    encoder.save_pretrained(tmp_path)

    assert torch.equal(load_base_encoder(str(tmp_path)).encoder.layer[0].intermediate.dense.weight, weight)


def test_an_encoder_with_unused_tokens_is_whole_if_its_digest_says_so(hub, tiny_encoder, tmp_path):
    weights = load_file(tiny_encoder / "model.safetensors")
    weights["roberta.embeddings.word_embeddings.weight"][-20:] = 0
    data = hub.repos["someone/encoder"]["model.safetensors"] = save(weights, {"format": "pt"})
    path = Path(hf_hub_download("someone/encoder", "model.safetensors"))
    hf_hub_download("someone/encoder", "config.json")
    blob = path.resolve().rename(path.resolve().with_name(hashlib.sha256(data).hexdigest()))  # As the Hub names it.
    path.unlink()
    path.symlink_to(blob)

    encoder = load_base_encoder("someone/encoder", {"local_files_only": True})

    assert not encoder.embeddings.word_embeddings.weight[-20:].any()


def test_an_encoder_that_lacks_a_tensor_is_not_said_to_be_out_of_reach(hub, tiny_encoder):
    weights = load_file(tiny_encoder / "model.safetensors")
    del weights["roberta.embeddings.LayerNorm.bias"]
    hub.repos["someone/encoder"]["model.safetensors"] = save(weights, {"format": "pt"})

    with pytest.raises(tropes.CheckpointError, match="lacks the tensor embeddings.LayerNorm.bias"):
        load_base_encoder("someone/encoder")


def test_fetching_gets_the_explainers_encoders_before_any_pun_is_met(hub, tiny_dann, tiny_pun_gloss, tmp_path):
    explainer = over_the_hub(tiny_pun_gloss, tmp_path / "explainer", "someone/other")
    assert not is_on_machine("someone/other")

    tropes.Analyzer(pun_model=tiny_dann, gloss_model=explainer).fetch("puns")

    assert is_on_machine("someone/other")
    assert AutoModel.from_pretrained(explainer, local_files_only=True).processor.companions


def test_an_empty_table_takes_no_room_and_comes_back(tmp_path):
    heads = {"empty": torch.zeros(9000, 128, dtype=torch.int8), "full": torch.ones(2, 3, dtype=torch.int8)}

    write_delta(tmp_path, heads=heads, updates={})

    assert (tmp_path / DELTA_FILE).stat().st_size < 1000
    torch.testing.assert_close(read_delta(tmp_path / DELTA_FILE)[0], heads)
