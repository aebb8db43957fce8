"""Strangers stay strangers when only their kind of photo is alike."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import scene
from PIL import ImageDraw, ImageFilter

import eigenfaces
from eigenfaces.matcher import cohort
from eigenfaces.methods import METHODS
from eigenfaces.pca import unit

PRIORS = METHODS["robust"].priors


def blurred(picture):
    return picture.filter(ImageFilter.GaussianBlur(5))


def masked(picture):
    ImageDraw.Draw(picture).rounded_rectangle((278, 222, 370, 285), 20, fill=215)
    return picture


@given(st.integers(0, 99), st.integers(1, 150))
def test_reach_is_the_mean_squared_distance_of_the_nearest_strangers(seed, count):
    rows = unit(np.random.default_rng(seed).normal(size=(count, 128)).astype(np.float32))
    strangers = unit(np.load(cohort.cohort_file("robust")).astype(float))
    distances = np.sort(np.square(strangers - rows[-1]).sum(axis=1))
    assert cohort.reach(rows, PRIORS)[-1] == pytest.approx(distances[:10].mean(), rel=1e-4)


def test_a_distance_counts_for_less_where_strangers_crowd():
    strangers = unit(np.load(cohort.cohort_file("robust")).astype(np.float32))
    random = np.random.default_rng(0).normal(size=(2, 128)).astype(np.float32)
    baby, nowhere = unit(strangers[:500].sum(axis=0)), unit(random[0])  # The first are babies.

    def evidence(row):
        aside = unit(random[1] - row * (row @ random[1]))
        return cohort.paired_evidence(row, 0.7 * row + 0.51**0.5 * aside, PRIORS)

    assert evidence(baby) < evidence(nowhere) - 3


@pytest.mark.parametrize("method", ["robust", "deep"])
@pytest.mark.parametrize("kind", [blurred, masked])
def test_strangers_of_one_kind_are_not_one_person(orl, method, kind, request):
    if method == "deep":
        request.getfixturevalue("network")
    pictures = [kind(scene((files[0], 250, 120, 1.6))) for files in list(orl.values())[:20]]
    rows = [eigenfaces.embed(each, method) for each in pictures if eigenfaces.find_faces(each)]
    first, second = np.array(list(itertools.combinations(rows, 2))).swapaxes(0, 1)
    evidence = cohort.paired_evidence(first, second, METHODS[method].priors)
    assert len(rows) >= 12 and np.mean(evidence > 2.35) <= 0.04  # 2.35 is a rate of 1%.


def test_a_gallery_does_not_change_what_verify_says(model, orl):
    for a, b in itertools.pairwise(files[0] for files in list(orl.values())[:8]):
        ours, alone = model.verify(a, b), eigenfaces.verify(a, b)
        assert (ours.same, ours.confidence) == (
            alone.same,
            pytest.approx(alone.confidence, abs=0.1),
        )
