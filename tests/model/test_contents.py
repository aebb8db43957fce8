import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import mutated

import eigenfaces
from eigenfaces import ModelError
from eigenfaces.methods import METHODS
from eigenfaces.model import contents
from eigenfaces.model.archive import as_json, write_archive


@pytest.fixture(scope="module")
def small(people, tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "m.npz"
    eigenfaces.train([*people["s5"][:2], people["s6"][0]], "aab").save(path)
    return path


def members(path):
    with np.load(path) as file:
        return dict(file)


@pytest.mark.parametrize("whole_bytes", [1 << 28, 0], ids=["read whole", "read lazily"])
@pytest.mark.parametrize("method", ["model", "deep", "classic", "fisher"])
def test_save_and_load_change_nothing(request, method, whole_bytes, people, tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "READ_WHOLE_BYTES", whole_bytes)
    model, first, second = request.getfixturevalue(method), tmp_path / "1", tmp_path / "2"
    model.save(first)
    loaded = eigenfaces.load(first)
    loaded.save(second)
    assert first.read_bytes() == second.read_bytes()
    assert loaded.identify(people["s5"][7]) == model.identify(people["s5"][7])


def test_retuning_a_method_does_not_change_a_stored_model(model, people, tmp_path, monkeypatch):
    model.save(tmp_path / "m.npz")
    row = METHODS["robust"]
    retuned = replace(row.priors, level=9, tail=2)
    monkeypatch.setitem(METHODS, "robust", replace(row, priors=retuned))
    assert eigenfaces.load(tmp_path / "m.npz").identify(people["s5"][7]) == model.identify(
        people["s5"][7]
    )


def test_plain_numpy_opens_it_and_only_its_owner_may(classic, tmp_path):
    classic.save(tmp_path / "m.npz")
    found = members(tmp_path / "m.npz")
    np.testing.assert_array_equal(found["basis"], classic.space.basis)
    assert found["names"].tolist() == list(classic.people)
    assert found["scores"].shape == (40, classic.space.k)
    assert json.loads(found["header"].item())["settings"]["method"] == "classic"
    assert (tmp_path / "m.npz").stat().st_mode & 0o777 == 0o600
    assert [file.name for file in tmp_path.iterdir()] == ["m.npz"]


@pytest.mark.parametrize("whole_bytes", [1 << 28, 0], ids=["read whole", "read lazily"])
@settings(max_examples=120)
@given(
    edits=st.lists(
        st.tuples(st.floats(0, 1) | st.floats(0, 0.002) | st.floats(0.997, 1), st.integers(0, 255)),
        max_size=3,
    ),
    kept=st.floats(0, 4),
)
def test_a_mutated_model_is_refused_or_answers_as_before(small, people, whole_bytes, edits, kept):
    data, path, probe = mutated(small.read_bytes(), edits), small.with_name("x"), people["s5"][3]
    path.write_bytes(data[: int(kept * len(data))])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(contents, "READ_WHOLE_BYTES", whole_bytes)
        try:
            model = eigenfaces.load(path)
            found = model.identify(probe), model.framed("b", model.gallery[2].photo).tolist()
        except ModelError as error:
            assert str(path) in str(error)
            return
    good = eigenfaces.load(small)
    assert found == (good.identify(probe), good.framed("b", good.gallery[2].photo).tolist())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"names": np.array(["b", "a"])}, "altered"),
        ({"format_version": np.array(4)}, "format 4.*upgrade"),
        ({"format_version": np.array([print], object)}, "damaged"),
    ],
)
def test_a_rewritten_model_is_refused(small, tmp_path, change, message):
    np.savez(tmp_path / "m.npz", **members(small) | change)
    with pytest.raises(ModelError, match=message):
        eigenfaces.load(tmp_path / "m.npz")


@pytest.mark.parametrize(
    "change",
    [{"counts": np.array([10**12, 1])}, {"mean": np.ones(3, "f4")}, {"header": as_json([])}],
)
def test_a_sealed_file_whose_parts_do_not_fit_is_refused(small, tmp_path, change):
    parts = members(small) | change
    del parts["checksums"]
    with (tmp_path / "m.npz").open("wb") as file:
        write_archive(file, parts)
    with pytest.raises(ModelError, match="damaged"):
        eigenfaces.load(tmp_path / "m.npz")


def test_a_small_file_cannot_claim_a_huge_array(tmp_path):
    np.savez_compressed(tmp_path / "zip.npz", format_version=np.zeros(10**7), header=0)
    with zipfile.ZipFile(tmp_path / "shape.npz", "w") as archive:
        archive.writestr("header.npy", b"")
        with archive.open("format_version.npy", "w") as member:
            header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
            np.lib.format.write_array_header_1_0(member, header)
    for name, message in (("zip.npz", "altered"), ("shape.npz", "does not match its header")):
        with pytest.raises(ModelError, match=message):
            eigenfaces.load(tmp_path / name)


def test_foreign_files_are_neither_loaded_nor_overwritten(model, tmp_path):
    np.savez(tmp_path / "arrays.npz", mean=np.ones(3))
    (tmp_path / "notes.txt").write_text("mine")
    for path in (tmp_path / "arrays.npz", tmp_path / "notes.txt", tmp_path):
        with pytest.raises(ModelError, match="not an eigenfaces model"):
            eigenfaces.load(path)
        with pytest.raises(ModelError, match="left alone"):
            model.save(path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_saving_through_a_link_keeps_the_link(model, small, tmp_path):
    (tmp_path / "real").write_bytes(small.read_bytes())
    (tmp_path / "link").symlink_to("real")
    model.save(tmp_path / "link")
    assert eigenfaces.load(tmp_path / "real").people == model.people
