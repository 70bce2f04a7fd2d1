"""Frames and the files of a data set, read by NumPy, Pillow and pycocotools."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import shapewright as sw
from conftest import Command
from PIL import Image
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

SIZE = (160, 120)
STREET = {
    "groups": [
        {"count": 5, "clips": ["walk"]},
        {"count": 2, "from": [[-1, -1], [1, -1], [1, 1], [-1, 1]], "start": 0.2, "rate": 20},
    ],
    "camera": [{"eye": [0, 2, 7]}],
}


def assert_same(frame: sw.LabeledFrame, picture: Path) -> None:
    arrays = frame.arrays()
    np.testing.assert_array_equal(arrays.pop("rgba"), np.asarray(Image.open(picture)), strict=True)
    with np.load(picture.with_suffix(".npz")) as stored:
        assert sorted(stored) == sorted(arrays)
        for name, array in arrays.items():
            np.testing.assert_array_equal(array, stored[name], name, strict=True)


def test_a_frame_is_what_the_command_writes_and_a_notebook_shows_it(tmp_path: Path, command: Command) -> None:
    (tmp_path / "a.json").write_text(json.dumps(STREET))
    command("render", "a.json", "--time", 2.5, "--size", "160x120", "--labels", "-o", "a.png")
    scene = sw.Scene.open(tmp_path / "a.json")
    frame = scene.render(time=2.5, size=SIZE, labels=True)
    assert_same(frame, tmp_path / "a.png")
    frame.save(tmp_path / "b.png")
    assert_same(frame, tmp_path / "b.png")
    assert frame.rgb.flags.c_contiguous and not frame.depth.flags.owndata
    np.testing.assert_array_equal(np.asarray(Image.open(io.BytesIO(frame._repr_png_())))[..., :3], frame.rgb)
    assert (frame.overlay().rgb != frame.rgb).any(axis=2)[frame.person > 0].mean() > 0.9

    people, vertices = scene.people(2.5), scene.vertices(2.5)
    listed = json.loads(command("info", "a.json", "--time", 2.5, "--json").stdout)["characters"]
    np.testing.assert_allclose([person.position for person in people], [own["position"] for own in listed], atol=1e-5)
    for person, keypoints in zip(frame.ids, frame.keypoints_3d, strict=True):
        assert np.linalg.norm(vertices[person - 1] - keypoints[0], axis=1).min() < 0.02
    assert [len(own) > 0 for own in scene.vertices(0)] == [True] * 5 + [False] * 2
    assert not scene.render(size=SIZE, labels=True, camera=sw.Camera((0, 2, 7), (0, 2, 9))).ids.size


def test_a_data_set_is_the_same_from_python_and_from_the_command(tmp_path: Path, command: Command) -> None:
    (tmp_path / "a.json").write_text(json.dumps(STREET))
    command("render", "a.json", "--shuffle", 2, "--seed", 5, "--size", "160x120", "--labels", "-o", "data/")
    scene = pickle.loads(pickle.dumps(sw.Scene(STREET)))
    assert scene.write_dataset(tmp_path / "data" / "a.png", 3, SIZE, seed=5) == 1
    for index in [2, 0]:
        assert_same(scene.shuffled(index, SIZE, seed=5), tmp_path / "data" / f"a_{index:04}.png")
    assert Image.open(tmp_path / "data" / "a.sheet.png").size == (2 * 160 + 4, 2 * 120 + 4)
    identities = np.loadtxt(tmp_path / "data" / "a.mot.txt", delimiter=",")[:, 1]
    assert len(set(identities)) == len(identities)


@pytest.mark.parametrize("kind", ["bbox", "segm", "keypoints"])
def test_pycocotools_reads_the_labels_back_and_scores_them_as_perfect(tmp_path: Path, kind: str) -> None:
    sw.Scene(STREET | {"shuffle": {"fill": [0.5, 3]}}).write_dataset(tmp_path, 4, SIZE)
    truth = COCO(tmp_path / "picture.coco.json")
    for annotation in truth.anns.values():
        labels = np.load((tmp_path / truth.imgs[annotation["image_id"]]["file_name"]).with_suffix(".npz"))
        own = list(labels["ids"]).index(annotation["person"])
        np.testing.assert_array_equal(truth.annToMask(annotation), labels["person"] == annotation["person"])
        assert mask.area(annotation["segmentation"]) == annotation["area"]
        assert list(mask.toBbox(annotation["segmentation"])) == annotation["bbox"] == list(labels["boxes"][own])
        keypoints = labels["keypoints"][own] * (labels["keypoints"][own, :, 2:] > 0)
        np.testing.assert_allclose(np.reshape(annotation["keypoints"], (17, 3)), keypoints, atol=0.006)
    key = {"segm": "segmentation"}.get(kind, kind)
    found = [
        {"image_id": own["image_id"], "category_id": 1, "score": 1, key: own[key]}
        for own in truth.anns.values()
        if kind != "keypoints" or own["num_keypoints"]
    ]
    scores = COCOeval(truth, truth.loadRes(found), kind)
    scores.evaluate()
    scores.accumulate()
    scores.summarize()
    assert len(found) > 4 and scores.stats[0] == pytest.approx(1)


def test_a_videos_tracks_keep_their_identities(tmp_path: Path, command: Command) -> None:
    (tmp_path / "a.json").write_text(json.dumps(STREET))
    command("render", "a.json", "--duration", 0.6, "--fps", 10, "--size", "160x120", "--labels", "-o", "a.gif")
    rows = np.loadtxt(tmp_path / "a.mot.txt", delimiter=",")
    scene = sw.Scene(STREET)
    for index in range(6):
        frame = scene.render(np.float32(index) / np.float32(10), SIZE, labels=True, fps=10)
        own = rows[rows[:, 0] == index + 1]
        np.testing.assert_array_equal(own[:, 1:6], np.column_stack([frame.ids, frame.boxes + [1, 1, 0, 0]]))
        np.testing.assert_allclose(frame.flow, np.load(tmp_path / f"a_{index:04}.npz")["flow"], atol=0.02)
    assert rows[:, 8].max() == 1 > rows[:, 8].min()
    assert rows[rows[:, 1] > 5, 0].min() > 1 and Image.open(tmp_path / "a.gif").n_frames == 6


def test_a_scene_is_baked_as_the_command_bakes_it(tmp_path: Path, command: Command) -> None:
    (tmp_path / "a.json").write_text(json.dumps(STREET))
    command("bake", "a.json", "--time", 1, "--duration", 0.2, "-o", "theirs.usdz")
    sw.Scene(STREET).bake(tmp_path / "ours.usdz", time=1, duration=0.2)
    assert (tmp_path / "ours.usdz").read_bytes() == (tmp_path / "theirs.usdz").read_bytes()
