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
    """`frames` are RGBA. One palette serves them all, so that colours do not shimmer."""
    samples = np.vstack([frames[0], frames[len(frames) // 2], frames[-1]])[..., :3]
    palette = Image.fromarray(samples).quantize(255, Image.Quantize.MAXCOVERAGE)
    images = []
    for index, frame in enumerate(frames):
        checkpoint(index / len(frames))
        images.append(
            Image.fromarray(frame[..., :3]).quantize(palette=palette, dither=Image.Dither.NONE)
        )
    durations = [milliseconds] * (len(images) - 1) + [1500]
    with replacing(path, protected) as stream:
        images[0].save(
            stream, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0
        )
