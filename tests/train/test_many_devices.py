"""Real processes on gloo, started by both launchers."""

import json
import os
import socket
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import probes
import pytest
import tiny_corpora
from accelerate.commands.config.config_args import load_config_from_file
from own_data import counting_batches, write_data, write_recipe
from probes import TASKS, probe_folder

from tropes.train.dispatch import train_model

CONFIGS = Path(str(files("tropes.hub_configs"))) / "accelerate"
each_model = pytest.mark.parametrize("kind", TASKS)


def launch(folder, launcher, port_option, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    done = subprocess.run(
        [sys.executable, "-m", launcher, port_option, str(port), *arguments],
        cwd=folder,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": loopback, "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_encoder, tiny_wordnet):
    folder = tmp_path_factory.mktemp("ranks")
    for kind in TASKS:
        write_data(folder, kind)
        write_recipe(folder, kind, encoder=tiny_encoder)
    tiny_corpora.make_semeval(tiny_corpora.make_vua20(folder / "corpora"))
    (folder / "folds").mkdir()
    for kind, data in {
        "dann": {"warm_up_epochs": 1, "written_pairs": 2, "prose": 4, "hard_prose": 2},
        "pun-gloss": {"semcor_words": 4},
    }.items():
        data |= {"folds": 2, "unseen_folds": 0, "language_model": str(tiny_encoder)}
        write_recipe(folder / "folds", kind, encoder=tiny_encoder, epochs=1, steps_per_epoch=2, data=data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WNSEARCHDIR", str(tiny_wordnet))
        patch.setenv("NLTK_DATA", str(tiny_corpora.make_semcor(folder / "nltk_data")))
        yield folder


@pytest.fixture(scope="module")
def ranks(folder):
    config, script = CONFIGS / "several-gpus.yaml", Path(probes.__file__).with_name("two_ranks.py")
    launch(folder, "accelerate.commands.launch", "--main_process_port", "--config_file", config, script)
    return [json.loads((folder / f"rank-{rank}.json").read_text()) for rank in range(2)]


def train_alone(folder, kind, output):
    with counting_batches() as batches:
        train_model(kind, data=folder / f"{kind}.jsonl", output=output, recipe_file=folder / f"{kind}.yaml")
    return [len(examples) for ((examples, _),) in batches]


def test_the_world_has_two_gloo_ranks(ranks):
    assert [(rank["world_size"], rank["backend"]) for rank in ranks] == [(2, "gloo")] * 2


@each_model
def test_two_ranks_give_what_one_process_gives(ranks, folder, kind, tmp_path):
    sizes = train_alone(folder, kind, tmp_path)
    first, second = (rank["batches"][kind]["shares"] for rank in ranks)
    run = folder / "runs" / kind / "straight"

    assert json.loads((run / "run.json").read_text())["outcome"]["world_size"] == 2
    assert any(second) and list(map(sum, zip(first, second, strict=True))) == sizes
    assert probe_folder(run) == pytest.approx(probe_folder(tmp_path), abs=1e-3)


@each_model
def test_two_ranks_resume_to_the_same_weights(ranks, folder, kind):
    batches = ranks[0]["batches"][kind]
    straight, resumed = (folder / "runs" / kind / name / "delta.safetensors" for name in ("straight", "resumed"))

    assert 0 < batches["resumed"] < len(batches["shares"])
    assert resumed.read_bytes() == straight.read_bytes()


def test_ranks_agree_on_the_tables_as_they_change(ranks):
    first, second = (rank["tables"] for rank in ranks)

    assert first[0] != first[1]
    assert first == second


def test_only_the_main_process_writes(ranks):
    assert any(path.endswith("config.json") for path in ranks[0]["written"])
    assert [path for path in ranks[1]["written"] if "rng_state_1" not in path] == []


@pytest.mark.parametrize("kind", ["dann", "pun-gloss"])
def test_two_ranks_cross_validate(ranks, folder, kind):
    run = folder / "runs" / kind / "folds"

    assert json.loads((run / "parts" / "folds-0-1.json").read_text())["outcome"]["world_size"] == 2
    assert json.loads((run / "results" / "results.json").read_text())["semeval"]["folds"] == 2
    assert len(probe_folder(run)) >= 3


def test_a_folder_that_not_every_rank_sees_is_refused(ranks):
    assert ["Not every machine sees" in rank["unshared"] for rank in ranks] == [True, True]


def test_torchrun_starts_the_command(ranks, folder):
    options = ["--nproc_per_node", "2", "--master_addr", "127.0.0.1", "-m", "tropes_apps"]
    command = ["train", "basicbert", "--data", "basicbert.jsonl", "--recipe", "basicbert.yaml", "--output", "run"]
    printed = launch(folder, "torch.distributed.run", "--master_port", *options, *command)

    assert printed == "The model is in run\n"
    assert json.loads((folder / "run" / "run.json").read_text())["outcome"]["world_size"] == 2
    assert probe_folder(folder / "run") == probe_folder(folder / "runs" / "basicbert" / "straight")


@pytest.mark.parametrize(
    ("name", "machines", "processes"), [("one-gpu", 1, 1), ("several-gpus", 1, 2), ("several-machines", 2, 2)]
)
def test_accelerate_reads_each_config(name, machines, processes):
    config = load_config_from_file(str(CONFIGS / f"{name}.yaml"))

    assert (config.num_machines, config.num_processes, config.mixed_precision) == (machines, processes, "no")
