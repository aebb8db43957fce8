import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenfaces.matcher.calibration import Calibration, Trials

ODDS = (-1.9, 1.6)


def trials(level=0.0, count=20_000):
    rng = np.random.default_rng(0)
    strangers = level + rng.gumbel(size=count) + np.log(-np.log(0.9))
    known = level + rng.normal(5, 3, count)
    return Trials(strangers, known, known > level + rng.logistic(size=count))


@pytest.mark.parametrize("rate", [0.05, 0.01, 0.002])
@pytest.mark.parametrize("level", [0, 3, -2])
def test_many_people_set_the_asked_rate(level, rate):
    seen = trials(level)
    margins = Calibration.fit(ODDS, rate, seen, weight=250).margin(seen.strangers)
    assert (margins >= 0).mean() == pytest.approx(rate, rel=0.35)


@given(st.integers(1, 20))
def test_the_rate_holds_for_a_stranger_who_has_several_chances(chances):
    best = trials().strangers[: 20_000 // chances * chances].reshape(-1, chances).max(axis=1)
    assert (Calibration(ODDS, 0.05).margin(best, chances) >= 0).mean() == pytest.approx(
        0.05, rel=0.35
    )


def test_few_people_barely_move_the_prior():
    assert abs(Calibration.fit(ODDS, 0.01, trials(-3, count=5), weight=0.1).level) < 0.5


def test_nine_in_ten_are_right_at_nine_tenths():
    seen = trials(count=7000)
    calibration = Calibration.fit(ODDS, 0.01, seen, weight=250)
    margins = calibration.margin(np.concatenate([seen.strangers[:3000], seen.known]))
    right = np.concatenate([np.zeros(3000), seen.right])
    stated = np.array([calibration.confidence(margin) for margin in margins])
    assert right[abs(stated - 0.9) < 0.05].mean() == pytest.approx(0.9, abs=0.04)


@given(st.floats(-4, 4), st.sampled_from([0.001, 0.01, 0.05, 0.3]))
def test_a_rate_given_later_has_the_effect_of_one_given_in_training(level, rate):
    seen = trials(level, count=200)
    later = Calibration.fit(ODDS, 0.02, seen, weight=1).at(rate)
    assert later.margin(1) == Calibration.fit(ODDS, rate, seen, weight=1).margin(1)


@given(st.floats(-1e6, 1e6), st.floats(0, 1e6))
def test_more_evidence_never_lowers_confidence(margin, more):
    calibration = Calibration(ODDS, 0.01)
    assert 0 <= calibration.confidence(margin) <= calibration.confidence(margin + more) <= 1
