"""What `tropes bench` times. Each contender runs in a fresh process: `python contenders.py JOB_FILE`.

This file is run as a script and imports nothing heavy at the top, so that a cold start is each contender's own.
"""

import gc
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Job = dict[str, Any]
Run = Callable[[list[Any]], Any]

_ONNX_BATCH = 16
_LATENCY_SAMPLES = 30


def stock(job: Job) -> Run:
    """The `token-classification` pipeline as it comes, in float32, on the same encoder."""
    from transformers import pipeline

    return pipeline("token-classification", model=job["encoder"], dtype="float32", device=job["device"])


def onnx_runtime(job: Job) -> Run:
    """The same tagger in ONNX Runtime, on length-sorted batches, down to a label a token."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = job["threads"]
    session = onnxruntime.InferenceSession(job["onnx"], options, providers=["CPUExecutionProvider"])
    return _tagger(job, lambda inputs: session.run(None, inputs)[0])


def openvino(job: Job) -> Run:
    """The same in OpenVINO."""
    from openvino import Core

    model = Core().compile_model(job["onnx"], "CPU", {"INFERENCE_NUM_THREADS": job["threads"]})
    return _tagger(job, lambda inputs: model(inputs)[0])


def _tagger(job: Job, forward: Callable[[dict[str, Any]], Any]) -> Run:
    import numpy as np
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(Path(job["onnx"]).with_name("tokenizer.json")))

    def run(texts: list[str]) -> list[Any]:
        rows = sorted((encoding.ids for encoding in tokenizer.encode_batch(texts)), key=len)
        labels = []
        for start in range(0, len(rows), _ONNX_BATCH):
            batch = rows[start : start + _ONNX_BATCH]
            mask = np.arange(len(batch[-1])) < np.array([len(row) for row in batch])[:, None]
            input_ids = np.full(mask.shape, job["pad_token_id"], dtype=np.int64)
            input_ids[mask] = np.concatenate(batch)
            logits = forward({"input_ids": input_ids, "attention_mask": mask.astype(np.int64)})
            labels += logits.argmax(axis=-1).tolist()
        return labels

    return run


def bundled(job: Job) -> Run:
    """One of our pipelines, on its default path."""
    from tropes.core.loading import load_config, load_pipeline

    return load_pipeline(job["model"], load_config(job["model"]).model_type, device=job["device"])


def analysis(job: Job) -> Run:
    """All of `tropes.analyze`, on the sentences as the paragraphs of one document."""
    from tropes import Analyzer

    analyzer = Analyzer(model=job["model"], device=job["device"])
    return lambda texts: analyzer("\n\n".join(texts))


KINDS = {"stock": stock, "onnx": onnx_runtime, "openvino": openvino, "bundled": bundled, "analyze": analysis}


def measure(job: Job) -> dict[str, float]:
    """Time a contender. The warm-up and the latency use other inputs, so that no cache has met the timed ones."""
    run = KINDS[job["kind"]](job)
    run(job["warm_up"][:1])
    first_result = time.time() - job["started"]
    latencies = [_seconds(run, [one]) for one in job["warm_up"][1 : 1 + _LATENCY_SAMPLES]]
    run(job["warm_up"][1 + _LATENCY_SAMPLES :] + job.get("jokes", []))  # Those make an analysis load all its models.
    gc.collect()  # What loading left behind is no part of the rate.
    if job.get("one_by_one"):  # Puns differ so much in their number of senses that a median needs many.
        times = [_seconds(run, [one]) for one in job["inputs"]]
        seconds, latencies = sum(times), latencies + times
    else:
        seconds = _seconds(run, job["inputs"])
    return {
        "words_per_second": job["words"] / seconds,
        "latency_ms": 1000 * statistics.median(latencies),
        "first_result_s": first_result,
        "peak_memory_mb": _peak_megabytes(),
    }


def _seconds(run: Run, inputs: list[Any]) -> float:
    start = time.perf_counter()
    run(inputs)
    return time.perf_counter() - start


def _peak_megabytes() -> float:
    # On Linux, getrusage would also count the parent that this process was forked from.
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))))
