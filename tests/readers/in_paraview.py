"""ParaView opens run.xdmf, with its XDMF 2 reader and, where it has one, with that for XDMF 3."""
from typing import Any, Iterator

import numpy as np
import stored
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy


def leaves(data: Any) -> Iterator[Any]:
    if not data.IsA("vtkCompositeDataSet"):
        yield data
        return
    walk = data.NewIterator()
    walk.InitTraversal()
    while not walk.IsDoneWithTraversal():
        yield walk.GetCurrentDataObject()
        walk.GoToNextItem()


def check(reader: Any) -> None:
    for frame, file in stored.moments("frame_??????.h5"):
        reader.UpdatePipeline(min(reader.TimestepValues, key=lambda time: abs(time * stored.FPS - frame)))
        data = reader.GetClientSideObject().GetOutputDataObject(0)
        shown = {leaf.GetNumberOfPoints(): vtk_to_numpy(leaf.GetPoints().GetData()) for leaf in leaves(data)}
        for group in "cloth", "bodies", "particles":
            wanted = file[f"{group}/position"][:]
            if len(wanted):
                stored.require_same(f"{group}, frame {frame}", shown.get(len(wanted), np.empty(0)), wanted)
    print(f"{simple.GetParaViewSourceVersion()} reads run.xdmf exactly ({reader.GetXMLName()})")


PATH = str(stored.WORK / "shot/run.xdmf")
check(simple.XDMFReader(FileNames=[PATH]))
if hasattr(simple, "Xdmf3ReaderS"):
    check(simple.Xdmf3ReaderS(FileName=[PATH]))
