"""Turns a run's settings into what a study records of them, and back."""

from collections.abc import Collection
from dataclasses import fields, replace
from importlib.metadata import version
from pathlib import Path

from tropes.core.bundled import bundled_names
from tropes.core.identity import model_identity
from tropes.core.loading import load_config
from tropes_apps.analysis.annotator import Annotator
from tropes_apps.analysis.criteria import NARROWING
from tropes_apps.analysis.settings import Settings
from tropes_apps.study.records import Model, Provenance

_ROLES = {"model": "metaphors", "pun_model": "puns", "gloss_model": "senses", "sense_model": "meanings"}
_LOCAL = " (local)"


def describe(annotator: Annotator) -> Provenance:
    """Record the models and thresholds. Of a model's folder, only its own name is kept."""
    settings = annotator.settings

    def name(model: str) -> str:
        return model if model in bundled_names() or not Path(model).is_dir() else Path(model).resolve().name + _LOCAL

    def threshold(given: float | None, setting: str) -> float:
        if given is None and setting in annotator.identities:
            return load_config(getattr(settings, setting)).threshold
        return Provenance.threshold if given is None else given

    locator = load_config(settings.pun_model) if "puns" in settings.find else None
    return Provenance(
        models={_ROLES[key]: Model(name(getattr(settings, key)), own) for key, own in annotator.identities.items()},
        threshold=threshold(settings.threshold, "model"),
        pun_threshold=threshold(settings.pun_threshold, "pun_model"),
        explained=settings.explain_limit if settings.explain else None,
        versions={package: version(package) for package in ("tropes", "transformers", "torch")},
        source_domains=annotator.source_domains,
        domains=settings.domains,
        target_domains=annotator.target_domains,
        density_error=annotator.density_error,
        possible_threshold=getattr(locator, "possible_threshold", None),
    )


def inherit(study: Provenance, settings: Settings, *, named: Collection[str] = ()) -> Settings:
    """Give the settings that were not `named`, and are at their defaults, the values that a study was made with.

    What a study has looked for is looked for in its new documents too, so that they can be compared.

    Raises:
        ValueError: Its model lay in a folder, and none is named now.
    """
    settings = replace(settings, **{name: getattr(Settings, name) for name in (*NARROWING, "all_words", "striking")})
    if not study.models:
        return settings
    given = {*named, *(one.name for one in fields(Settings) if getattr(settings, one.name) != one.default)}
    needs_metaphors = settings.explain or bool(settings.domains)
    find = {*study.find, *(settings.find if "find" in given else ()), *["metaphors"] * needs_metaphors}
    settings = replace(settings, find=tuple(trope for trope in Settings.find if trope in find))
    if "domains" not in given:
        settings = replace(settings, domains=study.domains)
    if study.explained is not None:
        limit = settings.explain_limit if "explain_limit" in given else study.explained
        settings = replace(settings, explain=True, explain_limit=limit)
    for key, role in _ROLES.items():
        if (model := study.models.get(role)) and key not in given:
            if model.name.endswith(_LOCAL):
                option = f"--{key.replace('_', '-')}"
                raise ValueError(
                    f"The study was analysed with the model in a folder named {model.name.removesuffix(_LOCAL)}. "
                    f"Give that as {option} again, or {option} {getattr(Settings, key)} to analyse all of it anew."
                )
            settings = replace(settings, **{key: model.name})  # type: ignore[arg-type]

    def is_same(key: str) -> bool:
        """A name may have come to stand for new weights, which the old threshold does not fit."""
        model = study.models.get(_ROLES[key])
        return model is not None and model.identity == model_identity(getattr(settings, key))

    if settings.threshold is None and is_same("model"):
        settings = replace(settings, threshold=study.threshold)
    if settings.pun_threshold is None and is_same("pun_model"):
        settings = replace(settings, pun_threshold=study.pun_threshold)
    return settings
