"""Measures how exact labels are under the default settings, on the scene files that are given or on the built-in ones.

Run it with the module and SciPy installed: python tests/benchmarks/label_accuracy.py [SCENE...]
"""

import sys

import numpy as np
import shapewright as sw

TIMES = [0.5, 3.0, 7.4]


def projection_error(frame: sw.LabeledFrame) -> float:
    """Returns the most pixels between a keypoint that is in the picture and its projection from the world."""
    seen = frame.keypoints[..., 2] > 0
    matrix = frame.camera_from_world.astype(float)
    points = (frame.keypoints_3d[seen] @ matrix[:3, :3].T + matrix[:3, 3]) @ frame.intrinsics.T
    return float(np.linalg.norm(points[:, :2] / points[:, 2:] - frame.keypoints[seen][:, :2], axis=1).max())


def hits(now: sw.LabeledFrame, later: sw.LabeledFrame, flow: np.ndarray) -> tuple[float, float]:
    """Returns the share of people's pixels that land on the same person: at the nearest pixel, and at any of the four.

    A pixel counts unless it leaves the picture, or lands behind someone or something that is nearer by over 10 cm.
    """
    rows, columns = np.nonzero(now.person)
    places = np.stack([rows, columns]) + flow[rows, columns, ::-1].T
    inside = ((places >= 0) & (places <= np.array(now.person.shape)[:, None] - 1)).all(axis=0)
    (y, x), person, depth = places[:, inside], now.person[rows, columns][inside], now.depth[rows, columns][inside]
    nearest = np.rint(y).astype(int), np.rint(x).astype(int)
    same = later.person[nearest] == person
    in_view = same | (later.depth[nearest] > depth - 0.1)
    sides = (np.floor, np.ceil)
    around = [later.person[down(y).astype(int), across(x).astype(int)] == person for down in sides for across in sides]
    return float(same[in_view].mean()), float(np.any(around, axis=0)[in_view].mean())


def main() -> None:
    print("| Scene | Keypoints, px | Nearest pixel | Any of four | With no flow |")
    for name in sys.argv[1:] or ["builtin:plaza", "builtin:square"]:
        scene, rows = sw.Scene.open(name), []
        for time in TIMES:
            now, later = (scene.render(moment, labels=True) for moment in (time, time + 1 / 30))
            rows.append([projection_error(now), *hits(now, later, now.flow), hits(now, later, 0 * now.flow)[1]])
        (error, *_), (_, nearest, around, still) = np.max(rows, axis=0), np.min(rows, axis=0)
        print(f"| {name} | {error:.4f} | {nearest:.1%} | {around:.1%} | {still:.1%} |", flush=True)


if __name__ == "__main__":
    main()
