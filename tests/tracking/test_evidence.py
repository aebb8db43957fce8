import numpy as np
import pytest

from eigenfaces.tracking.evidence import POOLED, Judge, Pool


@pytest.fixture(scope="module")
def face(model, cast):
    return model.faces_in(cast[0])[0]


def shares_of_the_rate(model, face, appearances, quality=1.0):
    """The share of the false-match rate that each judgement uses, read off its evidence."""
    judge, pool = Judge(model.recogniser), Pool()
    single = judge.judge(judge.column(face), 1)
    shares = []
    for seconds, appearance in enumerate(appearances):
        pool.add(face, appearance, quality, seconds)
        shares.append(np.exp(pool.judgement(judge).margin - single.margin))
    assert len(pool.samples) <= POOLED
    return np.array(shares)


def test_each_new_view_of_a_face_needs_more_evidence(model, face):
    shares = shares_of_the_rate(model, face, np.eye(40))
    assert shares[0] < 1
    assert (shares[1:] < shares[0] / np.arange(2, 41)).all()


def test_the_same_view_again_is_no_new_try(model, face):
    shares = shares_of_the_rate(model, face, np.ones((10, 1)))
    assert shares == pytest.approx([shares[0]] * 10, rel=1e-3)


def test_a_turned_face_stakes_little(model, face):
    turned, frontal = (shares_of_the_rate(model, face, np.eye(1), q)[0] for q in (0.05, 1))
    assert turned < frontal / 5
