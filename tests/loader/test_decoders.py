import sys

import numpy as np
import pillow_jxl  # noqa: F401
import pytest
from pictures import encoded, grey, process
from PIL import Image

from eigenfaces.loader.images import read_picture


def test_an_avif_with_malformed_exif_is_read_upright(orl):
    face, exif = grey(orl["s1"][0]), Image.Exif()
    exif.update({0x010F: "maker", 0x0112: 6})
    data = encoded(Image.fromarray(np.rot90(face)), "AVIF", exif=exif)
    assert b"MM\0*" in data
    picture = read_picture(data.replace(b"MM\0*", b"XX\0*"))
    assert abs(np.asarray(picture.image).astype(int) - face).mean() < 5


@pytest.mark.parametrize("boxed", [False, True])
def test_jpeg_xl_in_a_folder_is_read_or_named(people, model, run, tmp_path, monkeypatch, boxed):
    (photos := tmp_path / "photos").mkdir()
    for name in ("a.jxl", "no-suffix"):
        Image.open(people["s5"][6]).save(photos / name, "JXL", use_container=boxed)
    model.save(file := tmp_path / "m.npz")
    assert (
        process("identify", photos, "--model", file, "--format=json").stdout.count('"match"') == 2
    )
    monkeypatch.setitem(sys.modules, "pillow_jxl", None)
    monkeypatch.delitem(Image.OPEN, "JXL")
    done = run("identify", photos, "--model", file, "--format=json")
    assert (done.stdout.count("reading JPEG XL needs the 'jxl' extra"), done.exit_code) == (2, 1)


@pytest.mark.parametrize("recompressed", [False, True])
def test_jpeg_xl_is_read_upright(orl, tmp_path, recompressed):
    face, exif = grey(orl["s1"][0]), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(face)).save(tmp_path / "a.jpg", exif=exif, quality=95)
    with Image.open(tmp_path / "a.jpg") as jpeg:
        jpeg.save(tmp_path / "a.jxl", exif=exif.tobytes(), lossless_jpeg=recompressed)
    assert abs(np.asarray(read_picture(tmp_path / "a.jxl").image).astype(int) - face).mean() < 5
