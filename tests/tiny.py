"""Tiny random models, made offline through the same code that makes the real ones."""

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import RobertaConfig, RobertaForMaskedLM, RobertaTokenizer

import tropes
from tropes.train.engine.adapters import make_trainable, save_model, start_model
from tropes.train.engine.recipe import Recipe

MARKED = [
    "He *attacked her *point with some *heat .",
    "The dog attacked the postman at the gate .",
    "Prices *soared and hopes *sank *in the spring .",
    "The gull soared over the harbour and the boat sank .",
    "She does n't *grasp the *point of the plan .",
    "Grasp the rope and mind the point of the hook .",
]
"""Sentences in which a star marks a metaphor."""


def metaphor_rows(texts=3):
    from tropes.eval.metaphor_corpora import sentence_row

    return [
        sentence_row(
            f"text-{(number + turn) % texts}",
            str(number),
            [word.lstrip("*") for word in line.split()],
            labels=[int(word.startswith("*")) for word in line.split()],
            targets=[True] * len(line.split()),
        )
        for turn in range(2)
        for number, line in enumerate(MARKED)
    ]


def make_encoder(folder, seed=0):
    """Save a two-layer RoBERTa with a language-model head and a tokenizer."""
    folder.mkdir(parents=True, exist_ok=True)
    pieces = ByteLevelBPETokenizer()
    lines = [" " + line.replace("*", "") for line in MARKED]
    pieces.train_from_iterator(
        lines, 400, min_frequency=1, show_progress=False, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    )
    pieces.save_model(str(folder))
    tokenizer = RobertaTokenizer.from_pretrained(folder, model_max_length=512)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(seed)
    config = RobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=514,
        initializer_range=0.1,
    )
    RobertaForMaskedLM(config).save_pretrained(folder)
    return folder


def make_basicbert(folder, encoder, **settings):
    from tropes.train.metaphor.task import BasicBertTask

    recipe = Recipe(encoder=str(encoder), lora_rank=2, model={"table_width": 16, "head_width": 8, **settings})
    torch.manual_seed(0)
    model = start_model(tropes.BasicBertForMetaphorDetection, recipe)
    with torch.no_grad():
        BasicBertTask(model, metaphor_rows(), []).eval().begin()
    model.config.has_pos = model.config.has_novelty = True  # Their random heads stand in for trained ones.
    return save_as_if_trained(model, recipe, folder)


def make_faceted(folder, basicbert):
    """A BasicBERT with random facets, which takes every listed idiom and every particle for one."""
    from tropes.metaphor.facets import Facets

    model, recipe = tropes.BasicBertForMetaphorDetection.from_pretrained(basicbert), Recipe(start_from=str(basicbert))
    widths = dict.fromkeys(("salience", "kind", "signal", "particle", "idiom", "source", "target"), 4)
    domains = {"source_domains": ["FIRE", "HEIGHT", "WAR", "WATER"], "target_domains": ["ECONOMY", "EMOTION"]}
    model.config.update({"facet_widths": widths, "lexicon_weight": 20.0, "density_error": 10.0} | domains)
    torch.manual_seed(0)
    model.facets = Facets(model.config)
    for name in ("idiom", "particle"):
        model.facets[name].output.bias.data += 20
    model.processor.lexicon |= {
        "domains": {"attacked": ["WAR"], "attack": ["WAR"], "heat": ["FIRE"], "soared": ["HEIGHT"], "soar": ["HEIGHT"]},
        "units": {"idiom": ["grasp the nettle"]},
    }
    save_model(model, recipe, folder)
    return folder


def make_dann(folder, encoder, **settings):
    recipe = Recipe(
        encoder=str(encoder), lora_rank=2, model={"sense_width": 8, "head_width": 8, "num_synsets": 5, **settings}
    )
    torch.manual_seed(0)
    model = start_model(tropes.DannForPunLocation, recipe)
    lexicon = {
        "senses": {"point": "1:06:00::=1 1:09:00::=2 2:32:00::=3", "sink": "2:38:00::=4"},
        "irregular": {"sank": ["sink%2"]},
    }
    model.processor = tropes.DannProcessor(model.processor.tokenizer, lexicon)
    if model.config.use_senses:
        model.sense_table.fill(torch.randn(5, 8))
    return save_as_if_trained(model, recipe, folder)


def make_pun_gloss(folder, encoder, **settings):
    recipe = Recipe(encoder=str(encoder), lora_rank=2, model={"head_width": 4, "head_members": 2, **settings})
    torch.manual_seed(0)
    model = start_model(tropes.PunGlossForPunInterpretation, recipe, matcher=str(encoder), language_model=str(encoder))
    return save_as_if_trained(model, recipe, folder)


def make_index(wordnet):
    from tropes.lexicon.wordnet import load_wordnet
    from tropes.train.metaphor_senses.index import build_index, kept_synsets

    reader = load_wordnet(wordnet)
    synsets = kept_synsets(reader)
    embeddings = torch.randn(len(synsets), 32, generator=torch.Generator().manual_seed(0))
    return build_index(reader, synsets, torch.nn.functional.normalize(embeddings).numpy(), width=8)


def make_metaphor_senses(folder, encoder, index, detector):
    from tropes.train.metaphor_senses.paraphrases import adopt_vocabulary

    settings = {"gloss_width": 8, "usage_width": 4, "head_width": 4, "index_senses": len(index), "sense_layer": 1}
    recipe = Recipe(encoder=str(encoder), model=settings)
    torch.manual_seed(0)
    model = start_model(tropes.MetaphorSensesForInterpretation, recipe)
    model.processor.own_index = index
    for name, weight in model.named_parameters():
        if not name.startswith("encoder."):
            torch.nn.init.normal_(weight, std=0.15)
    adopt_vocabulary(model, str(encoder))
    model.attach("detector", model.load_part("detector", detector))
    save_model(model, recipe, folder)
    return folder


def save_as_if_trained(model, recipe, folder):
    """Save a delta whose updates and heads are large enough for scores to differ."""
    make_trainable(model, recipe, bf16=False, on_cpu=True)
    for weight in model.parameters():
        if weight.requires_grad:
            torch.nn.init.normal_(weight, std=0.15)
    save_model(model, recipe, folder)
    return folder
