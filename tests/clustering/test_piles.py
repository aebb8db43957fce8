import shutil
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import noise, scene
from PIL import Image

import eigenfaces
from eigenfaces.clustering import output, piles
from eigenfaces.describers import sface
from eigenfaces.loader.images import read_picture
from eigenfaces.matcher import linkage
from eigenfaces.methods import METHODS
from eigenfaces.pca import unit

PRIORS = METHODS["robust"].priors


def pairs(groups):
    return {frozenset(pair) for members in groups for pair in combinations(members, 2)}


def test_real_faces_are_grouped_and_split_sooner_than_mixed(orl, tmp_path):
    for name, files in orl.items():
        for file in files:
            shutil.copyfile(file, tmp_path / f"{name}-{file.name}")
    groups = eigenfaces.cluster(tmp_path).groups.values()
    found = pairs([member.image.name for member in members] for members in groups)
    true = pairs([f"{name}-{file.name}" for file in files] for name, files in orl.items())
    assert len(found & true) / len(found) > 0.96
    assert len(found & true) / len(true) > 0.78


def test_copies_are_ready_to_train_on_and_originals_are_untouched(faces, tmp_path, run):
    pile = shutil.copytree(faces, tmp_path / "pile")
    Image.fromarray(noise()).save(pile / "wall.png")
    before = {file: file.read_bytes() for file in pile.rglob("*.*")}
    done = run("cluster", pile, "-o", tmp_path / "sorted")
    assert "wall.png: no face" in done.stderr
    assert {file: file.read_bytes() for file in pile.rglob("*.*")} == before
    assert len(eigenfaces.train(tmp_path / "sorted").gallery) == 40
    assert "not empty" in run("cluster", pile, "-o", faces).stderr


def test_two_faces_in_one_photo_are_two_people(people, tmp_path):
    face = people["s5"][0]
    scene((face, 50, 100, 1.6), (face, 350, 100, 1.6)).save(tmp_path / "twins.png")
    assert len(eigenfaces.cluster(tmp_path).groups) == 2


@given(st.lists(st.integers(1, 9), min_size=1, max_size=25))
def test_distinct_bundles_are_recovered_in_blocks(sizes):
    truth = np.arange(len(sizes)).repeat(sizes)
    rows = bundles(truth, noise=0.6)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linkage, "BLOCK_DISTANCES", 1)
        found = linkage.group(rows, np.arange(len(rows)), PRIORS, truth[:0])
    np.testing.assert_array_equal(found == found[:, None], truth == truth[:, None])


def bundles(truth, noise=1.0):
    rng = np.random.default_rng(0)
    centres, offsets = rng.normal(size=(truth.max() + 1, 128)), rng.normal(size=(len(truth), 128))
    return unit(np.float32(centres[truth] + noise * offsets))


def test_a_much_photographed_person_is_gathered_in_few_passes(monkeypatch):
    truth, passes, search = np.arange(2).repeat(500), [], linkage._best_partners
    monkeypatch.setattr(linkage, "_best_partners", lambda *a: passes.append(1) or search(*a))
    rows = bundles(truth, noise=np.linspace(0.4, 0.9, 500)[np.arange(1000) % 500, None])
    found = linkage.group(rows, np.arange(1000), PRIORS, truth[:0])
    np.testing.assert_array_equal(found, truth)
    assert len(passes) < 50


@given(st.lists(st.integers(0, 60), min_size=1, max_size=80), st.integers(0, 6))
def test_no_group_takes_two_faces_of_a_picture_or_two_settled_groups(pictures, settled):
    pictures, truth = np.array(pictures), np.zeros(len(pictures), int)
    rows = bundles(truth, noise=np.linspace(1, 0.1, len(truth))[:, None])
    found = linkage.group(rows, pictures, PRIORS, np.arange(len(rows))[:settled])
    assert len(set(zip(found, pictures, strict=True))) == len(pictures)
    assert len(set(found[:settled])) == len(found[:settled])


def test_look_alikes_with_many_photos_each_stay_apart():
    truth = np.arange(2).repeat(40)
    centres = bundles(np.zeros(2, int), noise=0.65)  # Their cosine is about 0.7.
    rows = unit(centres[truth] + 0.6 * bundles(np.arange(80), noise=9))
    np.testing.assert_array_equal(linkage.group(rows, np.arange(80), PRIORS, truth[:0]), truth)


def test_each_face_of_a_group_photo_is_learned_under_its_own_group(people, tmp_path):
    (pile := tmp_path / "pile").mkdir()
    for i, file in enumerate([*people["s5"][:3], *people["s6"][:3]]):
        scene((file, 250, 120, 1.6)).save(pile / f"{i}.png")
    guest = people["s10"][0]
    scene((people["s5"][3], 240, 110, 2), (guest, 30, 160, 1.4)).save(pile / "both.png")
    eigenfaces.cluster(pile).copy_to(tmp_path / "sorted")
    model = eigenfaces.train(tmp_path / "sorted")
    assert model.people[model.identify(guest).name] == 1
    assert model.people[model.identify(people["s5"][3]).name] > 1


def listing(folder):
    return {p.name: sorted(f.name for f in p.iterdir()) for p in folder.iterdir() if p.is_dir()}


def pile_of(folder, people, names, photos):
    folder.mkdir(exist_ok=True)
    for name in names:
        for file in people[name][photos]:
            shutil.copyfile(file, folder / f"{name}-{file.name}")
    return folder


def test_a_models_people_keep_their_names_and_the_rest_get_new_ones(people, tmp_path):
    names = ["a/b", "a_b", "person-01"]
    own = [people[person][:4] for person in ("s5", "s6", "s11")]
    model = eigenfaces.train([file for files in own for file in files], np.repeat(names, 4))
    pile = pile_of(tmp_path / "pile", people, ["s5", "s6", "s11", "s10"], slice(4, 6))
    found = eigenfaces.cluster(pile, model=model)
    who = {n: {m.image.name.split("-")[0] for m in group} for n, group in found.groups.items()}
    assert who == {"a/b": {"s5"}, "a_b": {"s6"}, "person-01": {"s11"}, "person-02": {"s10"}}
    found.copy_to(tmp_path / "sorted")
    assert [len(files) for files in listing(tmp_path / "sorted").values()] == [2] * 4


def test_the_network_sees_each_face_once_to_name_and_group_it(
    people, network, tmp_path, monkeypatch
):
    for name in ("s5", "s6"):
        for i, file in enumerate(people[name][:2]):
            scene((file, 250, 120, 1.6)).save(tmp_path / f"{name}-{i}.png")
    model = eigenfaces.train([scene((people["s5"][2], 250, 120, 1.6))], ["Ada"], method="deep")
    seen, embed = [], sface.embed
    monkeypatch.setattr(sface, "embed", lambda faces: seen.extend(faces) or embed(faces))
    groups = eigenfaces.cluster(tmp_path, eigenfaces.Workers(parallel=False), model=model).groups
    assert {name: len(members) for name, members in groups.items()} == {"Ada": 2, "person-01": 2}
    assert len(seen) == 4


def test_an_earlier_output_grows_and_keeps_the_users_changes(people, tmp_path, run):
    pile = pile_of(tmp_path / "pile", people, ["s5", "s6"], slice(4))
    run("cluster", pile, "-o", out := pile / "sorted")
    next(out.glob("*/s5-*")).parent.rename(out / "Ada")
    (deleted := next(out.glob("Ada/*"))).unlink()
    before = listing(out)
    assert "Left out 8 pictures" in run("cluster", pile, "-o", out).stderr
    assert listing(out) == before

    pile_of(pile, people, ["s5", "s10"], slice(4, 6))
    assert run("cluster", pile, "-o", out).exit_code == 0
    after = listing(out)
    assert len(after["Ada"]) == 5 and not deleted.exists()
    assert [{n.split("-")[0] for n in after[new]} for new in after.keys() - before] == [{"s10"}]


def test_adding_to_an_output_reads_only_new_and_changed_files(people, tmp_path, monkeypatch):
    pile, out = pile_of(tmp_path / "pile", people, ["s5"], slice(3)), tmp_path / "sorted"
    Image.fromarray(noise()).save(pile / "wall.png")
    eigenfaces.cluster(pile).copy_to(out)
    pile = pile.rename(tmp_path / "moved")
    eigenfaces.cluster(pile, earlier=out).copy_to(out)
    shutil.copyfile(people["s6"][0], pile / "wall.png")
    read, detect = [], piles.detect
    monkeypatch.setattr(piles, "detect", lambda p, *rest: read.extend(p) or detect(p, *rest))
    found = eigenfaces.cluster(pile, earlier=out)
    assert ([photo.source.name for photo in read], found.sorted_before) == (["wall.png"], 3)
    assert [len(members) for members in found.groups.values()] == [1]


def test_passers_by_and_scenery_take_a_line_each(people, tmp_path, run):
    crowd = [(files[0], 20 + 140 * i, 60, 1.2) for i, files in enumerate(people.values())]
    scene(*crowd, size=(1860, 260)).save(tmp_path / "crowd.png")
    for seed in range(7):
        Image.fromarray(noise(seed)).save(tmp_path / f"wall{seed}.png")
    done = run("cluster", tmp_path)
    assert "person-01 to person-13 have one photo each" in done.stdout
    assert done.stderr.count("no face found") == 1 and "Skipped 7 files" in done.stderr
    assert "--method deep" in done.stderr


def test_single_faces_that_a_model_names_are_not_called_alone(people, model, tmp_path, run):
    for name in model.people:
        shutil.copyfile(people[name][0], tmp_path / f"{name}.pgm")
    model.save(tmp_path / "m.npz")
    done = run("cluster", tmp_path, "--model", tmp_path / "m.npz")
    assert all(f"{name}.pgm" in done.stdout for name in model.people)
    assert "joined no other" not in done.stderr


def test_groups_that_the_user_has_parted_are_never_joined():
    rows = np.tile(np.eye(1, 128, dtype=np.float32), (5, 1))
    found = linkage.group(rows, np.arange(5), PRIORS, np.array([0, 0, 2]))
    assert found[0] == found[1] != found[2] and len(set(found)) == 2


def test_a_failed_copy_leaves_the_earlier_output_as_it_was(people, tmp_path):
    pile, out = pile_of(tmp_path / "pile", people, ["s5"], slice(2)), tmp_path / "sorted"
    eigenfaces.cluster(pile).copy_to(out)
    before = {file: file.read_bytes() for file in out.rglob("*") if file.is_file()}
    found = eigenfaces.cluster(pile_of(pile, people, ["s5", "s6"], slice(4)), earlier=out)
    list(found.groups.values())[-1][-1].image.unlink()
    with pytest.raises(FileNotFoundError):
        found.copy_to(out)
    assert {file: file.read_bytes() for file in out.rglob("*") if file.is_file()} == before
    assert len(listing(out)) == 1


def test_a_crowd_is_decoded_once_for_all_its_faces(people, tmp_path, monkeypatch):
    (pile := tmp_path / "pile").mkdir()
    faces = [
        (people[name][0], 30 + 200 * i, 120, 1.4) for i, name in enumerate(["s5", "s6", "s11"])
    ]
    scene(*faces).save(pile / "all.png")
    found, reads = eigenfaces.cluster(pile), []
    monkeypatch.setattr(output, "read_picture", lambda *a: reads.append(a) or read_picture(*a))
    found.copy_to(tmp_path / "sorted")
    assert (len(reads), len(listing(tmp_path / "sorted"))) == (1, 3)


@pytest.mark.parametrize("renamed", ["in the model", "in the output", "by another model"])
def test_a_known_person_joins_their_sub_folder_whatever_it_is_called(people, tmp_path, renamed):
    pile, out = pile_of(tmp_path / "pile", people, ["s5", "s6"], slice(4)), tmp_path / "sorted"
    eigenfaces.cluster(pile).copy_to(out)
    model, place = eigenfaces.train(out), next(out.glob("*/s5-*")).parent
    if renamed == "in the model":
        model = model.rename(place.name, "Ada")
    else:
        place = place.rename(out / "ada_byron")
    if renamed == "by another model":
        model = eigenfaces.train(people["s5"][:4], ["Ada Byron"] * 4)
    before = listing(out)
    pile_of(pile, people, ["s5"], slice(4, 6))
    eigenfaces.cluster(pile, model=model, earlier=out).copy_to(out)
    after = listing(out)
    assert after.keys() == before.keys()
    assert len(after[place.name]) == len(before[place.name]) + 2


def test_a_known_person_is_not_in_one_photo_twice(people, tmp_path):
    pile, out = pile_of(tmp_path / "pile", people, ["s5"], slice(4)), tmp_path / "sorted"
    model, face = eigenfaces.train(people["s5"][:4], ["Ada"] * 4), people["s5"][0]
    eigenfaces.cluster(pile, model=model).copy_to(out)
    scene((face, 50, 100, 1.6), (face, 350, 100, 1.6)).save(pile / "twins.png")
    groups = eigenfaces.cluster(pile, model=model, earlier=out).groups
    assert {name: len(members) for name, members in groups.items()} == {"Ada": 1, "person-01": 1}
