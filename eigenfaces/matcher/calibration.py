"""Whether a distance is a match: the one rule that every command goes by.

1. Strangers come nearer to some faces than to others. A pair's *reach* is the squared distance that
   strangers like these two come within.
2. The *evidence* is the logarithm of reach over distance. A method's `Priors` put it on a common
   scale, on which a tenth of strangers get more than 0, and each unit makes them e times rarer.
3. A gallery's own trials shift that scale, as far as its number of people deserves.
4. The *margin* is how far the evidence passes what the false-match rate allows. From 0, it is a
   match.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Evidence = NDArray[np.float64]
# The log-odds that the nearest person is right: an intercept, and a slope in `_softened` evidence.
Odds = Sequence[float]

# The share of strangers whose evidence is over zero.
TAIL = 0.1
# With this many trials of enrolled people, the share that were named is worth stating.
ENOUGH_TO_JUDGE = 20
# A face in profile, or a tiny one, counts as this many chances of a false match. The scale was not
# measured on faces like it.
ILLEGIBLE_CHANCES = 10
# Confidence is stated for probes of which this share are strangers.
STRANGER_SHARE = 0.3
# How firmly the usual intercept and slope are held against the gallery's own trials.
ODDS_FIRMNESS = (4.0, 20.0)
# Steps of that logistic regression, and the most evidence that it is shown. Fewer steps leave the
# line nearer the usual one, and more evidence lets one misfiled photo flatten it.
ODDS_STEPS, ODDS_CEILING = 200, 10
# The slope keeps at least this share of the usual one, so that confidence rises with evidence.
LEAST_SLOPE = 1 / 4


@dataclass(frozen=True)
class Priors:
    """How near a method's strangers come. `scripts/fit_priors.py` fits the first five.

    Attributes:
        odds: the log-odds line of a typical gallery, for a probe's nearest person.
        pair_odds: the same, for two faces being one person's.
        level: the logarithm of reach over distance that a tenth of strangers pass, for one pair.
        growth: how much that rises as the references (photos or people) grow e-fold.
        tail: how much more of it is e times rarer.
        people: a gallery of this many people is trusted as much as the priors. Fewer adapts sooner,
            and less steadily.
        cohort: the name of the cohort that gives a column's reach, if there is one.
    """

    odds: Odds
    pair_odds: Odds
    level: float
    growth: float
    tail: float
    people: float
    cohort: str | None = None

    def evidence(self, distance: ArrayLike, reach: ArrayLike, references: ArrayLike) -> Evidence:
        """Return the evidence of a squared distance that is the least of so many."""
        nearness = -np.log(np.divide(distance, reach, dtype=float).clip(min=0) + 1e-9)
        return np.asarray((nearness - self.level - self.growth * np.log(references)) / self.tail)

    def share_of_reach(self, evidence: float, references: int) -> float:
        """Return the squared distance that gives this much evidence, as a share of the reach."""
        return math.exp(-self.level - self.growth * math.log(references) - self.tail * evidence)


class Trials(NamedTuple):
    """The evidence that held-out gallery faces got for whoever was nearest.

    Attributes:
        strangers: for faces whose person was held out altogether.
        known: for faces whose person was still there.
        right: for each of `known`, whether the nearest was that person.
    """

    strangers: Evidence
    known: Evidence = np.empty(0)
    right: NDArray[np.bool_] = np.empty(0, bool)


@dataclass(frozen=True)
class Calibration:
    """What evidence means in one gallery. The defaults are a typical gallery's.

    Attributes:
        odds: the log-odds line behind `confidence`.
        rate: the share of strangers that may be named.
        level: the evidence at which the strangers' top tenth begins.
        spread: how widely the other nine tenths lie, as a multiple of what the scale assumes. It
            only counts at a false-match rate of over a tenth.
        named: the share of enrolled people's trials that got their name, if there were enough.
    """

    odds: Odds
    rate: float
    level: float = 0.0
    spread: float = 1.0
    named: float | None = None

    @classmethod
    def fit(cls, odds: Odds, rate: float, trials: Trials, weight: float) -> Self:
        """Return the calibration of a gallery whose `trials` count `weight` times the prior."""
        if not len(trials.strangers):
            return cls(odds, rate)
        # A quantile, unlike a mean, is hardly moved by one pair of relatives.
        median, top = np.quantile(trials.strangers, [1 / 2, 1 - TAIL], method="weibull").tolist()
        trust = weight / (weight + 1)
        level, spread = trust * top, 1 + trust * ((median - top) / passed_by(1 / 2) - 1)
        fitted = cls(fit_odds(trials, level, odds), rate, level, spread)
        named = trials.right & (fitted.margin(trials.known) >= 0)
        return replace(fitted, named=float(named.mean()) if len(named) >= ENOUGH_TO_JUDGE else None)

    def at(self, rate: float) -> Self:
        """Return the calibration that the same trials give for another false-match rate."""
        return replace(self, rate=rate, named=None)

    @property
    def least_evidence(self) -> float:
        """The evidence at which a match begins."""
        return self.level + passed_by(self.rate) * (self.spread if self.rate > TAIL else 1)

    def margin(self, evidence: ArrayLike, chances: ArrayLike = 1) -> Evidence:
        """Return how far evidence passes the threshold, if a stranger had this many chances."""
        return np.asarray(np.subtract(evidence, self.least_evidence) - np.log(chances))

    def margin_at(self, rate: float, margin: float) -> float:
        """Return what a margin would have been at another false-match rate."""
        return margin + self.least_evidence - self.at(rate).least_evidence

    def confidence(self, margin: float) -> float:
        """Return the probability that the nearest person is the right one."""
        intercept, slope = self.odds
        evidence = margin + self.least_evidence - self.level
        return float(_logistic(intercept + slope * _softened(evidence)))


def passed_by(share: float) -> float:
    """Return the evidence that this share of strangers pass. A best score is Gumbel-distributed."""
    return math.log(math.log1p(-TAIL) / math.log1p(-share))


def _softened(evidence: Evidence | float) -> Evidence:
    """Strong evidence counts in proportion; weak evidence all says little, however weak."""
    return np.asarray(2 * np.logaddexp(0, evidence / 2))


def _logistic(log_odds: Evidence) -> Evidence:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def fit_odds(trials: Trials, level: float, usual: Odds) -> Odds:
    """Logistic regression of being right on the evidence, drawn towards the usual line."""
    strangers, known = len(trials.strangers), len(trials.known)
    if not (known and strangers):
        return usual
    evidence = _softened(np.concatenate([trials.strangers, trials.known]) - level)
    right: Evidence = np.concatenate([np.zeros(strangers), trials.right.astype(float)])
    shares = (STRANGER_SHARE / strangers, (1 - STRANGER_SHARE) / known)
    weights = np.repeat(shares, (strangers, known)) * min(strangers, known)
    design = np.column_stack([np.ones_like(evidence), evidence.clip(max=ODDS_CEILING)])
    line, firmness = np.array(usual), np.diag(ODDS_FIRMNESS)
    # A bound on the curvature, in place of Newton's exact one, makes every step an improvement.
    step = np.linalg.inv(design.T * weights @ design / 4 + firmness)
    for _ in range(ODDS_STEPS):
        error = right - _logistic(design @ line)
        line += step @ (design.T @ (weights * error) - firmness @ (line - usual))
    return float(line[0]), max(float(line[1]), LEAST_SLOPE * usual[1])
