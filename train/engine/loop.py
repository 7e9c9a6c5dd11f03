"""The training loop that the three models share: `Trainer`, with small checkpoints and the best epoch kept."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import broadcast, broadcast_object_list
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import PrinterCallback, ProgressCallback, Trainer, TrainingArguments
from transformers.utils import SAFE_WEIGHTS_NAME

from tropes.train.engine.adapters import make_trainable, save_model, tuned_for_now
from tropes.train.engine.fast_encoder import fast_encoder
from tropes.train.engine.outcome import Outcome
from tropes.train.engine.recipe import Recipe
from tropes.train.engine.schedule import Schedule
from tropes.train.engine.task import Task

logger = logging.getLogger(__name__)

_CHECKPOINTS = "checkpoints"
_COMPLETE = "complete"


def processes() -> PartialState:
    """Join the other processes of `torchrun` or `accelerate launch`, if there are any."""
    return PartialState(cpu=not torch.accelerator.is_available())


def fit(task: Task, recipe: Recipe, folder: Path) -> Outcome:
    """Train a task, or resume it, and save the model of its best epoch in a folder."""
    state = processes()
    on_cpu = state.device.type == "cpu"
    bf16 = recipe.uses_bf16(state.device)
    make_trainable(task.model, recipe, bf16=bf16, on_cpu=on_cpu)
    task.to(state.device)
    schedule = Schedule(task, recipe, world_size=state.num_processes)
    is_tuned = task.reads_much and on_cpu and recipe.precision in ("auto", "int8")
    inference = partial(_inference, task, bf16=bf16, is_tuned=is_tuned)
    epochs = _Epochs(task, schedule, folder / _CHECKPOINTS, inference)
    trainer = _TaskTrainer(
        model=task,
        args=_arguments(recipe, folder / _CHECKPOINTS, bf16=bf16, on_cpu=on_cpu),
        train_dataset=schedule,
        data_collator=schedule.collate,
        optimizers=(_optimizer(task, recipe), None),
        callbacks=[epochs],
    )
    trainer.remove_callback(PrinterCallback)
    checkpoint = _last_checkpoint(folder / _CHECKPOINTS, task)
    if not checkpoint:
        with inference():
            task.begin()
        _follow_main_process(task)
    elif state.is_main_process:
        logger.info("Resuming from %s", checkpoint)
    with fast_encoder(task.model, recipe, states=task.frozen_states):
        trainer.train(resume_from_checkpoint=checkpoint)

    state.wait_for_everyone()
    scores = [entry["dev_score"] for entry in trainer.state.log_history if "dev_score" in entry]
    best = max(range(len(scores)), key=lambda epoch: (scores[epoch] or 0.0, epoch))  # The last of equals.
    task.load_state_dict(load_file(epochs.file(best)), strict=False)
    with inference():
        task.finish()
    if state.is_main_process:
        save_model(task.model, recipe, folder)
    state.wait_for_everyone()
    return {"dev_scores": scores, "epoch": best + 1, "world_size": state.num_processes, "bf16": bf16}


def remove_checkpoints(folder: Path) -> None:
    """Delete what `fit` kept in order to resume, once its results are safe."""
    if processes().is_main_process:
        shutil.rmtree(folder / _CHECKPOINTS, ignore_errors=True)
    processes().wait_for_everyone()


def _arguments(recipe: Recipe, folder: Path, *, bf16: bool, on_cpu: bool) -> TrainingArguments:
    arguments = TrainingArguments(
        output_dir=str(folder),
        num_train_epochs=recipe.epochs,
        per_device_train_batch_size=1,  # An item of the schedule is a batch already.
        train_sampling_strategy="sequential",
        warmup_steps=recipe.warmup,
        seed=recipe.seed,
        bf16=bf16,
        use_cpu=on_cpu,
        save_steps=recipe.checkpoint_steps,
        save_total_limit=2,
        logging_steps=20,
        remove_unused_columns=False,
        label_names=["labels"],
        dataloader_pin_memory=False,
        ddp_find_unused_parameters=True,
        ddp_broadcast_buffers=False,
        disable_tqdm=True,  # Its bar prints the log to stdout; ours keeps to stderr.
        report_to=[],
    )
    # Without a launcher, Trainer would split one batch over all visible GPUs, and with it the tables' updates.
    arguments._n_gpu = min(arguments.n_gpu, 1)
    return arguments


def _optimizer(task: Task, recipe: Recipe) -> torch.optim.Optimizer:
    in_encoder = set(task.model.encoder.parameters())
    trained = [weight for weight in task.parameters() if weight.requires_grad]
    groups = [
        {"params": [weight for weight in trained if weight in in_encoder], "lr": recipe.learning_rate},
        {"params": [weight for weight in trained if weight not in in_encoder], "lr": recipe.head_learning_rate},
    ]
    return torch.optim.AdamW(
        [group for group in groups if group["params"]], weight_decay=recipe.weight_decay, fused=True
    )


def _changing_state(task: Task) -> dict[str, Tensor]:
    """Everything but the encoder's frozen weights, which would make a checkpoint fifty times the size."""
    frozen = {f"model.encoder.{name}" for name, one in task.model.encoder.named_parameters() if not one.requires_grad}
    companions = tuple(f"model.{name}." for name in (*task.model.config.companions, *task.model.config.parts))
    state = task.state_dict().items()
    return {
        name: tensor.contiguous() for name, tensor in state if name not in frozen and not name.startswith(companions)
    }


def _follow_main_process(task: Task) -> None:
    """Copy the main process's tables to the others. Each computes its own, and GPUs do not round alike."""
    if processes().num_processes > 1:
        task.load_state_dict(broadcast(_changing_state(task)), strict=False)


def _last_checkpoint(folder: Path, task: Task) -> str | None:
    """The newest whole checkpoint. One whose tables index other words, as split by an earlier version, is no use."""
    whole = [marker.parent for marker in folder.glob(f"checkpoint-*/{_COMPLETE}")]
    if not (last := max(whole, key=lambda path: int(path.name.split("-")[1]), default=None)):
        return None
    saved = load_file(last / SAFE_WEIGHTS_NAME)
    if all(name in saved and saved[name].shape == one.shape for name, one in _changing_state(task).items()):
        return str(last)
    processes().wait_for_everyone()
    logger.warning("%s does not fit the model as it is built now, so training starts again.", last)
    remove_checkpoints(folder.parent)
    return None


@contextmanager
def _inference(task: Task, *, bf16: bool, is_tuned: bool) -> Iterator[None]:
    task.eval()
    autocast = torch.autocast(task.model.device.type, torch.bfloat16, enabled=bf16 and not is_tuned)
    with torch.no_grad(), autocast, tuned_for_now(task.model) if is_tuned else nullcontext():
        yield
    task.train()


class _TaskTrainer(Trainer):
    def save_model(self, output_dir: str, _internal_call: bool = False) -> None:
        if self.args.should_save:
            Path(output_dir).mkdir(parents=True, exist_ok=True)
            save_file(_changing_state(self.model), Path(output_dir, SAFE_WEIGHTS_NAME))

    def _issue_warnings_after_load(self, load_result: Any) -> None:
        """A checkpoint lacks the frozen weights by design, and `_last_checkpoint` has found all the others."""


class _Epochs(ProgressCallback):
    """Draws each epoch's batches, scores the epoch, and shows progress."""

    def __init__(self, task: Task, schedule: Schedule, folder: Path, inference: Callable[[], Any]) -> None:
        super().__init__()
        self.task, self.schedule, self.folder, self.inference = task, schedule, folder, inference

    def file(self, epoch: int) -> Path:
        return self.folder / f"epoch-{epoch + 1}.safetensors"

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.schedule.start_epoch(state.global_step // self.schedule.steps)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        super().on_step_end(args, state, control)
        done, rest = divmod(state.global_step, self.schedule.steps)
        if rest:
            return
        # Here rather than in `on_epoch_end`, so that the checkpoint which follows holds the epoch's outcome.
        with self.inference():
            score = self.task.end_epoch(done - 1)
        (score,) = broadcast_object_list([score])
        _follow_main_process(self.task)
        state.log_history.append({"step": state.global_step, "dev_score": score})
        control.should_save = True
        if args.should_save:
            self.folder.mkdir(parents=True, exist_ok=True)
            save_file(_changing_state(self.task), self.file(done - 1))
            if score is not None:
                logger.info("Epoch %d: dev score %.4f", done, score)

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        if "loss" in logs and self.training_bar is not None:
            self.training_bar.set_postfix(run=self.folder.parent.name, loss=f"{logs['loss']:.3f}", refresh=False)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        # A run that is killed while it saves must not resume from that checkpoint.
        processes().wait_for_everyone()
        if args.should_save:
            (self.folder / f"checkpoint-{state.global_step}" / _COMPLETE).touch()
