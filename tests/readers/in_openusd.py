"""OpenUSD loads the export, finds no fault with it, and gives back the stored names, polygons and points."""
from typing import Any

import stored
from pxr import Usd, UsdGeom, UsdValidation

STAGE = Usd.Stage.Open(str(stored.WORK / "shot.usda"))
PRIMS = {prim.GetAttribute("throng:name").Get(): prim for prim in STAGE.GetDefaultPrim().GetChildren()}


def rows(table: str, index: int, first: str = "first", count: str = "count") -> slice:
    start = stored.SCENE[f"{table}/{first}"][index]
    return slice(start, start + stored.SCENE[f"{table}/{count}"][index])


def require_samples(prim: Any, attribute: str, dataset: str, chosen: slice = slice(None)) -> None:
    for frame, file in stored.moments():
        stored.require_same(f"{prim.GetName()}.{attribute}, frame {frame}", prim.GetAttribute(attribute).Get(frame),
                            file[dataset][chosen])


def check_garment(index: int, mesh: Any) -> None:
    require_samples(mesh.GetPrim(), "points", "cloth/position", rows("garments", index))
    require_samples(mesh.GetPrim(), "velocities", "cloth/velocity", rows("garments", index))
    sizes, corners = mesh.GetFaceVertexCountsAttr().Get(), mesh.GetFaceVertexIndicesAttr().Get()
    polygons = rows("garments", index, "first_polygon", "polygon_count")
    stored.require_same("the polygons", sizes, stored.SCENE["cloth/polygon_sizes"][polygons])
    assert UsdGeom.Mesh.ValidateTopology(corners, sizes, len(mesh.GetPointsAttr().Get(0)))[0]
    if stored.SCENE["garments/has_uv"][index]:
        assert len(UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st").Get()) == len(corners)


def main() -> None:
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    faults = UsdValidation.ValidationContext(validators).Validate(STAGE)
    assert not faults, [fault.GetMessage() for fault in faults]
    assert UsdGeom.GetStageMetersPerUnit(STAGE) == 1 and STAGE.GetTimeCodesPerSecond() == stored.FPS
    for index, name in enumerate(stored.SCENE["garments/name"]):
        check_garment(index, UsdGeom.Mesh(PRIMS[name.decode()]))
    for index, name in enumerate(stored.SCENE["bodies/name"]):
        require_samples(PRIMS[name.decode()], "points", "bodies/position", rows("bodies", index))
    for attribute, dataset in ("points", "position"), ("velocities", "velocity"), ("ids", "id"):
        require_samples(PRIMS["rain"], attribute, f"particles/{dataset}")
    late = UsdGeom.Imageable(PRIMS["street/1/shirt"])
    assert [late.ComputeVisibility(frame) for frame in (0, 4)] == ["invisible", "inherited"]
    print(f"OpenUSD {'.'.join(map(str, Usd.GetVersion()))} validates the USD and reads it exactly")


main()
