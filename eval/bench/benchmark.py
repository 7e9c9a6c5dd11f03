"""`tropes bench`: our pipelines against the usual ways to run a tagger, on the same raw sentences."""

import json
import logging
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import torch

from tropes.core.bundled import bundled_names
from tropes.core.hub_files import load_base_tokenizer
from tropes.core.loading import load_config
from tropes.eval.bench.peers import PEERS, export_peer
from tropes.eval.machine import describe_machine
from tropes.runtime.devices import has_onednn
from tropes.runtime.fast_linear import Int8Product
from tropes.runtime.tuned_encoder import tuned_dtype
from tropes.text.sentences import split_sentences
from tropes.text.words import is_word, split_words

logger = logging.getLogger(__name__)

CONTENDERS = ("stock", *PEERS, *bundled_names(), "analyze")
_WARM_UP, _JOKES = 40, 8
_LONGEST_SENTENCE = 200


def sample_sentences(text: str, count: int) -> list[str]:
    """Draw the warm-up's sentences and `count` more from a text, the same ones every time."""
    found = [words for words in split_sentences(text) if len(words) <= _LONGEST_SENTENCE]
    sentences = [" ".join(text[words[0].start : words[-1].end].split()) for words in found]
    if len(sentences) <= _WARM_UP:
        raise ValueError(f"The benchmark needs over {_WARM_UP} sentences, and the text has {len(sentences)}.")
    return random.Random(0).sample(sentences, min(len(sentences), _WARM_UP + count))


def run_benchmark(
    sentences: Sequence[str],
    puns: Sequence[dict[str, Any]],
    *,
    contenders: Sequence[str],
    model: str = "basicbert",
    rounds: int = 1,
) -> dict[str, Any]:
    """Time each contender in a process of its own, one after the other, with the same threads.

    Args:
        sentences: From `sample_sentences`.
        puns: Inputs for `pun-gloss`, which explains puns rather than reading sentences.
        contenders: Some of `CONTENDERS`.
        model: The metaphor model. The other taggers are built on its encoder.
        rounds: How often the contenders take turns. Each figure is the median of its rounds.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    config = load_config(model, "basicbert")
    shared = {"encoder": config.base_encoder, "device": device.type, "threads": torch.get_num_threads()}
    timed: dict[str, list[dict[str, float]]] = {name: [] for name in contenders}
    with tempfile.TemporaryDirectory() as scratch:
        for name in list(timed) * rounds:
            logger.info("Timing %s", name)
            job: dict[str, Any] = {"kind": "bundled", "model": str(model) if name == "basicbert" else name}
            if name in PEERS:
                path = export_peer(name, config.base_encoder, Path(scratch), sample=sentences[:_WARM_UP])
                job = {
                    "kind": name.split("-")[0],
                    "onnx": str(path),
                    "pad_token_id": config.encoder_config.pad_token_id,
                }
            elif name in ("stock", "analyze"):
                job = {"kind": name, "model": str(model), "jokes": [pun["text"] for pun in puns[:_JOKES]]}
            inputs: Sequence[Any] = puns if name == "pun-gloss" else sentences
            job |= {"warm_up": inputs[:_WARM_UP], "inputs": inputs[_WARM_UP:], "words": _count_words(inputs[_WARM_UP:])}
            job["one_by_one"] = name == "pun-gloss"
            timed[name].append(_run_contender(name, shared | job, Path(scratch)))
    results = {name: {key: median(run[key] for run in runs) for key in runs[0]} for name, runs in timed.items()}
    for name, figures in results.items():
        for key, other in (("against_stock", "stock"), ("against_onnx_int8", "onnx-int8")):
            if other in results and name != "pun-gloss":
                figures[key] = figures["words_per_second"] / results[other]["words_per_second"]
    summary: dict[str, Any] = {
        "hardware": describe_machine(device),
        "sentences": len(sentences) - _WARM_UP,
        "words": _count_words(sentences[_WARM_UP:]),
        "rounds": rounds,
        "contenders": results,
        "precision": str(tuned_dtype(device)).removeprefix("torch."),
        "matmul_gflops": _matmul_limit(device),
    }
    if "basicbert" in results and summary["matmul_gflops"]:
        seconds = summary["words"] / results["basicbert"]["words_per_second"]
        summary["share_of_limit"] = _encoder_gflop(config, sentences[_WARM_UP:]) / seconds / summary["matmul_gflops"]
    return summary


def _count_words(inputs: Sequence[Any]) -> int:
    texts = (one if isinstance(one, str) else one["text"] for one in inputs)
    return sum(is_word(word.text) for text in texts for word in split_words(text))


def _run_contender(name: str, job: dict[str, Any], scratch: Path) -> dict[str, float]:
    (scratch / "job.json").write_text(json.dumps(job | {"started": time.time()}), encoding="utf-8")
    command = [sys.executable, "-P", str(Path(__file__).with_name("contenders.py")), str(scratch / "job.json")]
    environment = os.environ | {"OMP_NUM_THREADS": str(job["threads"])}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise OSError(f"{name} could not be timed ({cause}). Leave it out with --only.")
    return json.loads(done.stdout.splitlines()[-1])


def _matmul_limit(device: torch.device) -> float | None:
    """The best rate, in billions of operations a second, of torch's own large product in the tuned path's precision."""
    size = 2048 if device.type == "cpu" else 8192
    matrix, dtype = torch.randn(size, size, device=device), tuned_dtype(device)
    multiply: Callable[[], Any]
    if dtype == torch.int8 and not has_onednn():
        return None
    if dtype == torch.int8:
        multiply = partial(Int8Product(matrix.to(torch.int8), torch.ones(size), zero=0), matrix.abs().to(torch.uint8))
    else:
        multiply = partial(torch.nn.functional.linear, matrix.to(dtype), matrix.to(dtype))
    seconds = []
    for _ in range(8):
        start = time.perf_counter()
        multiply()
        if device.type == "cuda":
            torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds) / 1e9


def _encoder_gflop(config: Any, sentences: Sequence[str]) -> float:
    """The operations of the encoder's linear layers in one pass over the sentences."""
    encoder = config.encoder_config
    tokens = sum(map(len, load_base_tokenizer(config.base_encoder)(list(sentences))["input_ids"]))
    weights = (
        encoder.num_hidden_layers * encoder.hidden_size * (4 * encoder.hidden_size + 2 * encoder.intermediate_size)
    )
    return 2 * weights * tokens / 1e9
