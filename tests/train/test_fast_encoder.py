from types import SimpleNamespace

import pytest
import torch
from transformers import AutoTokenizer, BertConfig, BertModel, RobertaConfig, RobertaModel

from tropes.runtime.devices import has_onednn
from tropes.train.engine.adapters import make_trainable
from tropes.train.engine.fast_encoder import fast_encoder
from tropes.train.engine.recipe import Recipe

SIZES = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 64}


def trainable(kind=RobertaModel, sizes=(), **keys):
    torch.manual_seed(0)
    model = torch.nn.Module()
    config = (RobertaConfig if kind is RobertaModel else BertConfig)(**SIZES | dict(sizes), initializer_range=0.2)
    model.encoder, model.config = kind(config, add_pooling_layer=False), config
    config.companions = config.parts = {}
    make_trainable(model, Recipe(**{"dropout": 0.0, "lora_rank": 4} | keys), bf16=False, on_cpu=True)
    for name, weight in model.named_parameters():
        if "lora_B" in name or name.endswith("bias"):
            torch.nn.init.normal_(weight, std=0.1)
    return model.encoder.train()


def fast(encoder, *, tokenizer=None, states=None, **keys):
    model = SimpleNamespace(encoder=encoder, processor=SimpleNamespace(tokenizer=tokenizer))
    return fast_encoder(model, Recipe(**{"precision": "fp32"} | keys), states=states)


def states_and_gradients(encoder):
    input_ids = torch.arange(3, 31).view(4, 7)
    mask = torch.arange(7) < torch.tensor([[5], [7], [2], [5]])
    encoder.zero_grad()
    states = encoder(input_ids=input_ids, attention_mask=mask.long()).last_hidden_state[mask]
    states.sin().sum().backward()
    return states, {name: weight.grad for name, weight in encoder.named_parameters() if weight.requires_grad}


@pytest.mark.parametrize("kind", [RobertaModel, BertModel])
@pytest.mark.parametrize("keys", [{}, {"frozen_layers": 1}, {"lora_rank": 0}, {"lora_rank": 0, "frozen_layers": 1}])
def test_states_and_gradients_are_the_stock_layers(kind, keys):
    encoder = trainable(kind, **keys)
    stock = states_and_gradients(encoder)
    with fast(encoder):
        assert "forward" in vars(encoder)
        found = states_and_gradients(encoder)
    torch.testing.assert_close(found, stock, atol=1e-4, rtol=1e-3)
    assert "forward" not in vars(encoder)


def test_remembered_frozen_layers_give_the_same_states_and_run_once():
    encoder, states = trainable(frozen_layers=1), {}
    stock = states_and_gradients(encoder)

    with fast(encoder, states=states, frozen_layers=1, dropout=0.0):
        torch.testing.assert_close(states_and_gradients(encoder), stock, atol=1e-4, rtol=1e-3)
        states[3, 4, 5, 6, 7] *= -1
        altered, _ = states_and_gradients(encoder)

    assert not torch.allclose(altered[:5], stock[0][:5], atol=0.01)
    torch.testing.assert_close(altered[5:], stock[0][5:], atol=1e-4, rtol=1e-3)


def test_dropout_is_as_strong_as_the_stock_layers_and_only_in_training():
    encoder = trainable(dropout=0.2)
    encoder.embeddings.dropout.p = 0.0

    def spread():
        return torch.stack([states_and_gradients(encoder)[0] for _ in range(40)]).std(dim=0).mean().item()

    stock = spread()
    with fast(encoder):
        assert spread() == pytest.approx(stock, rel=0.1)
        encoder.eval()
        assert spread() < 1e-5


@pytest.mark.skipif(not has_onednn(), reason="Int8 needs oneDNN.")
@pytest.mark.parametrize("keys", [{}, {"frozen_layers": 1}, {"dropout": 0.3}])
@pytest.mark.parametrize("bf16", [False, True])
def test_int8_gives_nearly_the_same_states_and_gradients_every_time(tiny_encoder, monkeypatch, keys, bf16):
    monkeypatch.setattr("tropes.train.engine.recipe.has_fast_bf16", lambda device: bf16)
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder)
    encoder = trainable(sizes={"vocab_size": len(tokenizer)}, **keys)

    def flattened(precision):
        torch.manual_seed(1)
        with fast(encoder, tokenizer=tokenizer, precision=precision):
            states, gradients = states_and_gradients(encoder)
        return states.flatten(), torch.cat([gradient.flatten() for gradient in gradients.values()])

    exact, rounded = flattened("auto"), flattened("int8")

    for wanted, found in zip(exact, rounded, strict=True):
        assert 0 < (found - wanted).norm() < 0.2 * wanted.norm()
    torch.testing.assert_close(flattened("int8"), rounded, atol=0, rtol=0)
    assert encoder.training


@pytest.mark.parametrize("has_bf16", [False, True])
def test_int8_leaves_all_else_to_auto(monkeypatch, has_bf16):
    monkeypatch.setattr("tropes.train.engine.recipe.has_fast_bf16", lambda device: has_bf16)
    recipe, gpu, cpu = Recipe(precision="int8"), torch.device("mps"), torch.device("cpu")

    assert (recipe.uses_int8(gpu), recipe.uses_bf16(gpu)) == (False, has_bf16)
    assert (recipe.uses_int8(cpu), recipe.uses_bf16(cpu)) == (has_onednn(), has_bf16)
