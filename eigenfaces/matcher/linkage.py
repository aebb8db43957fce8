"""Centroid-linkage grouping of embeddings, in memory that grows with the faces, not their pairs.

A group is its template, as a person in a gallery is, and two groups join if one would match the
other by the rule of `calibration`. For unit rows that comes to a bar for each group: they may join
if their cosine passes the mean of their bars.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from eigenfaces.matcher.base import first_photos
from eigenfaces.matcher.calibration import Priors, passed_by
from eigenfaces.matcher.cohort import reach
from eigenfaces.matcher.nearest import BLOCK_DISTANCES, Indices
from eigenfaces.pca import Floats, unit

Mask = NDArray[np.bool_]

# The false-match rate of a face against all the others. The priors are a studio's, so in everyday
# photos far fewer join a stranger. Higher mixes people; lower splits them.
RATE = 0.2
# A smaller pile is judged as if it held this many faces. It may well be all from one studio.
FEWEST_FACES = 1500
# Averaging takes the noise out of a template, so two large groups of one person are far more alike
# than two faces. They need nearly this cosine, which keeps look-alikes apart. Higher splits more
# people by their age or their light.
ALIKE_IF_LARGE = 0.8
# How often the faces that joined nobody are tried again, on the groups that have formed since. Each
# round takes about as long as the first.
ROUNDS = 3
# In one pass a group takes in smaller ones up to this share of its size, which hardly moves its
# mean. Less follows centroid linkage more exactly, in more passes.
GROWTH = 0.25


def group(rows: Floats, pictures: Indices, priors: Priors, settled: Indices) -> Indices:
    """Return a group number for each of some unit rows (n, m).

    Two faces with the same number in `pictures` are different people. The first faces are in the
    groups that `settled` gives them: those may grow, but never join each other.
    """
    alone = np.arange(len(settled), len(rows)) + settled.max(initial=0) + 1
    groups, together = (
        _renumbered(np.concatenate([settled, alone])),
        _pairs_in_one_picture(pictures),
    )
    share = priors.share_of_reach(passed_by(RATE), max(len(rows), FEWEST_FACES))
    bars = 1 - share * reach(rows, priors) / 2  # A squared distance d is a cosine of 1 − d / 2.
    for _ in range(ROUNDS):
        groups = _link(rows, groups, bars, together, len(settled))
    return groups


def _pairs_in_one_picture(pictures: Indices) -> Indices:
    """Return each two faces that share a picture, both ways round, shape (pairs, 2)."""
    order = np.argsort(pictures, kind="stable")
    crowds = np.split(order, np.flatnonzero(np.diff(pictures[order])) + 1)
    pairs = [c[np.argwhere(c[:, None] != c)] for c in crowds if len(c) > 1]
    return np.concatenate([np.empty((0, 2), np.intp), *pairs])


def _link(
    rows: Floats, groups: Indices, face_bars: Floats, together: Indices, settled: int
) -> Indices:
    """Join groups until no two pass their bars. One that has no partner sits out the round."""
    searching = np.ones(len(rows), bool)
    while searching.any():
        numbers, members = np.unique(groups[searching], return_inverse=True)
        means, sizes = _templates(rows[searching], members), np.bincount(members).astype(np.float32)
        bars = np.bincount(members, face_bars[searching]).astype(np.float32) / sizes
        together = together[searching[together].all(axis=1)]
        apart = np.searchsorted(numbers, groups[together])
        is_settled = np.isin(numbers, groups[:settled])
        partners, margins = _best_partners(means, bars, sizes, apart, is_settled)
        targets = _targets(partners, margins, sizes, apart, is_settled)
        if (targets == np.arange(len(targets))).all():
            break
        groups = groups.copy()
        groups[searching] = numbers[targets[members]]
        searching[searching] = margins[members] > 0
    return _renumbered(groups)


def _best_partners(
    means: Floats, bars: Floats, sizes: Floats, apart: Indices, settled: Mask
) -> tuple[Indices, Floats]:
    """Return each group's best partner, and by how much their likeness passes their mean bar."""
    partners, margins = np.empty(len(means), np.intp), np.empty(len(means), np.float32)
    for span, likeness in _likeness_blocks(means):
        if len(large := np.flatnonzero(sizes[span] > 1)):
            least = ALIKE_IF_LARGE * (1 - 1 / np.minimum(sizes[span][large, None], sizes))
            likeness[large] = np.where(likeness[large] < least, -np.inf, likeness[large])
        likeness -= bars / 2
        barred = apart[(apart[:, 0] >= span.start) & (apart[:, 0] < span.stop)]
        likeness[barred[:, 0] - span.start, barred[:, 1]] = -np.inf
        likeness[np.ix_(settled[span], settled)] = -np.inf
        partners[span], margins[span] = likeness.argmax(axis=1), likeness.max(axis=1)
    return partners, np.asarray(margins - bars / 2, np.float32)


def _targets(
    partners: Indices, margins: Floats, sizes: Floats, apart: Indices, settled: Mask
) -> Indices:
    """Return the group that each becomes part of in this pass, which may be itself.

    Two that are each other's best partner join. The larger of them, the host, takes in others
    that chose it too, the best first: one at a time, a person's thousand photos would take a
    thousand passes.
    """
    own = np.arange(len(partners))
    mutual = (partners[partners] == own) & (margins > 0) & (margins[partners] > 0)
    larger = (sizes > sizes[partners]) | ((sizes == sizes[partners]) & (own < partners))
    guests = np.flatnonzero((mutual & larger)[partners] & (margins > 0) & (mutual | ~settled))
    guests = guests[np.lexsort((-margins[guests], ~mutual[guests], partners[guests]))]
    hosts, totals = partners[guests], np.cumsum(sizes[guests])
    taken_in = totals - (totals - sizes[guests])[np.searchsorted(hosts, hosts)]
    guests = guests[mutual[guests] | (taken_in <= GROWTH * sizes[hosts])]
    targets, turn = own.copy(), np.zeros_like(own)
    targets[guests], turn[guests] = partners[guests], np.arange(len(guests))
    # Of two guests that share a picture, only the earlier may join their host.
    a, b = apart.T
    refused = a[(targets[a] == targets[b]) & (turn[a] > turn[b])]
    targets[refused] = refused
    return targets


def _likeness_blocks(means: Floats) -> Iterator[tuple[slice, Floats]]:
    """Yield runs of rows of the table of groups' likenesses, with −∞ for a group and itself."""
    step = max(256, BLOCK_DISTANCES // len(means))
    for start in range(0, len(means), step):
        likeness = means[start : start + step] @ means.T
        np.fill_diagonal(likeness[:, start:], -np.inf)
        yield slice(start, start + step), likeness


def _templates(rows: Floats, groups: Indices) -> Floats:
    sizes = np.bincount(groups)
    sums = np.add.reduceat(rows[np.argsort(groups, kind="stable")], first_photos(sizes))
    return unit(sums)


def _renumbered(groups: Indices) -> Indices:
    return np.unique(groups, return_inverse=True)[1]
