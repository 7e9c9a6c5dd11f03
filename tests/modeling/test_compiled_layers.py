import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModel, AutoTokenizer

from tropes.runtime import devices
from tropes.runtime.batching import pad
from tropes.runtime.compiled import INSTRUCTION_SETS, CompiledLayer, best_build, load_build
from tropes.runtime.tuned_encoder import tune_encoder

BUILDS = list(filter(load_build, INSTRUCTION_SETS))


@pytest.fixture(scope="module")
def plain(tiny_encoder):
    """The narrowest encoder that fills the compiled tiles, with weights large enough for attention to matter."""
    torch.manual_seed(0)
    shape = {"hidden_size": 128, "intermediate_size": 192, "num_attention_heads": 2, "num_hidden_layers": 2}
    config = AutoConfig.from_pretrained(tiny_encoder, **shape, initializer_range=0.08, max_position_embeddings=130)
    return AutoModel.from_config(config).eval().requires_grad_(False), AutoTokenizer.from_pretrained(tiny_encoder)


@pytest.fixture(scope="module", params=BUILDS)
def compiled(plain, request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TROPES_KERNELS", request.param)
        packed = tune_encoder(*plain)
    assert isinstance(packed.layers[0], CompiledLayer)
    return packed


def batch_of(lengths):
    torch.manual_seed(0)
    rows = [torch.randint(5, 200, (length,)).tolist() for length in lengths]
    return {"input_ids": pad(rows, 1), "attention_mask": pad([[1] * length for length in lengths])}


def error(found, exact):
    return ((found - exact).norm() / exact.norm()).item()


@pytest.mark.skipif(not (shutil.which("cc") and devices.has_onednn()), reason="needs a compiler and AVX2")
def test_the_installation_compiled_the_layers():
    assert "avx2" in BUILDS


@given(lengths=st.lists(st.integers(1, 100), min_size=1, max_size=6))
def test_compiled_layers_follow_the_plain_ones_at_any_length(plain, compiled, lengths):
    batch = batch_of(lengths)
    real = batch["attention_mask"].bool()

    found, exact = compiled(**batch, tap=1), plain[0](**batch, output_hidden_states=True)

    assert error(found.last_hidden_state[real], exact.last_hidden_state[real]) < 0.06
    assert error(found.hidden_states[1][real], exact.hidden_states[1][real]) < 0.04


def test_a_sentence_is_the_same_whatever_its_batch_and_the_threads(compiled):
    batch, threads = batch_of([90, 7, 33, 100, 100, 100, 1, 64]), torch.get_num_threads()
    alone = compiled(**{name: rows[2:3, :33] for name, rows in batch.items()}).last_hidden_state[0]

    torch.set_num_threads(3)
    try:
        among_others = compiled(**batch).last_hidden_state[2, :33]
    finally:
        torch.set_num_threads(threads)

    assert torch.equal(among_others, alone)


def test_a_build_that_is_not_there_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("TROPES_KERNELS", "sse")

    with pytest.raises(ValueError, match="TROPES_KERNELS is 'sse'.*torch"):
        best_build()


def test_without_a_build_or_the_private_operators_the_floats_take_over(plain, monkeypatch):
    monkeypatch.setenv("TROPES_KERNELS", "torch")
    for space in ("onednn", "mkldnn"):
        monkeypatch.setattr(torch.ops, space, object())
    for name, users in {"has_onednn": "tuned_encoder", "has_onednn_floats": "fast_linear"}.items():
        monkeypatch.setattr(f"tropes.runtime.{users}.{name}", getattr(devices, name).__wrapped__)
    batch = batch_of([12])

    found = tune_encoder(*plain)(**batch).last_hidden_state

    assert error(found, plain[0](**batch).last_hidden_state) < 0.02
