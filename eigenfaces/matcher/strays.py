"""Trying each of a gallery's photos against the rest: to calibrate, and to find misfiled ones."""

import numpy as np

from eigenfaces.matcher.base import Stray, first_photos, photo_owners
from eigenfaces.matcher.calibration import Evidence, Priors, Trials, passed_by
from eigenfaces.matcher.cohort import paired_evidence
from eigenfaces.matcher.nearest import BLOCK_DISTANCES, Indices
from eigenfaces.pca import Floats, unit

# A photo is unlike its person if its cosine with their other photos' mean is under this share of
# what those typically have. Higher names more strays, and more hard photos of the right person.
UNLIKE = 0.5
# That typical cosine must be at least this, or the others say nothing of who the person is.
COHERENT = 0.35
# A photo is like someone else if it would get their name at this false-match rate, and its cosine
# with them is this much higher than with its own person. Laxer doubts more look-alikes' photos.
LIKE_ANOTHER, MORE_LIKE = 0.001, 0.15


class HeldOut:
    """Unit rows (n, m), grouped by person, each against the people's means without it."""

    def __init__(self, rows: Floats, counts: Indices, priors: Priors) -> None:
        self._rows, self._counts, self._priors = rows, counts, priors
        self._starts, self._owners = first_photos(counts), photo_owners(counts)
        sums = np.add.reduceat(rows, self._starts)
        self._means, self._own_means = unit(sums), unit(sums[self._owners] - rows)
        self._own = np.vecdot(rows, self._own_means) * (counts[self._owners] > 1)
        self._rivals, self._best = np.empty(len(rows), np.intp), np.empty(len(rows))
        step = max(1, BLOCK_DISTANCES // len(counts))
        for span in (slice(start, start + step) for start in range(0, len(rows), step)):
            cosines = rows[span] @ self._means.T
            cosines[np.arange(len(cosines)), self._owners[span]] = -np.inf
            self._rivals[span], self._best[span] = cosines.argmax(axis=1), cosines.max(axis=1)

    def trials(self, photos: Indices) -> Trials:
        """Try some photos as strangers, and those whose person has others as that person's."""
        people = len(self._counts)
        known = photos[self._counts[self._owners[photos]] > 1]
        right = self._own[known] > self._best[known]
        nearest = np.where(right[:, None], self._own_means[known], self._means[self._rivals[known]])
        return Trials(
            self._as_strangers(photos if people > 1 else photos[:0]),
            paired_evidence(self._rows[known], nearest, self._priors, people),
            right,
        )

    def strays(self) -> list[Stray]:
        """Return the photos that are probably filed under the wrong name."""
        like = self._best > self._own + MORE_LIKE
        like[like] = self._as_strangers(np.flatnonzero(like)) >= passed_by(LIKE_ANOTHER)
        strays = []
        for photo in np.flatnonzero(like | (self._own < UNLIKE)).tolist():
            start, count = self._starts[self._owners[photo]], self._counts[self._owners[photo]]
            if like[photo]:
                # If all of a person's photos match someone else, none can be discounted.
                discounted = not like[start : start + count].all()
                strays.append(Stray(photo, int(self._rivals[photo]), discounted))
            elif count > 2:
                typical = np.median(np.delete(self._own[start : start + count], photo - start))
                if typical >= COHERENT and self._own[photo] < UNLIKE * typical:
                    strays.append(Stray(photo, None, True))
        return strays

    def _as_strangers(self, photos: Indices) -> Evidence:
        nearest, others = self._means[self._rivals[photos]], max(len(self._counts) - 1, 1)
        return paired_evidence(self._rows[photos], nearest, self._priors, others)
