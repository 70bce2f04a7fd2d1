"""Models, shapes and submeshes, held against the command's results, and wrong arguments."""

import doctest
import json
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import shapewright as sw
from conftest import Command

TILES = Path(__file__).parents[1] / "files" / "tiles.obj"


@pytest.mark.parametrize("module", [sw, sw.shape])
def test_the_docstrings_examples_run(module: object) -> None:
    result = doctest.testmod(module)
    assert result.attempted > 0 and result.failed == 0


@pytest.mark.filterwarnings("ignore:texture")
@pytest.mark.parametrize(("form", "weld", "winding"), [("TRIANGLES", True, "CCW"), ("POLYGONS", False, "CW")])
def test_a_submesh_has_the_commands_arrays(
    tmp_path: Path, command: Command, form: str, weld: bool, winding: str
) -> None:
    model = sw.Model.open(TILES)
    layout = model.layout()
    custom: Any = {name: {"DATA": np.arange(2 * count) // 3, "MAPPING": name} for name, count in layout.counts.items()}
    (tmp_path / "custom.json").write_text(json.dumps(custom, default=np.ndarray.tolist))
    flags = ["--format", form.lower(), "--winding", winding.lower(), *([] if weld else ["--no-weld"])]
    request = ["--uv", "uv", "--request", "normal,tangent,color,vgroups", "--custom", "custom.json"]
    command("submesh", TILES, "--material", layout.materials[-1], *flags, *request, "-o", "a.json")
    ours = model.get_submesh(
        form, layout.materials[-1], weld, ["uv"], ["NORMAL", "TANGENT", "COLOR", "VGROUPS"], custom, winding
    )
    theirs = json.loads((tmp_path / "a.json").read_text(), parse_float=lambda text: float(np.float32(text)))
    assert json.loads(json.dumps(ours, default=np.ndarray.tolist)) == theirs
    assert len(ours["INDICES"]) >= 3 and not ours["POSITION"].flags.owndata


def test_custom_data_keeps_its_type_and_can_carry_posed_vertices(figure: sw.Model) -> None:
    shape = sw.Shape(sliders={"weight": 0.8})
    points = figure.vertices(shape)
    count = len(points)
    signs = np.where(np.arange(figure.layout().counts["LOOP"]) % 2, -0.0, 0.0).astype(np.float16)
    custom: Any = {
        "points": {"DATA": np.asfortranarray(points), "MAPPING": "VERTEX"},
        "bytes": {"DATA": b"abc" * count, "MAPPING": "VERTEX"},
        "zeros": {"DATA": signs, "MAPPING": "LOOP"},
    }
    submesh = figure.get_submesh(matid="skin", request=["VGROUPS"], custom_in=custom, shape=shape)
    carried = {key: entry["DATA"] for key, entry in submesh["CUSTOM"].items()}
    np.testing.assert_allclose(carried["points"], submesh["POSITION"], atol=1e-5)
    assert carried["bytes"].tobytes() == b"abc" * (len(submesh["POSITION"]) // 3)
    assert carried["zeros"].dtype == np.float16 and not np.signbit(carried["zeros"]).any()
    np.testing.assert_allclose(sum(weights for group in submesh["VGROUPS"] for weights in group.values()), 1, atol=1e-4)


def test_measures_poses_and_bakes_follow_the_shape(tmp_path: Path, figure: sw.Model, command: Command) -> None:
    shape = figure.with_measures(sw.Shape(colors={"skin": "#a46a44"}, proportions={"head": 1.1}), height=1.8)
    assert figure.measures(shape)["height"] == pytest.approx(1.8, abs=0.005)
    assert np.abs(figure.vertices(shape, "walk", 0.25) - figure.vertices(shape, "walk", 0.5)).max() > 0.1
    shape.save(tmp_path / "tall.json")
    figure.bake(shape, tmp_path / "ours.glb", keep=["blink"], lods=2)
    command("bake", "tall.json", "--keep", "blink", "--lods", 2, "-o", "theirs.glb")
    for name in ["{}.glb", "{}_LOD1.glb"]:
        assert (tmp_path / name.format("ours")).read_bytes() == (tmp_path / name.format("theirs")).read_bytes()
    figure.bake(shape, tmp_path / "a.vrm", author="Me")
    assert b'"authors":["Me"]' in (tmp_path / "a.vrm").read_bytes()
    with pytest.raises(sw.InputError, match="path: .* is an input"):
        sw.Model.open(tmp_path / "ours.glb").bake(None, tmp_path / "ours.glb")


def test_a_shape_keeps_its_files_in_another_folder_and_through_a_pickle(
    tmp_path: Path, figure: sw.Model, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(TILES.parent)
    shape = sw.Shape(
        sliders={"weight": np.float32(0.5)}, animations=["stick.bvh"], wear=[{"file": "tiles.obj", "joint": "head"}]
    )
    monkeypatch.chdir(tmp_path)
    copy = pickle.loads(pickle.dumps(shape))
    assert copy == shape != sw.Shape() and hash(copy) == hash(shape)
    assert Path(copy.to_dict()["wear"][0]["file"]) == TILES
    (tmp_path / "old.json").write_text('{"sliders": [{"name": "wings", "value": 1}]}')
    with pytest.warns(sw.RepairWarning, match="wings") as caught:
        figure.vertices(sw.Shape.open("old.json"))
    assert caught[0].filename == __file__


def custom(data: object, mapping: object = "VERTEX") -> dict[str, Any]:
    return {"custom_in": {"key": {"DATA": data, "MAPPING": mapping}}}


WRONG: list[tuple[Callable[[Any], object], type[sw.Error], str]] = [
    (lambda model: model.get_submesh(format="QUADS"), sw.UnknownNameError, "format: .*TRIANGLES"),
    (lambda model: model.get_submesh(matid=99), sw.UnknownNameError, "matid: "),
    (lambda model: model.get_submesh(matid=-1), sw.UnknownNameError, "matid: "),
    (lambda model: model.get_submesh(matid=1.5), sw.ArgumentTypeError, "matid: "),
    (lambda model: model.get_submesh(weld="no"), sw.ArgumentTypeError, "weld: "),
    (lambda model: model.get_submesh(uv=["map9"]), sw.UnknownNameError, "uv: .*map9"),
    (lambda model: model.get_submesh(request=["NORMALS"]), sw.UnknownNameError, "request: .*NORMAL"),
    (lambda model: model.get_submesh(request=["TANGENT"]), sw.InputError, "request: .* uv"),
    (lambda model: model.get_submesh(custom_in=[1]), sw.ArgumentTypeError, "custom_in: "),
    (lambda model: model.get_submesh(custom_in={"key": [1]}), sw.InputError, r'custom_in\["key"\]: .*DATA'),
    (lambda model: model.get_submesh(**custom(np.zeros(7))), sw.InputError, r'custom_in\["key"\]: .*\[7\].*vertices'),
    (lambda model: model.get_submesh(**custom(model.vertices().T)), sw.InputError, r'custom_in\["key"\]: .*shape'),
    (lambda model: model.get_submesh(**custom([])), sw.InputError, r'custom_in\["key"\]: '),
    (lambda model: model.get_submesh(**custom([[1], [2, 3]])), sw.InputError, r'custom_in\["key"\]: '),
    (lambda model: model.get_submesh(**custom([object()])), sw.ArgumentTypeError, r'custom_in\["key"\]: .*object'),
    (lambda model: model.get_submesh(**custom([1], "FACE")), sw.UnknownNameError, "MAPPING.*POLYGON"),
    (lambda model: model.vertices({"weight": 1}), sw.ArgumentTypeError, "shape: "),
    (lambda model: model.vertices(sw.Shape(sliders={"wieght": 1})), sw.UnknownNameError, 'sliders: .*"weight"'),
    (lambda model: model.vertices(sw.Shape(colors={"skn": "red"})), sw.UnknownNameError, "colors.*skn"),
    (lambda model: model.vertices(sw.Shape(proportions={"hed": 2})), sw.UnknownNameError, "proportions: .*hed"),
    (lambda model: model.vertices(clip="wolk"), sw.UnknownNameError, "clip: .*walk"),
    (lambda model: model.vertices(time=float("nan")), sw.InputError, "time: "),
    (lambda model: model.with_measures(hieght=1.8), sw.UnknownNameError, "hieght"),
    (lambda model: model.bake(None, "a.fbx"), sw.InputError, r"path: .*\.vrm"),
    (lambda model: model.bake(None, "/nowhere/a.glb"), sw.Error, "nowhere"),
    (lambda model: model.bake(None, "a.glb", lods=0), sw.InputError, "lods: "),
    (lambda model: model.bake(None, "a.glb", atlas=100), sw.InputError, "atlas"),
    (lambda model: model.scene(crowd=2_000_000), sw.Error, "1000000"),
    (lambda model: model.scene().render(size=(0, 9)), sw.InputError, "size: "),
    (lambda model: model.scene().render(size=(9, 9, 9)), sw.InputError, "size: "),
    (lambda model: model.scene().render(size=(-1, 9)), sw.InputError, "size: "),
    (lambda model: model.scene().render(size="large"), sw.Error, "size: "),
    (lambda model: model.scene().render(camera=sw.Camera((0, 1, 0))), sw.InputError, "camera: "),
    (lambda model: model.scene().render(camera=sw.Camera((0, 1))), sw.InputError, "camera: "),
    (lambda model: model.scene().shuffled(-1), sw.InputError, "index: "),
    (lambda model: model.scene().write_dataset("a.png", 1, shard=(3, 2)), sw.InputError, "shard: "),
    (lambda model: model.scene().bake("a.obj"), sw.InputError, "path: "),
    (lambda _: sw.Shape(sliders={"weight": "much"}), sw.ArgumentTypeError, r'sliders\["weight"\]: '),
    (lambda _: sw.Shape(sliders=[0.5]), sw.ArgumentTypeError, "sliders: "),
    (lambda _: sw.Shape(slider={}), sw.InputError, "slider.*sliders"),
    (lambda _: sw.Shape(hide={1, 2}), sw.ArgumentTypeError, "hide: "),
    (lambda _: sw.Scene({"groups": [{"count": "many"}]}), sw.InputError, r"groups\[0\].count.*u64$"),
    (lambda _: sw.Scene({"groups": [{}]}).people(4000), sw.LimitError, "time: .*3600"),
    (lambda _: sw.Scene("a.json"), sw.ArgumentTypeError, "description: .*Scene.open"),
    (lambda _: sw.Scene.open(TILES), sw.InputError, "path: .*Model.open"),
    (
        lambda _: sw.Scene({"groups": [{"character": sw.Shape(colors={"skin": "red"}), "cont": 1}]}),
        sw.InputError,
        "^unk",
    ),
    (lambda _: sw.Scene({"groups": [], "shuffle": {"environments": ["a.hdr"]}}).shuffled(0), sw.Error, "shuffle.env"),
    (lambda _: sw.Model.open(3), sw.ArgumentTypeError, "path: "),
    (lambda _: sw.Model.open("lost.glb"), sw.MissingFileError, "lost.glb"),
    (lambda _: sw.Frame(np.zeros((2, 2, 3), np.uint8)).save("a.png"), sw.InputError, "rgba: "),
    (lambda _: sw.Frame(np.zeros((2, 2, 4))).save("a.png"), sw.ArgumentTypeError, "rgba: .*uint8"),
]


@pytest.mark.parametrize(("call", "kind", "words"), WRONG)
def test_a_wrong_argument_is_named(
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
    figure: sw.Model,
    call: Callable[[Any], object],
    kind: type[sw.Error],
    words: str,
) -> None:
    monkeypatch.chdir(tmp_path)
    with pytest.raises(kind, match=words):
        call(figure)
    assert not list(tmp_path.iterdir())
