"""The shot that tests/readers/run made, read with h5py alone."""
import sys
from pathlib import Path
from typing import Iterator

import h5py
import numpy as np

WORK = Path(sys.argv[-1])
SCENE = h5py.File(WORK / "shot/scene.h5")
FPS = float(np.ravel(SCENE.attrs["fps"])[0])


def moments(pattern: str = "frame_*.h5") -> Iterator[tuple[float, h5py.File]]:
    """Each stored moment, as a frame number and a file."""
    for path in sorted((WORK / "shot").glob(pattern)):
        with h5py.File(path) as file:
            yield round(float(np.ravel(file.attrs["time"])[0]) * FPS, 6), file


def require_same(what: str, found: object, wanted: np.ndarray) -> None:
    values = np.array(found)
    if values.size != wanted.size or not np.array_equal(values.reshape(wanted.shape), wanted):
        raise AssertionError(f"{what} differs from the stored frames")
