"""What the three models share: an encoder, a processor, and loading that never leaves a weight at random."""

import copy
import json
import traceback
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self, TypedDict

from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel
from transformers.pipelines.base import load_model

from ..runtime.tuned_encoder import PackedEncoder, tune_encoder, with_modules
from .bundled import pretrained
from .configuration import TropesConfig
from .damage import CHECKSUMS, blank_tensor, changed_file, checksum
from .delta import DELTA_FILE, merge_delta
from .errors import CheckpointError, PipelineLoadError
from .hub_files import (
    encoder_options,
    find_file,
    fingerprint,
    hub_options,
    load_base_encoder,
    load_base_tokenizer,
    quiet_loading,
)
from .pipeline import TropesPipeline
from .processing import TropesProcessor
from .remote_code import is_ours, take_push_options, without_local_paths, write_remote_code


class EncoderStates(TypedDict, total=False):
    """What a model's output has of its encoder's, where it was asked for."""

    hidden_states: tuple[Tensor, ...] | None
    attentions: tuple[Tensor, ...] | None
    tapped: Tensor


class TropesPreTrainedModel(PreTrainedModel):
    """A BERT-like encoder with heads. Its `processor` is loaded and saved with it, as it indexes its tables."""

    processor_class: ClassVar[type[TropesProcessor]]
    pipeline_class: ClassVar[type[TropesPipeline]]
    companion_classes: ClassVar[dict[str, Any]] = {}
    base_model_prefix = "tropes"
    accepts_loss_kwargs = True
    _supports_sdpa = True
    supports_gradient_checkpointing = True
    pipeline_dtype: Any = None
    """The `dtype` in the `model_kwargs` of `pipeline`, which tells only the model of it."""
    folder: Path | None = None
    """Where its files lie, if it was loaded as a part of a delta."""
    stored_as: str | None = None
    """A digest of the weights as they were loaded, under which their tuned form may be cached."""
    is_untouched = False
    """Whether it goes straight from its files into a pipeline, so that its weights are surely still those."""

    def __init__(self, config: TropesConfig) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(config.encoder_config, **encoder_options(config.encoder_config))
        self.processor: Any = None
        for name, part in config.parts.items():
            kind = self.part_class(name)
            self.add_module(name, kind(kind.config_class.from_dict(copy.deepcopy(part["config"]))))

    @classmethod
    def part_class(cls, name: str) -> Any:
        """The class of one of `config.parts`: by default the model's own."""
        return cls

    def attach(self, name: str, part: "TropesPreTrainedModel") -> None:
        """Hold a loaded model as one of `config.parts`."""
        self.add_module(name, part.requires_grad_(False).train(False))
        settings = json.loads(part.config.to_json_string(use_diff=False))
        self.config.parts = self.config.parts | {name: {"config": without_local_paths(settings)}}

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for name in self.config.parts:
            self.get_submodule(name).eval()
        return self

    @classmethod
    def with_new_heads(
        cls, name: str, *, layers: int = 0, companions: Mapping[str, str] | None = None, **settings: Any
    ) -> Self:
        """Put random heads on a public encoder. `from_encoder` also prepares what they read.

        Args:
            name: The encoder's Hub id or folder.
            layers: Keep only so many of its lowest layers. 0 keeps all.
            companions: The further encoders that the model holds, by attribute.
            **settings: Arguments of the config.
        """
        names = {key: str(one) for key, one in {"encoder": name, **(companions or {})}.items()}
        encoders = {
            key: load_base_encoder(one, auto_class=cls.companion_classes.get(key)) for key, one in names.items()
        }
        bases = {key: {"name": names[key], "fingerprint": fingerprint(one)} for key, one in encoders.items()}
        base = bases.pop("encoder")
        settings |= {f"{key}_config": one.config for key, one in encoders.items()}
        config = cls.config_class(
            base_encoder=base["name"], base_fingerprint=base["fingerprint"], companions=bases, **settings
        )
        config.keep_layers(layers)
        model = cls(config)
        for key, encoder in encoders.items():
            own, weights = model.get_submodule(key), encoder.state_dict()
            own.load_state_dict({name: weights[name] for name in own.state_dict()})
        model.processor = cls.processor_class(load_base_tokenizer(base["name"]))
        model.processor.companions = {key: TropesProcessor(load_base_tokenizer(names[key])) for key in bases}
        return model

    def _fit_for(self, rows: Iterable[Mapping[str, Any]]) -> Self:
        """Refuse now a row that would stop the training halfway."""
        for row in rows:
            if "labels" not in self.processor.collate([row]):
                raise ValueError(f"A row needs its answer, as docs/trainer.md shows. This is {dict(row)!r:.200}.")
        return self

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def encode(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """Run the encoder once, and return `(batch, tokens, width)` in the precision of the heads."""
        return self.run_encoder(input_ids, attention_mask)[0]

    def run_encoder(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        *,
        token_type_ids: Tensor | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        offset_mapping: Tensor | None = None,
        tap: int | None = None,
    ) -> tuple[Tensor, EncoderStates]:
        """Like `encode`, and also return the `hidden_states` and `attentions` that were asked for.

        A model's `forward` passes on the options that it does not name. `offset_mapping` is for the caller alone.
        With a `tap`, the states after that many layers are returned too, as `tapped`.
        """
        wanted = {"output_hidden_states": output_hidden_states, "output_attentions": output_attentions}
        options: dict[str, object] = {
            name: True for name, is_set in wanted.items() if is_set or (is_set is None and getattr(self.config, name))
        }
        if token_type_ids is not None and getattr(self.config.encoder_config, "type_vocab_size", 0) > 1:
            options["token_type_ids"] = token_type_ids
        is_packed = isinstance(self.encoder, PackedEncoder)
        gives_states = "output_hidden_states" in options and not is_packed
        if tap is not None:
            options |= {"tap": tap} if is_packed else {"output_hidden_states": True}
        output = self.encoder(input_ids=input_ids, attention_mask=attention_mask, **options)
        inner = EncoderStates(
            hidden_states=output.hidden_states if gives_states else None, attentions=output.attentions
        )
        dtype = self.classifier.weight.dtype
        if tap is not None:
            inner["tapped"] = output.hidden_states[tap].to(dtype)
        return output.last_hidden_state.to(dtype), inner

    def tuned(self, *, cached: bool = False) -> Self:
        """Return a faster stand-in for inference. It shares this model's heads, and leaves the model as it is.

        Ask for a `cached` one only if no weight has changed since the model was loaded.
        """
        parts = {name: self.get_submodule(name).tuned(cached=cached) for name in self.config.parts}
        key = self.stored_as if cached else None
        encoder = tune_encoder(self.encoder, self.processor and self.processor.tokenizer, key=key)
        return with_modules(self, encoder=encoder, **parts)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: str | Path, *args: Any, **options: Any) -> Self:
        """Load whole weights or a delta, with the processor.

        Raises:
            CheckpointError: A file is damaged, a tensor is missing, or the base encoder cannot be had.
        """
        # `AutoModel` drops the option by which `pipeline` makes itself known.
        if not any(frame.f_code is load_model.__code__ for frame, _ in traceback.walk_stack(None)):
            return cls._load(pretrained_model_name_or_path, *args, **options)
        try:
            model = cls._load(pretrained_model_name_or_path, *args, **options)
        except CheckpointError as error:
            raise PipelineLoadError(str(error)) from None
        model.pipeline_dtype = options.get("dtype") or options.get("torch_dtype")
        model.is_untouched = True
        return model

    @classmethod
    def _load(cls, checkpoint: str | Path, *args: Any, **options: Any) -> Any:
        wants_report = options.pop("output_loading_info", False)
        config = options.pop("config", None)
        if config is None or isinstance(config, str | Path):
            config, unused = cls.config_class.from_pretrained(
                config or checkpoint, return_unused_kwargs=True, **options
            )
            options = unused | hub_options(options)
        else:
            config = copy.deepcopy(config)
        source: str | Path | None = checkpoint
        checksums = config.__dict__.pop(CHECKSUMS, {})
        apart, digest = {}, None
        if config.is_delta:
            apart, config.parts = config.parts, {}
            path = find_file(checkpoint, DELTA_FILE, options)
            options["state_dict"], digest = merge_delta(path, config, cls.companion_classes, options)
            source, config.is_delta = None, False
        # Mismatches are let through only to be reported by name below.
        options |= {"config": config, "output_loading_info": True, "ignore_mismatched_sizes": True}
        try:
            with quiet_loading():
                model, report = super().from_pretrained(source, *args, **options)
        except (SafetensorError, OSError) as error:
            raise CheckpointError(
                f"The weights of {checkpoint} are missing or damaged ({error}). Copy or download the model again."
            ) from error
        if faults := [*sorted(report["missing_keys"]), *sorted(name for name, *_ in report["mismatched_keys"])]:
            raise CheckpointError(
                f"The model {checkpoint} lacks the tensor {faults[0]}, or has it in another shape than its "
                "config.json says. Copy or download the model again."
            )
        if source is not None:
            _check_whole(model, checkpoint, checksums, options)
        model.processor = cls.processor_class.from_pretrained(checkpoint, **hub_options(options))
        model.name_or_path = model.config.name_or_path = str(checkpoint)
        model.stored_as = digest
        where = hub_options(options)
        for name in {**config.parts, **apart}:
            inside = where | {"subfolder": Path(where.get("subfolder", ""), name).as_posix()}
            if name in apart:
                place = (pretrained(apart[name]["name"]), where) if "name" in apart[name] else (checkpoint, inside)
                model.attach(name, cls.load_part(name, place[0], **place[1]).to(model.device, model.dtype))
            else:
                part = model.get_submodule(name).requires_grad_(False)
                part.processor = part.processor_class.from_pretrained(checkpoint, **inside)
        return (model, report) if wants_report else model

    @classmethod
    def load_part(cls, name: str, checkpoint: str | Path, **where: Any) -> Any:
        """Load a model for `attach`."""
        part = cls.part_class(name)._load(checkpoint, **where)
        part.folder = find_file(checkpoint, "config.json", where).parent
        return part

    def save_pretrained(
        self, save_directory: str | Path, is_main_process: bool = True, *, with_code: bool = True, **options: Any
    ) -> None:
        """Write whole weights, the processor, and the code that loads them where tropes is not installed.

        Args:
            save_directory: The folder, which is made if need be.
            is_main_process: Of several processes, only the main one writes.
            with_code: Without its code, the folder needs tropes, and no `trust_remote_code` in `pipeline`.
            **options: As for any model of transformers.
        """
        folder = Path(save_directory)
        folder.mkdir(parents=True, exist_ok=True)
        push = take_push_options(options, folder)
        # These describe the folder that the model came from, and `pipeline` has put classes into the second.
        for name in ("auto_map", "custom_pipelines"):
            self.config.__dict__.pop(name, None)
        super().save_pretrained(folder, is_main_process=is_main_process, **options)
        if not self.should_save_on_this_rank(is_main_process):
            return
        recorded = copy.deepcopy(self.config)
        recorded.update({CHECKSUMS: {path.name: checksum(path) for path in sorted(folder.glob("model*.safetensors"))}})
        recorded.save_pretrained(folder)
        if self.processor is not None:
            self.processor.save_pretrained(folder, with_code=with_code)
        for name in self.config.parts:
            self.get_submodule(name).processor.save_pretrained(folder / name, with_code=False)
        if with_code and is_ours(self):
            write_remote_code(self, folder)
        if push:
            self.push_to_hub(**push)


def _check_whole(
    model: PreTrainedModel, checkpoint: str | Path, checksums: dict[str, str], options: Mapping[str, object]
) -> None:
    """Whole weights that were saved without checksums can only be searched for the traces of damage."""
    way_out = "Copy or download the model again."
    if path := changed_file({find_file(checkpoint, name, options): saved for name, saved in checksums.items()}):
        raise CheckpointError(
            f"{path} is damaged: it is not the file that was saved. {way_out} If you changed it on purpose, "
            f"delete {CHECKSUMS} from config.json."
        )
    if not checksums and (tensor := blank_tensor(model)):
        raise CheckpointError(f"The weights of {checkpoint} are damaged: part of {tensor} is blank. {way_out}")
