"""A camera's number or device, as FFmpeg has it on each system."""

import sys
from typing import NamedTuple

import av

from eigenfaces.errors import VideoError

# AVFoundation takes only a rate that is the highest of one of the camera's modes, and FFmpeg lists
# those nowhere but in its log. So these are tried in turn.
MAC_RATES = ("30", "25", "60", "30000/1001", "24", "50", "60000/1001", "20", "15", "10", "7.5", "5")


class Device(NamedTuple):
    """One way to open a camera."""

    name: str
    driver: str
    options: dict[str, str]


def camera_devices(target: str) -> list[Device]:
    """Return the ways to open a camera, the likeliest first. A missing one is a `VideoError`."""
    if sys.platform == "darwin":
        name = _listed("avfoundation", target)
        return [Device(f"{name}:none", "avfoundation", {"framerate": rate}) for rate in MAC_RATES]
    if sys.platform == "win32":
        return [Device(f"video={_listed('dshow', target)}", "dshow", {})]
    return [Device(f"/dev/video{target}" if target.isdecimal() else target, "v4l2", {})]


def _listed(driver: str, target: str) -> str:
    """Return a camera's name by its number. AVFoundation lists screens too, after the cameras."""
    cameras = [
        device
        for device in av.enumerate_input_devices(driver)
        if "video" in device.media_types and not device.description.startswith("Capture screen")
    ]
    if not target.isdecimal() or int(target) >= len(cameras):
        raise VideoError("there is no such camera")
    return cameras[int(target)].name
