"""Frames into a GIF."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from app.files.atomic import replacing
from core.progress import checkpoint


def write_gif(
    frames: Sequence[NDArray[np.uint8]],
    path: Path,
    protected: Path | None = None,
    milliseconds: int = 90,
) -> None:
    """`frames` are RGBA."""
    images = []
    for index, frame in enumerate(frames):
        checkpoint(index / len(frames))
        images.append(Image.fromarray(frame[..., :3]).quantize(255, Image.Quantize.MEDIANCUT))
    durations = [milliseconds] * (len(images) - 1) + [1500]
    with replacing(path, protected) as stream:
        images[0].save(
            stream, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0
        )
