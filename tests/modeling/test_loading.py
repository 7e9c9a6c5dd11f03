import json
import shutil

import pytest
import tiny
import torch
from transformers import AutoModel, pipeline

import tropes
from tropes.train.engine.adapters import make_trainable, save_model, start_model
from tropes.train.engine.recipe import Recipe


@pytest.fixture
def copy(tmp_path, tiny_basicbert):
    return shutil.copytree(tiny_basicbert, tmp_path / "copy")


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_delta_restores_the_trained_model_also_after_a_second_round(tmp_path, tiny_basicbert):
    recipe = Recipe(start_from=str(tiny_basicbert), lora_rank=3)
    model = start_model(tropes.BasicBertForMetaphorDetection, recipe)
    inputs = model.processor("The dog attacked the zebra.")
    before = model(**inputs).logits
    make_trainable(model, recipe, bf16=False, on_cpu=True)
    for name, weight in model.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.1)
    trained = model.eval()(**inputs).logits

    save_model(model, recipe, tmp_path)

    assert (trained - before).abs().max() > 0.1
    assert torch.allclose(AutoModel.from_pretrained(tmp_path)(**inputs).logits, trained, atol=0.03)


@pytest.mark.parametrize("name", ["delta.safetensors", "lexicon.json.gz", "processor_config.json"])
@pytest.mark.parametrize("damage", ["cut", "missing"])
def test_a_damaged_file_is_named(copy, name, damage):
    if damage == "cut":
        (copy / name).write_bytes((copy / name).read_bytes()[:-20])
    else:
        (copy / name).unlink()

    with pytest.raises(tropes.CheckpointError, match=f"{name}.*again"):
        AutoModel.from_pretrained(copy)


def test_changed_bytes_are_noticed(copy):
    path = copy / "delta.safetensors"
    path.write_bytes(path.read_bytes()[:-64] + bytes(64))

    with pytest.raises(tropes.CheckpointError, match="damaged"):
        AutoModel.from_pretrained(copy)


def test_a_head_that_the_checkpoint_lacks_is_never_left_at_random(tmp_path, tiny_encoder):
    folder = tiny.make_basicbert(tmp_path, tiny_encoder, use_spv=False)
    edit_config(folder, use_spv=True)

    with pytest.raises(tropes.CheckpointError, match="lacks the tensor comparisons.spv"):
        AutoModel.from_pretrained(folder)


def test_an_encoder_that_cannot_be_downloaded_gets_a_short_message_from_the_pipeline(copy, monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("tropes.core.hub_files.get_hf_file_metadata", unreachable)
    edit_config(copy, base_encoder="nobody/no-such-encoder")

    with pytest.raises(
        tropes.PipelineLoadError, match="no-such-encoder.*could not be downloaded.*hf download"
    ) as error:
        pipeline("metaphor-detection", model=str(copy))
    assert "\n" not in str(error.value)


def test_a_model_of_another_kind_is_refused(tiny_dann):
    with pytest.raises(ValueError, match="runs a basicbert model, not a dann"):
        pipeline("metaphor-detection", model=str(tiny_dann))


def test_an_unknown_name_lists_the_bundled_models():
    with pytest.raises(ValueError, match="basicbert.*dann, metaphor-senses, pun-gloss"):
        tropes.pretrained("basic-bert")
