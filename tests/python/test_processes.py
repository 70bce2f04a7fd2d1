"""The module among threads, signals and workers. Each script runs in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
import shapewright as sw

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
SCENE = {"groups": [{"count": 3}]}
DEADLINE = 180

# A shell's background job ignores Ctrl+C and nohup ignores hang-ups, which the processes started here would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


def start(script: str, folder: Path, **variables: str) -> subprocess.Popen[str]:
    text = f"import shapewright as sw\nSCENE = {SCENE}\n{textwrap.dedent(script)}"
    variables = os.environ | {"PYTHONPATH": str(EXAMPLES)} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", text], cwd=folder, env=variables, text=True, **pipes)


def output_of(process: subprocess.Popen[str]) -> str:
    printed, errors = process.communicate(timeout=DEADLINE)
    assert process.returncode == 0, errors
    return printed


def wait_until(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + DEADLINE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_what_draws_nothing_needs_no_device(tmp_path: Path) -> None:
    script = """
        model, scene = sw.Model.open("builtin:figure"), sw.Scene(SCENE)
        model.get_submesh(), model.vertices(), model.measures(), model.bake(None, "a.glb")
        scene.people(1), scene.vertices(1), scene.bake("b.glb", duration=0.1)
        try:
            scene.render()
        except sw.DeviceError as error:
            print(error)
    """
    assert "no graphics adapter" in output_of(start(script, tmp_path, WGPU_BACKEND="metal"))


def test_other_threads_run_meanwhile_and_may_share_a_scene() -> None:
    scene, frames, turns = sw.Scene(SCENE), [], 0
    threads = [threading.Thread(target=lambda: frames.append(scene.shuffled(3, (96, 96)))) for _ in range(2)]
    for thread in threads:
        thread.start()
    while not frames:
        turns += 1
        time.sleep(0.001)
    for thread in threads:
        thread.join()
    assert turns > 20
    np.testing.assert_array_equal(frames[0].rgba, frames[1].rgba)


@pytest.mark.parametrize(
    "work",
    ['sw.Scene({"groups": [{"count": 20000}]}).people(3600)', 'sw.Scene(SCENE).write_dataset(".", 99999, (64, 64))'],
)
def test_ctrl_c_stops_long_work_and_leaves_only_whole_files(tmp_path: Path, work: str) -> None:
    process = start(f"print(flush=True)\n{work}", tmp_path)
    assert process.stdout is not None and process.stdout.readline()
    time.sleep(1)
    if "write_dataset" in work:
        wait_until((tmp_path / "picture_0002.png").exists)
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate(timeout=30)[1] and process.returncode == -signal.SIGINT
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == sorted(path.stem for path in tmp_path.glob("*.npz"))
    assert not list(tmp_path.glob(".*"))


def test_a_scene_can_be_used_again_at_once_after_an_interruption(tmp_path: Path) -> None:
    script = """
        import signal

        scene = sw.Scene({"groups": [{"count": 20000}]})
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.alarm(1)
        try:
            scene.people(3600)
        except KeyboardInterrupt:
            print(len(scene.people(0)))
    """
    assert output_of(start(script, tmp_path)) == "20000\n"


# The signal races with the driver's threads, so one attempt could miss a crash.
@pytest.mark.parametrize("attempt", range(6))
def test_ctrl_c_stops_the_command_that_the_wheel_installs(tmp_path: Path, attempt: int) -> None:
    program = Path(sys.executable).with_name("shapewright")
    process = subprocess.Popen(
        [program, "render", "--shuffle", "99999", "--size", "64x64", "-o", "a.png"], cwd=tmp_path
    )
    wait_until((tmp_path / "a_0002.png").exists)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == 130 and not list(tmp_path.glob(".*"))


def test_a_data_loaders_workers_draw_the_same_pictures_forked_or_spawned(tmp_path: Path) -> None:
    script = """
        import torch
        from data_loader import ShuffledPeople, loader

        samples = ShuffledPeople(sw.Scene(SCENE), 8, (48, 48))
        images = lambda method: torch.cat([batch["image"] for batch in loader(samples, method)])
        forked = images("fork")
        own = torch.stack([samples[index]["image"] for index in range(8)])
        print(torch.equal(forked, own), torch.equal(images("spawn"), own), len(torch.unique(own, dim=0)))
        try:
            images("fork")
        except sw.DeviceError as error:
            print(error)
    """
    printed = output_of(start(script, tmp_path))
    assert printed.startswith("True True 8") and 'start workers with "spawn"' in printed


def shard_workers(driver: int) -> list[int]:
    """Returns those of a driver's descendants that are running a shard."""
    listing = subprocess.run(["ps", "-e", "-o", "pid=,ppid=,args="], check=True, capture_output=True, text=True)
    rows = [line.split(maxsplit=2) for line in listing.stdout.splitlines()]
    parents = {int(pid): int(parent) for pid, parent, _ in rows}

    def descends(pid: int) -> bool:
        return pid == driver or (pid in parents and descends(parents[pid]))

    return [int(pid) for pid, _, title in rows if title.startswith("ray::draw_shard") and descends(int(pid))]


def test_ray_finishes_a_data_set_although_a_worker_is_killed(tmp_path: Path) -> None:
    (tmp_path / "a.json").write_text(json.dumps(SCENE))
    script = """
        import functools, runpy, sys, ray

        local = dict(address="local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
        ray.init = functools.partial(ray.init, **local, object_store_memory=100 << 20)
        sys.argv[1:] = "a.json ray/a.png 24 --size 96 96 --shards 2".split()
        runpy.run_module("shards_on_ray", run_name="__main__")
    """
    process = start(script, tmp_path, RAY_USAGE_STATS_ENABLED="0")
    try:
        wait_until(lambda: process.poll() is not None or len(list(tmp_path.glob("ray/*_000[23].png"))) == 2)
        os.kill(shard_workers(process.pid)[0], signal.SIGKILL)
        printed = output_of(process)
    finally:
        process.terminate()
    # The shard that was run again drew only what was left.
    assert 0 < min(json.loads(printed.split("drew ")[1].split(" pictures")[0])) < 12
    sw.Scene(SCENE).write_dataset(tmp_path / "one" / "a.png", 24, (96, 96))
    for path in (tmp_path / "one").iterdir():
        assert path.read_bytes() == (tmp_path / "ray" / path.name).read_bytes(), path.name
