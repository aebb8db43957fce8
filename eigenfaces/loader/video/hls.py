"""HTTP Live Streaming (RFC 8216): a playlist's segments as one stream of bytes.

FFmpeg can follow a playlist itself, but it checks no segment's certificate as it was told to, and
waits for ever for the next number when an encoder starts again at zero.
"""

import base64
import ssl
import string
import time
from collections.abc import Iterator
from http.client import HTTPException
from typing import Any
from urllib import request
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urljoin, urlsplit

import av
import m3u8

from eigenfaces.errors import VideoError

# The seconds between two looks at a live playlist. Shorter sees people sooner, and asks more often.
RELOAD_EVERY = 0.5
# A live playlist is lost once it has not grown for this many seconds, or for three segments.
SILENT_SECONDS = 25
# The most bytes of a playlist or a segment: a minute of 8K video. It bounds memory.
LARGEST = 2**29
SELF_SIGNED = "; if it is self-signed, name its file in SSL_CERT_FILE"


class Playlist:
    """A file for FFmpeg to read: a finished playlist from its start, a live one from its newest.

    It ends if the encoder restarts, since what follows is another stream. Raises `VideoError`, in
    words that hold no address.

    Attributes:
        size: the bytes in the playlist itself.
        duration: in seconds; None if it is live.
    """

    def __init__(self, address: str, timeout: float) -> None:
        self._timeout, self._passwords = timeout, request.HTTPPasswordMgrWithDefaultRealm()
        self._opener = request.build_opener(
            request.ProxyHandler({}),
            request.HTTPSHandler(context=ssl.create_default_context()),
            request.HTTPCookieProcessor(),
            request.HTTPBasicAuthHandler(self._passwords),
            request.HTTPDigestAuthHandler(self._passwords),
        )
        self._address = address
        playlist = self._load()
        if playlist.playlists:
            best = max(playlist.playlists, key=lambda each: each.stream_info.bandwidth or 0)
            self._address = urljoin(playlist.base_uri, best.uri)
            playlist = self._load()
        lengths = [segment.duration or 0 for segment in playlist.segments]
        self.duration: float | None = sum(lengths) if playlist.is_endlist else None
        self._chunks, self._unread = self._contents(playlist), memoryview(b"")

    def read(self, size: int) -> bytes:
        """Return up to `size` bytes, waiting for the next segment if need be."""
        if not self._unread:
            self._unread = memoryview(next(filter(None, self._chunks), b""))
        part, self._unread = self._unread[:size], self._unread[size:]
        return bytes(part)

    def _segments(self, playlist: Any) -> Iterator[Any]:
        wanted = None if self.duration is None else 0
        grown = time.monotonic()
        while True:
            if playlist.segments:
                newest = playlist.segments[-1].media_sequence
                wanted = newest if wanted is None else wanted
                if newest < wanted - 1:
                    return
                if newest >= wanted:
                    yield from (each for each in playlist.segments if each.media_sequence >= wanted)
                    wanted, grown = newest + 1, time.monotonic()
            if playlist.is_endlist:
                return
            if time.monotonic() - grown > max(SILENT_SECONDS, 3 * (playlist.target_duration or 0)):
                raise VideoError("its playlist has stopped growing")
            time.sleep(RELOAD_EVERY)
            playlist = self._load()

    def _contents(self, playlist: Any) -> Iterator[bytes]:
        header, keys, start = None, dict[str, bytes](), 0
        for segment in self._segments(playlist):
            if segment.gap_tag:
                continue
            if (wanted := segment.init_section) and header != (wanted.uri, wanted.byterange):
                header = wanted.uri, wanted.byterange
                yield self._part(wanted, 0)[0]
            content, start = self._part(segment, start)
            if (key := segment.key) and key.method != "NONE":
                if key.method != "AES-128":
                    raise VideoError("it is encrypted by a method other than AES-128")
                if key.uri not in keys:
                    keys = {key.uri: self._part(key, 0)[0]}
                vector = key.iv[2:] if key.iv else f"{segment.media_sequence:x}"
                content = _decrypted(content, keys[key.uri], vector.zfill(32))
            yield content

    def _part(self, entry: Any, start: int) -> tuple[bytes, int]:
        """Fetch what a playlist's entry names, and return it with where it ends in its file."""
        address = urljoin(entry.base_uri, entry.uri)
        if not getattr(entry, "byterange", None):
            return self._fetch(address)[0], 0
        length, _, offset = entry.byterange.partition("@")
        start = int(offset or start)
        return self._fetch(address, range(start, start + int(length)))[0], start + int(length)

    def _load(self) -> Any:
        content, address = self._fetch(self._address)
        self.size = len(content)
        text = content.decode("utf-8-sig", "replace")
        try:
            if text.startswith("#EXTM3U"):
                playlist = m3u8.M3U8(text)
                playlist.base_uri = address
                return playlist
        except (ValueError, LookupError, TypeError):
            pass
        raise VideoError("it is not a video, or is damaged")

    def _fetch(self, address: str, part: range | None = None) -> tuple[bytes, str]:
        """Return what is at an address, and where that turned out to be."""
        headers = {"Range": f"bytes={part.start}-{part.stop - 1}"} if part else {}
        try:
            url = urlsplit(address)
            if url.scheme not in ("http", "https"):
                raise VideoError("its playlist points to something that is not on a web server")
            plain = url._replace(netloc=url.netloc.rpartition("@")[2])
            if url.username is not None:
                user, password = unquote(url.username), unquote(url.password or "")
                self._passwords.add_password(None, f"{url.scheme}://{plain.netloc}", user, password)
            asked = request.Request(quote(plain.geturl(), string.punctuation), headers=headers)
            with self._opener.open(asked, timeout=self._timeout) as reply:
                content = reply.read(LARGEST)
                if reply.length or len(content) == LARGEST:
                    raise VideoError("a segment is cut short, or far too large")
                whole = part and reply.status != 206  # Some servers ignore a range.
                return content[part.start : part.stop] if part and whole else content, reply.url
        except HTTPError as error:
            error.close()
            raise VideoError(f"Server returned {error.code} {error.reason}") from None
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise VideoError(f"its certificate is not trusted{SELF_SIGNED}") from None
            raise VideoError(getattr(cause, "strerror", None) or "it does not answer") from None


def _decrypted(content: bytes, key: bytes, vector: str) -> bytes:
    """Undo AES-128 with FFmpeg's `crypto` protocol. Its `data` format passes bytes through."""
    address = f"crypto:data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
    options = {"key": key.hex(), "iv": vector, "protocol_whitelist": "crypto,data"}
    with av.open(address, "r", "data", container_options=options) as container:
        return b"".join(map(bytes, container.demux()))
