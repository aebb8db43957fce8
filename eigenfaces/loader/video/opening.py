"""Opening a source as a recording, or as live."""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeAlias

from eigenfaces.errors import MissingExtraError
from eigenfaces.loader.video.sources import Source

if TYPE_CHECKING:
    from eigenfaces.loader.video.live import Live
    from eigenfaces.loader.video.recording import Recording

Video: TypeAlias = "Recording | Live"


def open_video(source: Source) -> Video:
    """Open a file, a camera or an address, for the caller to close. Raises `VideoError`."""
    try:
        import av  # noqa: F401
        import m3u8  # noqa: F401
    except ImportError:
        raise MissingExtraError("reading video", "video") from None
    from eigenfaces.loader.video.containers import connect
    from eigenfaces.loader.video.live import Live
    from eigenfaces.loader.video.recording import Recording

    start = time.monotonic()
    if source.kind == "file":
        return Recording(source, connect(source))
    # FFmpeg is deaf to Ctrl-C while it waits for a connection, so it waits in another thread.
    helper = ThreadPoolExecutor(1)
    connecting = helper.submit(connect, source)
    helper.shutdown(wait=False)
    connection = connecting.result()
    return (
        Recording(source, connection) if connection.has_an_end else Live(source, connection, start)
    )
