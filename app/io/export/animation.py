"""Frames into a GIF."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from app.io.atomic import replacing
from core.numerics.progress import checkpoint

_CLEAR = 255  # the palette's last entry


def write_gif(
    frames: Sequence[NDArray[np.uint8]],
    path: Path,
    protected: Sequence[Path] = (),
    milliseconds: int = 90,
) -> None:
    """`frames` are RGBA."""
    images = []
    for index, frame in enumerate(frames):
        checkpoint(index / len(frames))
        image = Image.fromarray(frame[..., :3]).quantize(_CLEAR, Image.Quantize.MEDIANCUT)
        image.putpalette(bytes(image.getpalette() or ()).ljust(3 * (_CLEAR + 1), b"\0"))
        if index:  # what has not changed is left clear, which takes almost no room
            image.paste(_CLEAR, mask=Image.fromarray((frame == frames[index - 1]).all(axis=-1)))
        image.info["transparency"] = _CLEAR
        images.append(image)
    durations = [milliseconds] * (len(images) - 1) + [1500]
    playing = {"duration": durations, "loop": 0, "disposal": 1, "optimize": False}
    with replacing(path, protected) as stream:
        images[0].save(stream, "GIF", save_all=True, append_images=images[1:], **playing)
