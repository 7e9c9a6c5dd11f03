"""`tropes bench`."""

import json
import random
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

_PUNS = 100
_ON_REQUEST = ("basicbert-large", "metaphor-senses", "onnx-fused", "openvino-int8")
_COLUMNS = {
    "words_per_second": ("words/s", ",.0f"),
    "against_stock": ("x stock", ".1f"),
    "against_onnx_int8": ("x onnx-int8", ".2f"),
    "latency_ms": ("one input, ms", ".0f"),
    "first_result_s": ("first result, s", ".1f"),
    "peak_memory_mb": ("peak MB", ",.0f"),
}


def bench(
    text: Annotated[
        Path | None, typer.Option(help="A text file to draw sentences from. By default, short written ones.")
    ] = None,
    sentences: Annotated[int, typer.Option(min=1, help="How many sentences are timed.")] = 400,
    only: Annotated[str, typer.Option(help="Contenders, such as stock,onnx-int8,basicbert,analyze.")] = "",
    model: Annotated[str, typer.Option(help="The metaphor model: a bundled name, a folder or a Hub id.")] = "basicbert",
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    rounds: Annotated[
        int, typer.Option(min=1, help="Take turns this often and print medians, on a noisy machine.")
    ] = 1,
) -> None:
    """Time the pipelines against the stock token-classification pipeline and ONNX Runtime."""
    from tropes.eval.bench.benchmark import CONTENDERS, run_benchmark, sample_sentences
    from tropes.files.reading import read_text
    from tropes.train.written import written_lines

    names = only.replace(",", " ").split()
    if unknown := [name for name in names if name not in CONTENDERS]:
        raise ValueError(f"There is no contender {unknown[0]!r}. Choose from: {', '.join(CONTENDERS)}.")
    if not names:
        has_onnx = find_spec("onnx") and find_spec("onnxruntime")
        names = [name for name in CONTENDERS if name not in _ON_REQUEST and (has_onnx or not name.startswith("onnx"))]
        if not has_onnx:
            typer.echo(
                'ONNX Runtime is left out. To time it, run in the folder of tropes: pip install ".[bench]"', err=True
            )
    pairs = written_lines()
    puns = [
        {"text": pun.replace("*", ""), "word": pun.split("*")[1]} for pun, _ in random.Random(0).sample(pairs, _PUNS)
    ]
    source = read_text(text) if text else "\n\n".join(plain for _, plain in pairs)
    results = run_benchmark(sample_sentences(source, sentences), puns, contenders=names, model=model, rounds=rounds)
    typer.echo(json.dumps(results, indent=2) if as_json else describe(results))


def describe(results: dict[str, Any]) -> str:
    """Lay the figures out as a table."""
    lines = [f"{results['sentences']} sentences, {results['words']:,} words; {results['hardware']}", ""]
    lines.append(" " * 15 + "".join(f"  {title:>8}" for title, _ in _COLUMNS.values()))
    widths = [2 + max(len(title), 8) for title, _ in _COLUMNS.values()]
    for name, figures in results["contenders"].items():
        cells = (format(figures[key], style) if key in figures else "" for key, (_, style) in _COLUMNS.items())
        lines.append(f"{name:15}" + "".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True)))
    if results["matmul_gflops"]:
        limit = f"{results['matmul_gflops']:,.0f} billion operations a second"
        lines += ["", f"Matrix multiplication in {results.get('precision', 'this precision')} reaches {limit} here."]
    if "share_of_limit" in results:
        lines.append(
            f"From raw text to findings, the metaphor pipeline keeps up {results['share_of_limit']:.0%} of that."
        )
    return "\n".join(lines)
