import numpy as np
from PIL import Image, ImageSequence

from app.io.export.animation import write_gif


def test_every_frame_plays_back_as_it_was(tmp_path):
    frames = [np.full((30, 40, 4), 255, np.uint8) for _ in range(6)]
    for index, frame in enumerate(frames):
        frame[10:20, 5 * index : 5 * index + 8, :3] = 40 * index, 0, 90
    write_gif(frames, tmp_path / "moving.gif")
    with Image.open(tmp_path / "moving.gif") as played:
        seen = [np.array(image.convert("RGBA")) for image in ImageSequence.Iterator(played)]
    assert np.array_equal(seen, frames)
