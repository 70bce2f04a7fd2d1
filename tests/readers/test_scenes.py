"""Reads exported scenes with USD and Blender, and compares them with what `pose` gives."""

import json
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pxr import Usd, UsdGeom, UsdSkel, UsdValidation
from scipy.spatial import KDTree

HERE = Path(__file__).parent
STREET = HERE / "street.json"
FPS = 30
TOLERANCE = 0.01


def run(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "shapewright", *map(str, arguments)], check=True)


def posed(folder: Path, seconds: float, *scene: object) -> np.ndarray:
    run("pose", *scene, "--time", seconds, "-o", folder / "pose.obj")
    lines = (folder / "pose.obj").read_text().splitlines()
    return np.array([line.split()[1:] for line in lines if line.startswith("v ")], float)


def distance(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The farthest that a point of either set is from the other."""
    return max(KDTree(ours).query(theirs)[0].max(), KDTree(theirs).query(ours)[0].max())


def usd_vertices(stage: Usd.Stage, seconds: float) -> np.ndarray:
    time, points = Usd.TimeCode(seconds * stage.GetTimeCodesPerSecond()), []
    cache, predicate = UsdSkel.Cache(), Usd.TraverseInstanceProxies()
    for root in (UsdSkel.Root(prim) for prim in stage.Traverse(predicate) if prim.IsA(UsdSkel.Root)):
        if root.ComputeVisibility(time) == "invisible":
            continue
        cache.Populate(root, predicate)
        for binding in cache.ComputeSkelBindings(root, predicate):
            skeleton = cache.GetSkelQuery(binding.GetSkeleton())
            animation = skeleton.GetAnimQuery()
            weights = dict(zip(animation.GetBlendShapeOrder(), animation.ComputeBlendShapeWeights(time), strict=True))
            matrix = np.array(binding.GetSkeleton().ComputeLocalToWorldTransform(time))
            for target in binding.GetSkinningTargets():
                own = UsdGeom.Mesh(target.GetPrim()).GetPointsAttr().Get()
                if target.HasBlendShapes():
                    shapes = UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(target.GetPrim()))
                    subshapes = shapes.ComputeSubShapeWeights([weights[name] for name in target.GetBlendShapeOrder()])
                    indices, offsets = shapes.ComputeBlendShapePointIndices(), shapes.ComputeSubShapePointOffsets()
                    assert shapes.ComputeDeformedPoints(*subshapes, indices, offsets, own)
                assert target.ComputeSkinnedPoints(skeleton.ComputeSkinningTransforms(time), own, time)
                points.append(np.array(own) @ matrix[:3, :3] + matrix[3, :3])
    return np.concatenate(points)


def complaints(stage: Usd.Stage) -> list[str]:
    context = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
    # The wheel of usd-core leaves out the definitions of USD's own shaders.
    return [
        error.GetErrorAsString()
        for error in context.Validate(stage)
        if "MissingShaderIdInRegistry" not in error.GetIdentifier()
    ]


@pytest.mark.parametrize("flags", ["a.usdz", "a.usda", "a.usdz --instanceable --atlas=256"])
def test_usd_has_everyone_where_they_are_drawn_even_between_frames(tmp_path: Path, flags: str) -> None:
    name, *options = flags.split()
    run("bake", STREET, "-o", tmp_path / name, *options)
    stage = Usd.Stage.Open(str(tmp_path / name))
    assert complaints(stage) == []
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage), stage.GetEndTimeCode()) == (
        "Y",
        1,
        120,
    )
    assert bool(stage.GetPrototypes()) == ("--instanceable" in options)
    for seconds in [0, 1.17, 3.91]:
        assert distance(usd_vertices(stage, seconds), posed(tmp_path, seconds, STREET)) < TOLERANCE


def test_a_crowd_of_several_layers_is_one_scene(tmp_path: Path) -> None:
    crowd = ["--crowd", 150, "--roam"]
    run("bake", *crowd, "--time", 2, "--duration", 0.2, "-o", tmp_path / "a.usdz")
    stage = Usd.Stage.Open(str(tmp_path / "a.usdz"))
    assert complaints(stage) == [] and len(stage.GetRootLayer().subLayerPaths) == 1
    assert distance(usd_vertices(stage, 2.1), posed(tmp_path, 2.1, *crowd)) < TOLERANCE


@pytest.mark.parametrize("name", ["a.usdz", "a.glb"])
def test_blender_has_everyone_where_they_are_drawn(tmp_path: Path, name: str) -> None:
    frames = [3, 35, 117]
    run("bake", STREET, "-o", tmp_path / name)
    script = [sys.executable, HERE / "in_blender.py", tmp_path / name, tmp_path / "found.npz"]
    subprocess.run([*script, *map(str, frames)], check=True)
    for frame, found in zip(frames, np.load(tmp_path / "found.npz").values(), strict=True):
        assert distance(found, posed(tmp_path, frame / FPS, STREET)) < TOLERANCE


def test_no_name_or_notice_can_add_to_a_text_file(tmp_path: Path) -> None:
    run("bake", "-o", tmp_path / "plain.glb")
    file = (tmp_path / "plain.glb").read_bytes()
    (length,) = struct.unpack_from("<I", file, 12)
    document = json.loads(file[20 : 20 + length])
    names = ['\\" ) }\ndef Cube "added" { ( """ \'\'\' é \\', "髪", "髪", "1/../a.b", ""]
    for index, entry in enumerate(document["nodes"] + document["materials"]):
        entry["name"] = names[index % len(names)]
    document["asset"]["copyright"] = names[0]
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I", len(text)) + b"JSON" + text + file[20 + length :]
    (tmp_path / "named.glb").write_bytes(file[:8] + struct.pack("<I", 12 + len(chunks)) + chunks)
    stages = []
    for stem in ["plain", "named"]:
        run("bake", tmp_path / f"{stem}.glb", "-o", tmp_path / f"{stem}.usda")
        stages.append(Usd.Stage.Open(str(tmp_path / f"{stem}.usda")))
    # The counts may differ, since materials of one name merge, and clothes no longer hide the skin that names them.
    plain, named = ({prim.GetTypeName() for prim in stage.TraverseAll()} for stage in stages)
    assert named == plain and complaints(stages[1]) == []
    assert names[0] in stages[1].GetRootLayer().customLayerData["copyright"]
