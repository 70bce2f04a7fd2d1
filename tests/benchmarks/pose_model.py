"""Holds our keypoints against those that MediaPipe's pose model finds on shuffled pictures of the realistic human.

Run it with the module and mediapipe==0.10.21 installed: python tests/benchmarks/pose_model.py [WORST.png]
"""

import sys

import mediapipe
import numpy as np
import shapewright as sw

PICTURES = 200
SIZE = (512, 512)
# These are MediaPipe's numbers for COCO's keypoints.
LANDMARKS = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]


def main() -> None:
    scene = sw.Scene({"groups": [{"character": "builtin:human", "layout": "crowd"}], "shuffle": {"fill": [0.6, 0.9]}})
    model = mediapipe.solutions.pose.Pose(static_image_mode=True, model_complexity=1)
    errors, cases = [], []
    for index in range(PICTURES):
        frame = scene.shuffled(index, SIZE)
        found = model.process(frame.rgb).pose_landmarks
        if found is None:
            continue
        theirs = np.array([[found.landmark[own].x, found.landmark[own].y] for own in LANDMARKS]) * SIZE - 0.5
        ours = frame.keypoints[0]
        distances = np.linalg.norm(theirs - ours[:, :2], axis=1) / frame.boxes[0, 3]
        errors.append(np.where(ours[:, 2] == 2, distances, np.nan))
        cases.append((np.nanmean(errors[-1]), index, theirs))
    table = np.array(errors)
    visible = table[np.isfinite(table)]
    print(f"Found in {len(table)} of {PICTURES}. Distances are in heights of the person's box.")
    print(f"Median {np.median(visible):.2%}; {np.mean(visible < 0.05):.1%} of visible keypoints are within 5%.")
    for name, column in zip(sw.KEYPOINTS, table.T, strict=True):
        print(f"  {name:15} {np.nanmedian(column):.2%} of {np.isfinite(column).sum()}")
    if len(sys.argv) > 1:
        tiles = []
        for _, index, theirs in sorted(cases, key=lambda case: -case[0])[:8]:
            tiles.append(scene.shuffled(index, SIZE).overlay().rgba)
            for keypoint, (x, y) in enumerate(np.rint(theirs).astype(int)):
                color = (255, 0, 0, 255) if keypoint % 2 else (0, 0, 255, 255)
                tiles[-1][max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3] = color
        sw.Frame(np.vstack([np.hstack(tiles[:4]), np.hstack(tiles[4:])])).save(sys.argv[1])


if __name__ == "__main__":
    main()
