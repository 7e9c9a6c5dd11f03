"""Prepares a stock tagger for the runtimes that the pipelines are timed against."""

import logging
from collections.abc import Sequence
from pathlib import Path

from transformers import AutoModelForTokenClassification

from tropes.core.hub_files import load_base_tokenizer, quiet_loading
from tropes.eval.bench.onnx_file import write_onnx

PEERS = ("onnx-fp32", "onnx-int8", "onnx-fused", "openvino-int8")


def export_peer(name: str, encoder: str, folder: Path, *, sample: Sequence[str]) -> Path:
    """Write one of `PEERS` into a folder, unless it is there. OpenVINO measures its ranges on a sample of sentences."""
    plain, path = folder / "onnx-fp32.onnx", folder / (f"{name}.onnx" if name.startswith("onnx") else f"{name}.xml")
    tokenizer = load_base_tokenizer(encoder)
    if not plain.exists():
        tokenizer.save_pretrained(folder)
        with quiet_loading():
            write_onnx(AutoModelForTokenClassification.from_pretrained(encoder), tokenizer, plain)
    if not path.exists():
        logging.disable(logging.WARNING)  # The quantisers give advice through the root logger.
        try:
            if name == "openvino-int8":
                _write_openvino(plain, path, [dict(tokenizer([text], return_tensors="np")) for text in sample])
            else:
                _write_int8(plain, path, fused=name == "onnx-fused")
        finally:
            logging.disable(logging.NOTSET)
    return path


def _write_int8(plain: Path, path: Path, *, fused: bool) -> None:
    from onnx import TensorProto
    from onnxruntime.quantization import QuantType, quantize_dynamic

    if fused:
        from onnxruntime.transformers.optimizer import optimize_model

        optimize_model(str(plain), model_type="bert").save_model_to_file(str(plain := plain.with_stem("fused")))
    options = {"DefaultTensorType": TensorProto.FLOAT}  # ONNX cannot infer the types of the fused operators.
    quantize_dynamic(plain, path, per_channel=True, weight_type=QuantType.QInt8, extra_options=options)


def _write_openvino(plain: Path, path: Path, sample: Sequence[object]) -> None:
    import nncf
    import openvino

    model = openvino.convert_model(plain)
    rounded = nncf.quantize(model, nncf.Dataset(sample), model_type=nncf.ModelType.TRANSFORMER, subset_size=len(sample))
    openvino.save_model(rounded, path)
