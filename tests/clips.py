"""Frames and video files of the demo faces."""

import math
from fractions import Fraction
from itertools import chain

import av
import numpy as np
from pictures import scene

SIZE = (320, 240)
LEFT, MIDDLE, RIGHT = 15, 110, 205


def shot(seconds, *placed, rate=10):
    """Frames of (file, left) portraits that sway a little, with a camera's noise."""
    random = np.random.default_rng(len(placed))
    for i in range(round(seconds * rate)):
        sway = round(4 * np.sin(3 * i / rate))
        wall = scene(*((file, left + sway, 60, 1) for file, left in placed), size=SIZE)
        yield (np.asarray(wall) + random.normal(0, 2, SIZE[::-1])).clip(0, 255).astype(np.uint8)


def dissolve(seconds, first, second):
    """Frames in which one portrait fades into another."""
    shots = (shot(seconds, (file, MIDDLE)) for file in (first, second))
    for share, a, b in zip(np.linspace(0, 1, 10 * seconds), *shots, strict=True):
        yield ((1 - share) * a + share * b).astype(np.uint8)


def film(file, *shots, rate=10, times=None, codec="libx264", prepare=None, **opening):
    """Encode shots as a video, at `rate` or at the given `times`, and return its file."""
    frames = list(chain(*shots))
    with av.open(file, "w", **opening) as container:
        stream = container.add_stream(codec, rate=rate)
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape
        encoder.pix_fmt = {"mjpeg": "yuvj420p", "gif": "gray"}.get(codec, "yuv420p")
        encoder.thread_count, encoder.gop_size, encoder.bit_rate = 1, math.ceil(rate), 1_000_000
        quick = {"libvpx": {"deadline": "realtime"}, "libx264": {"preset": "veryfast"}}
        encoder.options = quick.get(codec, {})
        unit = encoder.time_base = 1 / Fraction(1000 if times else rate)
        if prepare:
            prepare(stream)
        for i, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "gray")
            frame.pts, frame.time_base = round(1000 * times[i]) if times else i, unit
            frame.color_range = 2
            converted = frame.reformat(format=encoder.pix_fmt, dst_color_range="MPEG")
            container.mux(stream.encode(converted))
        container.mux(stream.encode())
    return file


def story(events):
    """(event, name) for each of some events or their records."""
    records = [event if isinstance(event, dict) else event.record() for event in events]
    return [(record["event"], record["name"]) for record in records]
