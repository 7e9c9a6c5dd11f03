"""Writes the page of `tropes serve` as a Gradio Space, which carries the package and its models."""

import inspect
import json
import shutil
from importlib.metadata import version
from pathlib import Path

import tropes
import tropes_apps
from tropes.core.bundled import bundled_names, locate, pretrained
from tropes.core.hub_files import quiet_loading
from tropes.core.loading import load_config, load_pipeline
from tropes.core.senses import INDEX_MODEL
from tropes.lexicon.sense_index import INDEX_FILE
from tropes.train.export.card import with_metadata
from tropes.train.export.folder import exporting, licence, requirements, template
from tropes_apps.web import demo_page

_KINDS = {"model": "basicbert", "pun_model": "dann", "gloss_model": "pun-gloss"}
_LEFT_OUT = ("__pycache__", ".*", "eval", "train", "hub_configs", "commands", "cli.py", "__main__.py", "space.py")


def export_space(folder: Path, **models: str) -> None:
    """Write a Space to a new or empty folder, or over an earlier one.

    Args:
        folder: Where to.
        **models: `model`, `pun_model` and `gloss_model`, as for `Analyzer`. A bundled model travels as its
            delta, a folder as whole weights, and a Hub id as its name.
    """
    metadata = {
        "title": demo_page.TITLE,
        "sdk": "gradio",
        "sdk_version": version("gradio"),
        "python_version": "3.11",
        "app_file": "app.py",
        "license": "other",
    }
    with exporting(folder) as staged:
        for package in (tropes, tropes_apps):
            source = Path(inspect.getfile(package)).parent
            shutil.copytree(source, staged / package.__name__, ignore=shutil.ignore_patterns(*_LEFT_OUT))
        bundles = staged / "tropes" / "hub_configs"
        for name in bundled_names():
            # Its recipe is what makes a folder a bundled model, which importing the package looks for.
            _copy(Path(pretrained(name), "recipe.yaml"), bundles / name / "recipe.yaml")
        (bundles / "__init__.py").touch()
        _copy(Path(pretrained(INDEX_MODEL), INDEX_FILE), bundles / INDEX_MODEL / INDEX_FILE)
        named = {role: _carry(models.get(role, kind), kind, staged) for role, kind in _KINDS.items()}
        texts = {
            "README.md": with_metadata(metadata, template("space_card.md")),
            "LICENSE": licence(),
            "app.py": template("app.py"),
            "models.json": json.dumps(named, indent=2) + "\n",
            "requirements.txt": requirements() + requirements(["gradio"]),
        }
        for name, text in texts.items():
            (staged / name).write_text(text, encoding="utf-8")


def _carry(model: str, kind: str, space: Path) -> str:
    """Put a model into a Space, and return the name that it has there."""
    load_config(model, kind)
    if model in bundled_names():
        shutil.copytree(pretrained(model), space / "tropes" / "hub_configs" / model, dirs_exist_ok=True)
    elif Path(locate(model)).is_dir():
        with quiet_loading():
            load_pipeline(model, kind, dtype="float32", device="cpu").save_pretrained(space / "models" / kind)
        return f"./models/{kind}"
    return model


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
