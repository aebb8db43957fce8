import ssl
import subprocess
import threading
from base64 import b64encode
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice, takewhile

import numpy as np
import pytest
from clips import film

from eigenfaces import VideoError
from eigenfaces.loader.video import hls, live
from eigenfaces.loader.video.frames import VideoFrame
from eigenfaces.loader.video.opening import open_video
from eigenfaces.loader.video.sources import Source

STEP = 8  # Grey levels from each frame to the next, which tell its number.
FRAMES = [np.full((64, 64), STEP * i, np.uint8) for i in range(30)]


class Files(SimpleHTTPRequestHandler):
    """Serves a folder. `/moved/x` redirects to `/x`, and `/private/x` wants a password for it."""

    def do_GET(self):
        self.server.asked.append(self.path)
        place, _, name = self.path.rpartition("/")
        if place == "/moved":
            status, header = 302, ("Location", f"/{name}")
        elif place == "/private" and self.headers["Authorization"] != self.PASSWORD:
            status, header = 401, ("WWW-Authenticate", 'Basic realm="door"')
        else:
            self.path = f"/{name}"
            return super().do_GET()
        self.send_response(status)
        self.send_header(*header)
        return self.end_headers()

    PASSWORD = f"Basic {b64encode(b'ada:p@ss').decode()}"

    def log_message(self, *args):
        pass


@contextmanager
def serving(folder, certificate=None):
    """Yield a server of a folder. With a `certificate` to write, it speaks HTTPS."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as server:
        if certificate:
            request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext"
            files = ["-out", certificate, "-keyout", key := certificate.with_suffix(".key")]
            names = "subjectAltName=DNS:localhost,IP:127.0.0.1"
            subprocess.run(
                ["openssl", *request.split(), names, *files], check=True, capture_output=True
            )
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, key)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        scheme = "https://localhost" if certificate else "http://127.0.0.1"
        server.asked, server.url = [], f"{scheme}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def address(tmp_path):
    """Of a folder with three segments of ten frames, each a second long."""
    film(str(tmp_path / "a.m3u8"), FRAMES, options={"hls_time": "1"})
    with serving(tmp_path) as server:
        yield f"{server.url}/a.m3u8"


def played(address):
    with closing(open_video(Source.of(address))) as video:
        return numbers(video.frames())


def offer(folder, segments, end=""):
    entries = "".join(f"#EXTINF:1,\na{i}.ts\n" for i in range(segments))
    (folder / "draft").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{entries}{end}")
    (folder / "draft").replace(folder / "a.m3u8")


def numbers(frames):
    return [round(np.mean(f.grey()) / STEP) for f in frames if isinstance(f, VideoFrame)]


def test_a_finished_playlist_is_a_recording(address):
    assert played(address) == list(range(30))


@pytest.mark.parametrize(
    "options",
    [
        {"hls_segment_type": "fmp4"},
        {"hls_flags": "single_file"},
        {"hls_flags": "single_file", "hls_segment_type": "fmp4"},
        {"hls_enc": "1", "hls_enc_key": "0123456789abcdef", "hls_enc_key_url": "a.key"},
        {"master_pl_name": "all.m3u8"},
    ],
    ids=str,
)
def test_every_kind_of_playlist_is_played(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    film("a.m3u8", FRAMES, options={"hls_time": "1"} | options)
    with serving(tmp_path) as server:
        assert played(f"{server.url}/{options.get('master_pl_name', 'a.m3u8')}") == list(range(30))


def test_a_playlist_may_have_moved_or_want_a_password(address):
    assert len(played(address.replace("/a.", "/moved/a."))) == 30
    private = address.replace("/a.", "/private/a.")
    assert len(played(private.replace("//", "//ada:p%40ss@"))) == 30
    with pytest.raises(VideoError, match="401"):
        played(private.replace("//", "//ada:wrong@"))


def test_a_missing_segment_is_reported_after_the_rest(address, tmp_path):
    (tmp_path / "a2.ts").unlink()
    with pytest.raises(VideoError, match=r"cut short: only 1\.\d of its 3\.0 s .*404"):
        played(address)


def test_a_playlist_cannot_point_at_a_local_file(address, tmp_path):
    playlist = tmp_path / "a.m3u8"
    playlist.write_text(playlist.read_text().replace("a0.ts", (tmp_path / "a0.ts").as_uri()))
    with pytest.raises(VideoError, match="not on a web server"):
        played(address)


def test_every_certificate_must_be_trusted(address, tmp_path, monkeypatch):
    playlist, trusted = tmp_path / "a.m3u8", tmp_path / "trusted.pem"
    with serving(tmp_path, trusted) as ours, serving(tmp_path, tmp_path / "other.pem") as other:
        with pytest.raises(VideoError, match="SSL_CERT_FILE"):
            played(f"{ours.url}/a.m3u8")
        monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
        assert played(f"{ours.url}/a.m3u8") == list(range(30))
        playlist.write_text(playlist.read_text().replace("\na", f"\n{other.url}/a"))
        with pytest.raises(VideoError, match="certificate is not trusted"):
            played(f"{ours.url}/a.m3u8")
        assert other.asked == []


def test_no_proxy_in_the_environment_is_used(address, tmp_path, monkeypatch):
    with serving(tmp_path) as proxy, serving(tmp_path, tmp_path / "a.pem") as secure:
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "a.pem"))
        for variable in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(variable, proxy.url)
        monkeypatch.setattr(Files, "do_CONNECT", Files.do_GET, raising=False)
        for server in (address.removesuffix("/a.m3u8"), secure.url):
            assert [len(played(f"{server}/{name}")) for name in ("a.m3u8", "a0.ts")] == [30, 10]
        with pytest.raises(VideoError):  # It is a web server, and no camera.
            played(secure.url.replace("https", "rtsps"))
        assert proxy.asked == []


def test_an_encoder_that_starts_again_is_followed_at_once(address, tmp_path):
    offer(tmp_path, 3)
    with closing(open_video(Source.of(address))) as video:
        seen = (n for frame in islice(video.frames(), 200) for n in numbers([frame]))
        assert next(seen) >= 20
        offer(tmp_path, 1)
        assert any(number < 10 for number in seen)
        offer(tmp_path, 2)
        assert next(number for number in seen if number >= 10) < 20


def test_recordings_of_one_name_and_length_are_told_apart(tmp_path):
    def identity(day, grey):
        (tmp_path / day).mkdir(exist_ok=True)
        playlist = film(str(tmp_path / day / "a.m3u8"), [np.full((64, 64), grey, np.uint8)] * 20)
        with closing(open_video(Source.of(playlist))) as video:
            return video.identity

    assert identity("monday", 50) == identity("copy", 50) != identity("tuesday", 90)


@pytest.mark.parametrize("end", ["", "#EXT-X-ENDLIST\n"])
def test_a_live_playlist_is_played_from_its_newest_segment_and_never_again(
    address, tmp_path, monkeypatch, caplog, end
):
    monkeypatch.setattr(hls, "SILENT_SECONDS", 1.5)
    monkeypatch.setattr(live, "FIRST_RETRY", 0.01)
    offer(tmp_path, 2)
    with closing(open_video(Source.of(address))) as video:
        offer(tmp_path, 3, end)
        frames = video.frames()
        seen = numbers(takewhile(lambda frame: not getattr(frame, "lost", 0), frames))
        assert not numbers(islice(frames, 3))
    assert seen == sorted(set(seen)) and seen[0] >= 10
    assert len(seen) > 10
    assert [record.message[:4] for record in caplog.records] == ["Lost"]
