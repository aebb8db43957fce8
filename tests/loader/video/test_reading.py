import time
import wave
from contextlib import closing, suppress
from fractions import Fraction
from itertools import product

import av
import numpy as np
import pytest
from cameras import Camera
from clips import LEFT, MIDDLE, film, shot
from hypothesis import given
from hypothesis import strategies as st
from pictures import mutated

from eigenfaces import VideoError
from eigenfaces.loader.video import containers, recording
from eigenfaces.loader.video.frames import VideoFrame, deinterlaced
from eigenfaces.loader.video.opening import open_video
from eigenfaces.loader.video.sources import Source


def read(file):
    with closing(open_video(Source.of(file))) as video:
        return list(video.frames())


def error_of(frame, picture):
    return np.abs(np.asarray(frame.grey(), int) - picture).mean()


@pytest.fixture(scope="module")
def frames(people):
    return list(shot(2, (people["s5"][0], LEFT)))


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        *product(["mp4", "mov", "mkv", "ts", "flv", "h264"], ["libx264"]),
        ("webm", "libvpx"),
        ("avi", "mjpeg"),
        ("avi", "mpeg4"),
        ("gif", "gif"),
    ],
)
def test_containers_give_each_frame_at_its_time(frames, tmp_path, suffix, codec):
    read_back = read(film(tmp_path / f"a.{suffix}", frames, codec=codec))
    assert [frame.seconds for frame in read_back] == pytest.approx(np.arange(20) / 10)
    assert error_of(read_back[12], frames[12]) < 3
    assert read_back[12].rgb().shape == (240, 320, 3)


def test_time_keeps_its_pace_where_an_avi_file_reorders_frames(frames, tmp_path):
    seconds = [frame.seconds for frame in read(film(tmp_path / "a.avi", frames))]
    assert seconds == sorted(seconds)
    assert seconds[-1] == pytest.approx(1.9, abs=0.25)


def test_a_variable_frame_rate_is_honoured(frames, tmp_path):
    times = [0, 0.033, 0.066, 0.5, 0.52, 3.0, 3.1]
    read_back = read(film(tmp_path / "a.mp4", frames[:7], times=times))
    assert [frame.seconds for frame in read_back] == pytest.approx(times)


def test_time_runs_on_through_joined_recordings(frames, tmp_path):
    file = film(tmp_path / "a.ts", frames)
    file.write_bytes(2 * file.read_bytes())
    seconds = []
    with suppress(VideoError), closing(open_video(Source.of(file))) as video:
        seconds.extend(frame.seconds for frame in video.frames())
    assert seconds == pytest.approx(np.arange(40) / 10)


@pytest.mark.parametrize(("turns", "mirrored"), list(product(range(4), (False, True))))
def test_a_phones_rotation_is_undone(frames, tmp_path, turns, mirrored):
    stored = [np.rot90(frame[:, ::-1] if mirrored else frame, -turns) for frame in frames[:2]]

    def prepare(stream):
        stream.set_display_rotation(90 * turns, hflip=mirrored)

    assert error_of(read(film(tmp_path / "a.mp4", stored, prepare=prepare))[0], frames[0]) < 3


def test_wide_pixels_come_out_square(frames, tmp_path):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    file = film(tmp_path / "a.mp4", [frame[:, ::2] for frame in frames[:2]], prepare=prepare)
    assert error_of(read(file)[0], frames[0]) < 3


def test_drawing_on_a_frame_spoils_no_other(frames, tmp_path):
    def prepare(stream):
        stream.codec_context.pix_fmt = "rgb24"

    first, _ = read(film(tmp_path / "a.mov", frames[:2], codec="png", prepare=prepare))
    first.rgb()[:] = 0
    assert first.rgb().mean() > 50


def test_ten_bit_video_keeps_its_levels(frames, tmp_path):
    def prepare(stream):
        stream.codec_context.pix_fmt = "yuv420p10le"

    assert error_of(read(film(tmp_path / "a.mov", frames[:2], prepare=prepare))[0], frames[0]) < 3


# With several threads, FFmpeg now and then hands over a damaged frame before it has marked it.
@pytest.mark.parametrize(("threads", "damaged"), [(1, 1), (2, 5)])
def test_damage_in_the_middle_is_passed_over_and_reported(
    frames, tmp_path, monkeypatch, threads, damaged
):
    monkeypatch.setattr(recording, "cores", lambda: threads)
    file = film(tmp_path / "a.mp4", frames, frames)
    with av.open(file) as container:
        packets = list(container.demux())[14 : 14 + damaged]
    data = bytearray(file.read_bytes())
    for packet in packets:
        data[packet.pos + 8 : packet.pos + packet.size] = b"\xff" * (packet.size - 8)
    file.write_bytes(data)
    seconds = []
    with pytest.raises(VideoError, match=r"is damaged, first at about [01]\.\d s; the rest"):
        seconds.extend(frame.seconds for frame in open_video(Source.of(file)).frames())
    assert len(seconds) > 30 and seconds[-1] == pytest.approx(3.9)


@pytest.fixture(scope="module")
def samples(frames, tmp_path_factory):
    folder, small = tmp_path_factory.mktemp("samples"), [frame[60:124, 20:84] for frame in frames]
    return [film(folder / f"a.{suffix}", small) for suffix in ("mp4", "mkv", "ts", "avi")]


@given(st.integers(0, 3), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 255)), max_size=40))
def test_any_damage_gives_frames_in_order_or_our_error(samples, which, edits):
    file = samples[which].with_stem("damaged")
    file.write_bytes(mutated(samples[which].read_bytes(), edits))
    seconds = []
    with suppress(VideoError), closing(open_video(Source.of(file))) as video:
        seconds.extend(frame.seconds for frame in video.frames() if frame.grey())
    assert seconds == sorted(seconds)
    assert edits or len(seconds) == 20


def test_sound_alone_is_no_video(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    with pytest.raises(VideoError, match="holds no video"):
        read(tmp_path / "a.wav")


def test_frames_past_the_limit_are_refused_unread(samples, monkeypatch):
    monkeypatch.setattr(containers, "MOST_PIXELS", 4000)
    monkeypatch.delattr(recording.Recording, "frames")
    with pytest.raises(VideoError, match="over the limit of 4,000 pixels"):
        read(samples[0])


@pytest.mark.parametrize("kind", ["mjpeg", "ts"])
def test_a_slow_reader_of_a_live_source_gets_the_newest_frame(people, kind):
    with Camera() as camera, closing(open_video(Source.of(camera.address(kind)))) as video:
        frames = (frame for frame in video.frames() if isinstance(frame, VideoFrame))
        assert np.ptp(next(frames).grey()) < 60
        for shown in [(), [(people["s5"][0], MIDDLE)]]:
            camera.show(*shown)
            target = camera.sent + 10
            while camera.sent < target:
                time.sleep(0.05)
        assert len(video._waiting) <= 5
        assert np.ptp(next(frames).grey()) > 100


def test_tags_that_are_not_utf_8_do_no_harm(frames, tmp_path):
    def prepare(stream):
        stream.metadata["title"] = stream.container.metadata["title"] = "CafXX"

    file = film(tmp_path / "a.mkv", frames[:3], prepare=prepare, options={"write_crc32": "0"})
    assert file.read_bytes().count(b"CafXX") == 2
    file.write_bytes(file.read_bytes().replace(b"CafXX", b"Caf\xe9\xff"))
    assert len(read(file)) == 3


@pytest.mark.parametrize("rate", [1, Fraction(1, 15)])
@pytest.mark.parametrize(("suffix", "codec"), [("wmv", "wmv2"), ("flv", "flv"), ("mp4", "libx264")])
def test_a_long_last_frame_is_not_a_missing_one(frames, tmp_path, suffix, codec, rate):
    assert len(read(film(tmp_path / f"a.{suffix}", frames[:4], codec=codec, rate=rate))) == 4


def test_malformed_side_information_is_passed_over(frames, tmp_path):
    file = film(tmp_path / "a.h264", frames)
    too_short = b"\0\0\1\6\5\xf0" + 20 * b"x" + b"\x80"  # An SEI unit that claims 240 bytes.
    file.write_bytes(file.read_bytes().replace(b"\0\0\1\x65", too_short + b"\0\0\1\x65"))
    assert len(read(file)) == 20


@pytest.mark.parametrize("matrix", [1, *range(4, 15)])
def test_every_colour_matrix_gives_the_picture(frames, tmp_path, matrix):
    def prepare(stream):
        stream.codec_context.colorspace = matrix

    first, _ = read(film(tmp_path / "a.ts", frames[:2], prepare=prepare))
    assert error_of(first, frames[0]) < 3
    assert abs(first.rgb()[..., 1].astype(int) - frames[0]).mean() < 3


def test_interlaced_motion_loses_its_comb(frames, tmp_path):
    woven = frames[0].copy()
    woven[1::2] = np.roll(frames[0], 12, axis=1)[1::2]
    first, _ = read(film(tmp_path / "a.mkv", [woven] * 2, codec="ffv1"))
    face = np.s_[60:172, 15:107]
    errors = [abs(np.asarray(seen, int) - frames[0])[face].mean() for seen in (woven, first.grey())]
    assert errors[1] < errors[0] / 3


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 8))
def test_a_thin_line_is_no_comb(height, width, row):
    pixels = np.full((height, width, 3), 100, np.uint8)
    pixels[row % height] = [255, 0, 100]
    # Even rows are never changed, and the odd rows beside one do not stand out from both theirs.
    np.testing.assert_array_equal(deinterlaced(pixels), pixels)
