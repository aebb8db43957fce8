"""Connecting FFmpeg to a source."""

import errno
import os
import ssl
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import av
from av.container import InputContainer
from av.stream import Disposition

from eigenfaces.errors import VideoError
from eigenfaces.loader.video.cameras import Device, camera_devices
from eigenfaces.loader.video.frames import MOST_PIXELS
from eigenfaces.loader.video.hls import SELF_SIGNED, Playlist
from eigenfaces.loader.video.sources import Source

SCHEMES = ("http", "https", "rtsp", "rtsps")
# The seconds that a stream may take to open, and may stay silent before it counts as lost. Shorter
# gives up on slow networks.
OPENING_SECONDS, SILENT_SECONDS = 10, 5
# The microseconds of a stream that FFmpeg reads before it hands over a frame. Its default is five
# seconds' worth, in which nobody would be seen.
PROBED = "300000"
# FFmpeg draws text files as video with these.
_TEXT_CODECS = ("ansi", "bintext", "idf", "xbin")
# PyAV 18 refuses a file whose tags are not UTF-8 unless it is told otherwise. PyAV 19 never does,
# and has dropped the option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
# The formats that make FFmpeg open no further address. It would do so without our settings for TLS.
_SELF_CONTAINED = ",".join(av.formats_available - {"concat", "dash", "hls", "imf", "sdp"})


class Connection(NamedTuple):
    """An open source.

    Attributes:
        has_an_end: True for a file, here or on a web server; False for a camera or a stream.
        playlist: what feeds the container, if the source is HLS.
    """

    container: InputContainer
    stream: av.VideoStream
    has_an_end: bool
    playlist: Playlist | None = None


def open_input(name: Any, form: str | None = None, **options: Any) -> InputContainer:
    """Call `av.open` for reading, alike in every version of PyAV that we allow."""
    container: InputContainer = av.open(name, "r", form, **_ANY_TAGS, **options)
    return container


def connect(source: Source) -> Connection:
    """Open a source, and find its stream of pictures."""
    playlist = None
    try:
        if source.kind == "file":
            # With the prefix, no name is taken for another of FFmpeg's protocols, as `concat:` is.
            container = open_input(f"file:{Path(source.target).absolute()}")
        elif source.kind == "camera":
            container = _camera(source.target)
        else:
            container, playlist = _address(source.target)
    except (av.FFmpegError, ValueError, VideoError) as error:
        # FFmpeg reports a certificate that it does not trust as a mere error of input.
        secure, hint = source.label.lower().startswith(("https:", "rtsps:")), ""
        if secure and getattr(error, "errno", None) == errno.EIO:
            hint = f", as when its certificate is not trusted{SELF_SIGNED}"
        # The error is not chained: it quotes the address, with its password.
        raise VideoError(f"cannot open {source.label}: {reason(error)}{hint}") from None
    streams = [
        stream
        for stream in container.streams.video
        if stream.codec_context
        and stream.codec_context.name not in _TEXT_CODECS
        and Disposition.attached_pic not in stream.disposition
    ]
    best = container.streams.best("video")
    stream = next((each for each in streams if each is best), streams[0] if streams else None)
    if stream is None or stream.codec_context.width * stream.codec_context.height > MOST_PIXELS:
        container.close()
        limit = f"its frames are over the limit of {MOST_PIXELS:,} pixels"
        problem = limit if stream else "it holds no video that can be decoded"
        raise VideoError(f"cannot open {source.label}: {problem}")
    stream.codec_context.options = {"max_pixels": str(MOST_PIXELS)}
    if playlist:
        return Connection(container, stream, playlist.duration is not None, playlist)
    # MJPEG over HTTP is made for streams, whatever length a camera claims.
    on_a_server = source.kind == "address" and container.format.name != "mpjpeg" and container.size
    return Connection(container, stream, source.kind == "file" or bool(on_a_server))


def reason(error: Exception) -> str:
    """Return what went wrong, in words that hold no address."""
    if isinstance(error, VideoError):
        return str(error)
    if isinstance(error, av.error.ExitError):
        return "it does not answer"
    if isinstance(error, av.error.InvalidDataError | av.error.EOFError):
        return "it is not a video, or is damaged"
    return str(getattr(error, "strerror", None) or type(error).__name__)


def _address(target: str) -> tuple[InputContainer, Playlist | None]:
    scheme, _, rest = target.partition(":")
    if scheme.lower() not in SCHEMES:
        raise VideoError(f"an address starts with one of {', '.join(SCHEMES)}")
    address, timeout = f"{scheme.lower()}:{rest}", (OPENING_SECONDS, SILENT_SECONDS)
    options = {"analyzeduration": PROBED, "tls_verify": "1", "format_whitelist": _SELF_CONTAINED}
    if authorities := ssl.get_default_verify_paths().cafile:
        options["ca_file"] = authorities
    # An address without TLS may redirect to one with it, so these options are always given.
    warnings.filterwarnings("ignore", ".*did not use these options.*'tls_verify'")
    if address.startswith("rtsp"):
        options["rtsp_flags"] = "prefer_tcp"  # Over UDP, a busy network smears the picture.
        if address.startswith("rtsps"):
            _exempt_from_proxy(urlsplit(address).hostname)
        return open_input(address, container_options=options, timeout=timeout), None
    try:
        direct = {"http_proxy": "none"}  # In place of the environment's.
        return open_input(address, container_options=options | direct, timeout=timeout), None
    except av.error.ArgumentError:  # How FFmpeg refuses a format that is not on the list.
        playlist = Playlist(address, OPENING_SECONDS)
    options = {"analyzeduration": PROBED, "format_whitelist": _SELF_CONTAINED}
    return open_input(playlist, container_options=options), playlist


def _exempt_from_proxy(host: str | None) -> None:
    """FFmpeg sends RTSPS through `http_proxy`, and only the environment can say otherwise."""
    exempt = os.environ.get("no_proxy", "")
    if host and "http_proxy" in os.environ and host not in exempt.split(","):
        os.environ["no_proxy"] = f"{exempt},{host}".lstrip(",")


def _camera(target: str) -> InputContainer:
    def opened(device: Device) -> InputContainer:
        timeout = (OPENING_SECONDS, SILENT_SECONDS)
        return open_input(
            device.name, device.driver, container_options=device.options, timeout=timeout
        )

    *others, last = camera_devices(target)
    for device in others:
        with suppress(OSError):
            return opened(device)
    return opened(last)
