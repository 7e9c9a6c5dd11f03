import pytest
import torch
from transformers import BertConfig, BertModel, RobertaConfig, RobertaModel

from tropes.train.adapters import make_trainable
from tropes.train.fast_layers import fast_layers
from tropes.train.recipe import Recipe

SIZES = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 64}


def trainable(kind=RobertaModel, **keys):
    torch.manual_seed(0)
    model = torch.nn.Module()
    config = (RobertaConfig if kind is RobertaModel else BertConfig)(**SIZES, initializer_range=0.2)
    model.encoder, model.config = kind(config, add_pooling_layer=False), config
    config.companions = {}
    make_trainable(model, Recipe(**{"dropout": 0.0, "lora_rank": 4} | keys), bf16=False, on_cpu=True)
    for name, weight in model.named_parameters():
        if "lora_B" in name or name.endswith("bias"):
            torch.nn.init.normal_(weight, std=0.1)
    return model.encoder.train()


def states_and_gradients(encoder):
    input_ids = torch.arange(3, 24).view(3, 7)
    mask = torch.arange(7) < torch.tensor([[7], [5], [2]])
    encoder.zero_grad()
    states = encoder(input_ids=input_ids, attention_mask=mask.long()).last_hidden_state[mask]
    states.sin().sum().backward()
    return states, {name: weight.grad for name, weight in encoder.named_parameters() if weight.requires_grad}


@pytest.mark.parametrize("kind", [RobertaModel, BertModel])
@pytest.mark.parametrize("keys", [{}, {"frozen_layers": 1}, {"lora_rank": 0, "frozen_layers": 1}])
def test_states_and_gradients_are_the_stock_layers(kind, keys):
    encoder = trainable(kind, **keys)
    stock = states_and_gradients(encoder)
    with fast_layers(encoder, first=0, bf16=False):
        assert "forward" in vars(encoder.encoder.layer[0])
        fast = states_and_gradients(encoder)
    torch.testing.assert_close(fast, stock, atol=1e-4, rtol=1e-3)
    assert "forward" not in vars(encoder.encoder.layer[0])


def test_dropout_is_as_strong_as_the_stock_layers_and_only_in_training():
    encoder = trainable(dropout=0.2)
    encoder.embeddings.dropout.p = 0.0

    def spread():
        return torch.stack([states_and_gradients(encoder)[0] for _ in range(40)]).std(dim=0).mean().item()

    stock = spread()
    with fast_layers(encoder, first=0, bf16=False):
        assert spread() == pytest.approx(stock, rel=0.1)
        encoder.eval()
        assert spread() < 1e-5
