import sys
from types import SimpleNamespace

import av
import pytest

from eigenfaces import VideoError
from eigenfaces.loader.video import containers
from eigenfaces.loader.video.sources import Source


@pytest.fixture
def mac(monkeypatch):
    """A Mac with a screen, a microphone, and a camera of 25 frames a second. Yields what opened."""
    listed = [("0", "A camera", "video"), ("1", "Capture screen 0", "video"), ("0", "Mic", "audio")]
    devices = [SimpleNamespace(name=n, description=d, media_types=[t]) for n, d, t in listed]
    opened, real = [], containers.open_input

    def open_input(name, driver, container_options, timeout):
        if container_options["framerate"] != "25":
            raise av.error.OSError(5, "Input/output error")
        opened.append((name, driver))
        return real("color", "lavfi")

    monkeypatch.setattr(av, "enumerate_input_devices", lambda driver: devices)
    monkeypatch.setattr(containers, "open_input", open_input)
    monkeypatch.setattr(sys, "platform", "darwin")
    return opened


def test_a_macs_camera_is_opened_at_a_rate_that_it_has(mac):
    containers.connect(Source.of(0)).container.close()
    assert mac == [("0:none", "avfoundation")]


def test_a_macs_screen_is_no_camera(mac):
    with pytest.raises(VideoError, match="cannot open camera 1: there is no such camera"):
        containers.connect(Source.of(1))
    assert mac == []
