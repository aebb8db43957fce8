"""A network camera on loopback, which speaks MJPEG and MPEG-TS over HTTP, and H.264 over RTSP."""

import base64
import socketserver
import struct
import threading
from contextlib import suppress
from itertools import count

import av
from clips import SIZE, shot
from pictures import encoded
from PIL import Image

RATE = 10
USER, PASSWORD = "admin", "hunter2"
SDP = (
    "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=door\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
    "m=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1\r\n"
)


class Camera(socketserver.ThreadingTCPServer):
    """Shows what `show` was last given, in real time, to whoever has the password."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Client)
        self.plugged_in, self.sent, self.file = True, 0, b""
        self.closed = threading.Event()
        self.show()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def address(self, kind, password=PASSWORD):
        scheme = "rtsp" if kind == "rtsp" else "http"
        return f"{scheme}://{USER}:{password}@127.0.0.1:{self.server_address[1]}/{kind}"

    def show(self, *placed):
        self.frames = list(shot(2.1, *placed, rate=RATE))

    def server_close(self):
        self.closed.set()
        self.shutdown()
        super().server_close()

    def pictures(self):
        for i in count():
            if self.closed.wait(1 / RATE) or not self.plugged_in:
                return
            self.sent += 1
            yield self.frames[i % len(self.frames)]


class _Client(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError, av.FFmpegError):
            while self.server.plugged_in and self._answer():
                pass

    def _answer(self):
        """Answer one request, and say whether another may follow."""
        lines = [line.decode() for line in iter(lambda: self.rfile.readline().strip(), b"")]
        if not lines:
            return False
        method, path, self.protocol = lines[0].split()
        self.headers = dict(line.split(": ", 1) for line in lines[1:])
        secret = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if self.headers.get("Authorization") != f"Basic {secret}":
            self._reply('WWW-Authenticate: Basic realm="door"', status="401 Unauthorized")
            return method != "GET"
        if method == "OPTIONS":
            self._reply()
        elif method == "DESCRIBE":
            self._reply("Content-Type: application/sdp", body=SDP.encode())
        elif method == "SETUP":
            self._reply("Session: 1", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
        elif method == "PLAY":
            self._reply("Session: 1")
            self._encode("rtp", _Interleaved(self.wfile))
        elif path == "/file":
            self._reply(body=self.server.file)
        elif path == "/raw":
            self._reply()
            for pixels in self.server.pictures():
                self.wfile.write(pixels.tobytes())
        elif path == "/ts":
            self._reply("Content-Type: video/mp2t")
            self._encode("mpegts", self.wfile)
        else:
            self._reply("Content-Type: multipart/x-mixed-replace; boundary=frame")
            for pixels in self.server.pictures():
                jpeg = encoded(Image.fromarray(pixels), "JPEG", quality=90)
                part = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(part.encode() + jpeg + b"\r\n")
        return method in ("OPTIONS", "DESCRIBE", "SETUP")

    def _reply(self, *headers, status="200 OK", body=b""):
        lines = [f"{self.protocol} {status}", f"CSeq: {self.headers.get('CSeq', 0)}", *headers]
        lines += [f"Content-Length: {len(body)}"] * bool(body)
        lines += ["Connection: close"] * self.protocol.startswith("HTTP")
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + body)

    def _encode(self, form, sink):
        options = {"flush_packets": "1"} | {"rtp": {"packetsize": "1400"}}.get(form, {})
        with av.open(sink, "w", form, container_options=options) as container:
            stream = container.add_stream("libx264", RATE, {"tune": "zerolatency", "g": "5"})
            encoder = stream.codec_context
            (encoder.width, encoder.height), encoder.thread_count = SIZE, 1
            for i, pixels in enumerate(self.server.pictures()):
                frame = av.VideoFrame.from_ndarray(pixels, "gray")
                frame.pts = i
                container.mux(stream.encode(frame))


class _Interleaved:
    """Frames RTP packets for RTSP's own connection (RFC 2326, 10.12). RTCP is left out."""

    def __init__(self, connection):
        self._connection = connection

    def write(self, packet):
        if packet[1] & 0x7F == 96:
            self._connection.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
