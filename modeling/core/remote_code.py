"""Makes a saved folder load where this package is not installed: the code travels with the weights."""

import inspect
import json
import os
import re
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, NoReturn

from ..text.findings import Json
from .errors import PipelineLoadError

STOCK_TASKS = {
    "metaphor-detection": "token-classification",
    "metaphor-interpretation": "text-classification",
    "pun-location": "token-classification",
    "pun-interpretation": "text-classification",
}
"""The standard `pipeline_tag` that the Hub lists each of our tasks under."""

_STOCK_AUTO_CLASSES = {
    "token-classification": "AutoModelForTokenClassification",
    "text-classification": "AutoModelForSequenceClassification",
}
_PUSH_OPTIONS = ("commit_message", "create_pr", "private", "token")
_PACKAGE = re.sub(r"\.core[._]remote_code$", "", __name__)  # `tropes`, or wherever transformers keeps a repo's code.
_RELATIVE_IMPORT = re.compile(r"^( *)from (\.[\w.]+) import", re.MULTILINE)


class StockPipelineRefusal:
    """Is loaded by the stock pipeline of a repo's `pipeline_tag`, which cannot supply the model's inputs."""

    @classmethod
    def register_for_auto_class(cls, auto_class: Any) -> None:
        """Called by the Auto classes on remote code."""

    @classmethod
    def from_pretrained(cls, checkpoint: str | Path, *_: Any, config: Any, **__: Any) -> NoReturn:
        task = next(iter(config.custom_pipelines))
        raise PipelineLoadError(
            f"This model needs more than token ids, so the stock {STOCK_TASKS[task]} classes cannot run it. "
            f'Use pipeline("{task}", model="{checkpoint}", trust_remote_code=True), or AutoModel.'
        )


def is_ours(value: object) -> bool:
    """Whether an object's class belongs to this code. A user's subclass needs code that we do not have."""
    return type(value).__module__.startswith(f"{_PACKAGE}.")


def copy_code(cls: type, folder: Path) -> str:
    """Copy the module of a class with all that it imports, and return the class's name for an `auto_map`."""
    return f"{_copy_module(cls.__module__, folder, set())}.{cls.__name__}"


def _copy_module(module: str, folder: Path, copied: set[str]) -> str:
    """Remote code must be flat, so `tropes.core.delta` becomes `core_delta`, in the imports too. Return that name."""
    flat = module.removeprefix(f"{_PACKAGE}.").replace(".", "_")

    def flatten(found: re.Match[str]) -> str:
        imported = resolve_name(found[2], module.rpartition(".")[0])
        return f"{found[1]}from .{_copy_module(imported, folder, copied)} import"

    if flat not in copied:
        copied.add(flat)
        source = Path(inspect.getfile(import_module(module))).read_text(encoding="utf-8")
        (folder / f"{flat}.py").write_text(_RELATIVE_IMPORT.sub(flatten, source), encoding="utf-8")
    return flat


def write_remote_code(model: Any, folder: Path) -> None:
    """Put a saved model's code beside it, and name its classes in its `config.json`."""
    task = model.pipeline_class.task_name
    path = folder / "config.json"
    config = without_local_paths(json.loads(path.read_text(encoding="utf-8")))
    config["auto_map"] = {
        "AutoConfig": copy_code(model.config_class, folder),
        "AutoModel": copy_code(type(model), folder),
        "AutoProcessor": copy_code(model.processor_class, folder),
        _STOCK_AUTO_CLASSES[STOCK_TASKS[task]]: copy_code(StockPipelineRefusal, folder),
    }
    # Written here because `Pipeline.save_pretrained` would add the registry's default, a local path.
    implementation = copy_code(model.pipeline_class, folder)
    config["custom_pipelines"] = {task: {"impl": implementation, "pt": ["AutoModel"], "type": "text"}}
    path.write_text(json.dumps(config, indent=2, sort_keys=True) + "\n", encoding="utf-8")


def without_local_paths(value: Any) -> Any:
    """Cut every path within a JSON value down to its last part. Hub ids stay whole."""
    if isinstance(value, dict):
        return {key: without_local_paths(one) for key, one in value.items() if key != "_name_or_path"}
    if isinstance(value, list):
        return [without_local_paths(one) for one in value]
    is_path = isinstance(value, str) and (
        Path(value).is_absolute() or value.startswith(("./", "../", "~/")) or os.path.isdir(value)  # noqa: PTH112
    )
    return Path(value).name if is_path else value


def take_push_options(options: Json, folder: str | Path) -> Json | None:
    """Take the arguments of a push out of those of `save_pretrained`, or return `None` if none is wanted.

    Left in, they would have transformers upload the weights before the code is beside them.
    """
    if not options.pop("push_to_hub", False):
        return None
    wanted = {name: options.pop(name) for name in _PUSH_OPTIONS if name in options}
    return wanted | {"repo_id": options.pop("repo_id", Path(folder).name)}
