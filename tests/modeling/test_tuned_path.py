import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional as F
from transformers import AutoModel, AutoTokenizer

from tropes.metaphor.lone_words import LoneWordEstimate
from tropes.runtime.batching import map_batches
from tropes.runtime.devices import has_onednn
from tropes.runtime.fast_linear import (
    CalibratedLinear,
    Int8Product,
    PerTokenLinear,
    joined,
    round_calibrated,
    round_weight,
)
from tropes.runtime.tuned_encoder import tune_encoder

needs_int8 = pytest.mark.skipif(not has_onednn(), reason="needs oneDNN and AVX2")

WORST_CASE = """
import torch
from tropes.runtime.fast_linear import Int8Product, round_weight
rounded = round_weight(torch.ones(16, 64), torch.zeros(16))
print(Int8Product(rounded['weight'], rounded['scales'], zero=0)(torch.full((8, 64), 255.0)).mean().item())
"""


def relative_error(found, exact):
    return ((found - exact).norm() / (exact - exact.mean(dim=0)).norm()).item()


@needs_int8
@given(st.integers(1, 40), st.integers(2, 70), st.integers(1, 40), st.sampled_from([0, 20, 128]))
def test_a_product_of_small_whole_numbers_is_exact(tokens, inputs, outputs, zero):
    torch.manual_seed(0)
    weight = torch.randint(-63, 64, (outputs, inputs)).float()
    levels = torch.randint(0, 256, (tokens, inputs)).float()

    product = Int8Product(weight.to(torch.int8), torch.ones(outputs), zero=zero)

    assert torch.equal(product(levels), (levels - zero) @ weight.T)


@needs_int8
def test_the_largest_inputs_do_not_overflow_without_vnni():
    held = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}

    done = subprocess.run([sys.executable, "-c", WORST_CASE], env=held, capture_output=True, text=True, check=True)

    assert float(done.stdout) == pytest.approx(64 * 255, rel=0.01)


@needs_int8
@torch.no_grad()
def test_an_outlying_channel_does_not_drown_the_others():
    torch.manual_seed(0)
    layer, (sample, inputs) = nn.Linear(64, 32), torch.randn(2, 200, 64)
    sample[:, 3] += 60
    inputs[:, 3] += 60
    fast = CalibratedLinear(round_calibrated(*joined([layer]), sample))

    assert relative_error(fast(inputs), layer(inputs)) < 0.03


@needs_int8
@torch.no_grad()
@pytest.mark.parametrize("after_gelu", [False, True])
def test_an_outlying_token_does_not_drown_the_others(after_gelu):
    torch.manual_seed(0)
    layer, inputs = nn.Linear(64, 32), torch.randn(50, 64)
    inputs[0] *= 100
    inputs[1] = -0.75  # A GELU's least value, and nothing above zero.
    inputs[2] = 0
    inputs = F.gelu(inputs) if after_gelu else inputs

    found = PerTokenLinear(round_weight(*joined([layer])), after_gelu=after_gelu)(inputs.clone())

    assert relative_error(found[1:], layer(inputs)[1:]) < 0.03


@torch.no_grad()
@pytest.mark.parametrize("in_int8", [False, True])
def test_the_packed_encoder_follows_the_plain_one_whatever_its_batch(tiny_encoder, in_int8):
    encoder, tokenizer = AutoModel.from_pretrained(tiny_encoder), AutoTokenizer.from_pretrained(tiny_encoder)
    texts = ["The gull soared over the harbour.", "Prices soared.", "Hopes sank."]
    batch, alone = (tokenizer(part, padding=True, return_tensors="pt") for part in (texts, texts[:1]))
    real = batch["attention_mask"].bool()

    packed = tune_encoder(encoder, tokenizer if in_int8 else None)

    found = packed(**batch).last_hidden_state
    assert relative_error(found[real], encoder(**batch).last_hidden_state[real]) < 0.05
    assert torch.allclose(packed(**alone).last_hidden_state[0], found[0], atol=0.02)


def test_a_new_word_is_estimated_from_the_words_of_the_table():
    torch.manual_seed(0)
    embeddings, mapping = nn.Embedding(300, 8).requires_grad_(False), torch.randn(8, 16)
    words = [tuple(torch.randint(300, (1 + number % 6,)).tolist()) for number in range(600)]
    vectors = torch.stack([embeddings.weight[list(word)].mean(dim=0) for word in words]) @ mapping

    estimate = LoneWordEstimate(embeddings, words[:500], vectors[:500])

    assert torch.allclose(estimate(words[500:]), F.layer_norm(vectors[500:], (16,)), atol=0.05)


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_batches_side_by_side_keep_their_order_and_torchs_threads(two_threads):
    seen, shares = set(), []

    def run(batch):
        seen.add((torch.get_num_threads(), torch.is_inference_mode_enabled()))
        return [-item for item in batch]

    results = map_batches(run, range(1, 30), range(1, 30), max_tokens=30, side_by_side=True, progress=shares.append)

    assert results == [-item for item in range(1, 30)]
    assert seen == {(1, True)}
    assert (shares, shares[-1]) == (sorted(shares), 1)
    assert ThreadPoolExecutor().submit(torch.get_num_threads).result() == torch.get_num_threads() == 2


def test_a_failing_batch_stops_the_others(two_threads):
    started = []

    def run(batch):
        started.append(batch)
        time.sleep(0.01)
        raise MemoryError

    with pytest.raises(MemoryError):
        map_batches(run, range(500), [1] * 500, max_items=1, side_by_side=True)

    assert len(started) < 500
