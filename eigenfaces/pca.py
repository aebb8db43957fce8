"""Principal component analysis of columns. Knows nothing of faces or files.

With the columns in A (m × n) and μ their mean, the thin SVD is A − μ = U S Vᵀ. Only the first k
columns of U are wanted, and three routes reach them without the cost of a full SVD:

- few columns: the eigenvectors V of the n × n Gram matrix, then U = (A − μ) V S⁻¹;
- short columns: the eigenvectors U of the m × m scatter matrix;
- many long columns: subspace iteration, which streams over A a fixed number of times.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenfaces.errors import InputError
from eigenfaces.support.blas import factorising

Floats = NDArray[np.float32]
Array = NDArray[Any]
# What a route finds: U_kᵀ (k, m), the squared singular values (k,), ‖A − μ‖², and the columns'
# scores (k, n) if they came free.
Found = tuple[Array, Array, float, Array | None]

# An exact route costs about the shorter side of A per element, and iteration about 7k. Exact is
# kept up to this many times k, and while that side is too short for the cost to matter.
EXACT_SIDE_PER_COMPONENT = 3
EXACT_SIDE = 600
# Spare directions that the iteration carries, as a share of k and at least: more of them capture
# more variance, and each costs time.
OVERSAMPLING = 0.12
LEAST_OVERSAMPLING = 16
# The iteration warms up on one entry in this many of each column: fewer is faster and rougher.
WARM_UP_STRIDE = 5
WARM_UP_ROUNDS = 3
# It ends when half a round gains under this share of the variance (about half as much again is then
# left to gain), or after this many rounds on the whole of A.
SETTLED = 0.002
MOST_ROUNDS = 8
# Squaring A squares its condition number. In float32, eigenvalues under this share of the largest
# are too rough to divide by, so the work is done again in float64.
FLOAT32_RANGE = 1e-4
# A mean far from zero costs precision too, though less: it counts as an eigenvalue of this weight.
OFFSET_WEIGHT = 1e-2
# Singular values under this share of ‖A‖ are the rounding of float32 input, and are dropped.
ROUNDING = 3e-7
# Faint directions that together hold under this share of ‖A − μ‖ hold only rounding.
EMPTY = 1e-6
# Elements of A centred at a time: enough to keep BLAS busy, and a bound on the memory of a fit.
BLOCK_ELEMENTS = 1 << 23


@dataclass(frozen=True, eq=False)
class FaceSpace:
    """A mean and an orthonormal basis for the directions in which columns vary most.

    Attributes:
        mean: μ, shape (m,).
        basis: U_k, shape (m, k). Each column's entry of greatest size is positive.
        singular_values: the first k of A − μ, largest first, shape (k,).
        sum_of_squares: ‖A − μ‖², which is the sum of all the squared singular values.
    """

    mean: Floats
    basis: Floats
    singular_values: Floats
    sum_of_squares: float

    @classmethod
    def fit(cls, columns: ArrayLike, k: int | None = None, variance: float | None = None) -> Self:
        """Fit to `columns` (m, n), keeping `k` components or a share `variance` of the variance.

        With neither, every component is kept; with both, the fewer. The space has fewer than `k`
        components when the centred columns have a lower rank: one column gives none.
        """
        return cls._fit(columns, k, variance)[0]

    @classmethod
    def fit_and_project(
        cls, columns: ArrayLike, k: int | None = None, variance: float | None = None
    ) -> tuple[Self, Floats]:
        """Return the space that `fit` gives and the columns' scores (k, n), in less time."""
        space, scores = cls._fit(columns, k, variance)
        return space, space.project(columns) if scores is None else scores

    @classmethod
    def _fit(
        cls, columns: ArrayLike, k: int | None, variance: float | None
    ) -> tuple[Self, Floats | None]:
        rows = _checked(columns, k, variance).T
        n, m = rows.shape
        wanted = min(k or n, n - 1, m)
        mean = _mean(rows)
        if min(m, n) > max(EXACT_SIDE, EXACT_SIDE_PER_COMPONENT * wanted):
            route = _by_iteration
        else:
            route = _by_gram if n <= m else _by_scatter
        directions, squares, total, scores = route(rows, mean, wanted)
        offset = n * np.square(mean, dtype=float).sum()
        if len(squares) and squares[-1] <= FLOAT32_RANGE * max(squares[0], offset * OFFSET_WEIGHT):
            mean = rows.mean(axis=0, dtype=np.float64)
            directions, squares, total, scores = route(rows, mean, wanted)
        rank = np.sum(squares > ROUNDING**2 * (total + offset))
        if variance is not None and variance < 1:
            rank = min(rank, np.searchsorted(np.cumsum(squares), variance * total) + 1)
        basis = directions[:rank].astype(np.float32, copy=False)
        signs = _signs(basis)
        basis *= signs
        values = np.sqrt(squares[:rank]).astype(np.float32)
        space = cls(mean.astype(np.float32), basis.T, values, total)
        return space, None if scores is None else scores[:rank].astype(np.float32) * signs

    @property
    def k(self) -> int:
        """The number of components."""
        return len(self.singular_values)

    @property
    def variance_shares(self) -> Floats:
        """Each component's share of the total variance, shape (k,)."""
        return self.singular_values**2 / np.float32(self.sum_of_squares or 1)

    def leading(self, k: int) -> Self:
        """Return the space of the first `k` components."""
        if not (isinstance(k, Integral) and k >= 0):
            raise InputError(f"k must be a whole number of at least 0, not {k!r}")
        return type(self)(
            self.mean, self.basis[:, :k], self.singular_values[:k], self.sum_of_squares
        )

    def completed(self) -> Self:
        """Return the space with the rest of an orthonormal basis, whose singular values are zero.

        Scores then keep every distance between columns. It is meant for short columns.
        """
        rest = np.linalg.qr(self.basis.astype(float), "complete").Q[:, self.k :].astype(np.float32)
        basis, zeros = np.hstack([self.basis, rest * _signs(rest.T).T]), np.zeros_like(rest[0])
        return replace(self, basis=basis, singular_values=np.r_[self.singular_values, zeros])

    def project(self, columns: ArrayLike) -> Floats:
        """Return the scores α = U_kᵀ(x − μ): (m,) gives (k,), and (m, n) gives (k, n)."""
        return self.decompose(columns)[0]

    def decompose(self, columns: ArrayLike) -> tuple[Floats, Floats]:
        """Return the scores, and each column's distance from face space, ‖x − μ − U_k α‖²."""
        x = np.asarray(columns)
        if x.ndim not in (1, 2) or len(x) != len(self.mean):
            raise InputError(f"columns must have {len(self.mean)} rows, not shape {x.shape}")
        rows = np.atleast_2d(x.T)
        scores, whole = np.empty((len(rows), self.k), np.float32), np.empty(len(rows), np.float32)
        for span, block in _centred_blocks(rows, self.mean):
            np.matmul(block, self.basis, out=scores[span])
            whole[span] = np.vecdot(block, block)
        residuals = (whole - np.vecdot(scores, scores)).clip(min=0)  # by Pythagoras
        return (scores.T, residuals) if x.ndim == 2 else (scores[0], residuals[0])

    def reconstruct(self, scores: ArrayLike) -> Floats:
        """Return μ + U_k α: (k,) gives (m,), and (k, n) gives (m, n)."""
        alpha = np.asarray(scores, np.float32)
        if alpha.ndim not in (1, 2) or len(alpha) != self.k:
            raise InputError(f"scores must have {self.k} rows, not shape {alpha.shape}")
        rebuilt: Floats = alpha.T @ self.basis.T + self.mean
        return rebuilt.T


def _signs(rows: Floats) -> Floats:
    """Return the signs (k, 1) that make each row's entry of greatest size positive."""
    return np.where(-rows.min(axis=1) > rows.max(axis=1), -1, 1).astype(np.float32)[:, None]


def _checked(columns: ArrayLike, k: int | None, variance: float | None) -> Array:
    matrix = np.asarray(columns)
    if matrix.ndim != 2 or matrix.size == 0 or matrix.dtype.kind not in "buif":
        raise InputError(
            f"columns must be real numbers of shape (m, n), not {matrix.dtype} {matrix.shape}"
        )
    check_rank(k, variance)
    return matrix


def check_rank(k: int | None, variance: float | None) -> None:
    """Refuse a number of components, or a share of the variance, that cannot be kept."""
    if k is not None and (not isinstance(k, Integral) or k < 1):
        raise InputError(f"k must be a whole number of at least 1, not {k}")
    if variance is not None and not (isinstance(variance, Real) and 0 < variance <= 1):
        raise InputError(f"variance must be a number above 0 and at most 1, not {variance!r}")


def _spans(count: int, length: int) -> list[slice]:
    step = max(1, BLOCK_ELEMENTS // length)
    return [slice(start, start + step) for start in range(0, count, step)]


def _mean(rows: Array) -> Array:
    ones = np.ones(len(rows), np.float32)
    with np.errstate(all="ignore"):
        sums = [ones[s] @ rows[s].astype(np.float32, copy=False) for s in _spans(*rows.shape)]
        mean = np.asarray(np.sum(sums, axis=0, dtype=np.float64) / len(rows), np.float32)
    if not np.isfinite(mean).all():
        raise InputError("columns hold NaN or infinity")
    return mean


def _centred_blocks(rows: Array, mean: Array) -> Iterator[tuple[slice, Array]]:
    """Yield runs of rows less the mean, in the mean's precision. Each overwrites the last."""
    spans = _spans(*rows.shape)
    buffer = np.empty_like(rows[spans[0]] if spans else rows, mean.dtype, subok=False)
    for span in spans:
        block = rows[span]
        yield span, np.subtract(block, mean, out=buffer[: len(block)])


def unit(rows: Array) -> Floats:
    """Return vectors, along the last axis, scaled to unit length. Zero stays zero."""
    lengths = np.sqrt(np.vecdot(rows, rows))[..., None]
    return np.asarray(rows / lengths.clip(min=1e-9), np.float32)


def leading_eigenvectors(symmetric: Array, count: int) -> tuple[Array, Array]:
    """Return the `count` greatest eigenvalues, and their eigenvectors as rows."""
    with factorising(len(symmetric)):
        values, vectors = np.linalg.eigh(symmetric)
    return values[::-1][:count].clip(min=0), np.ascontiguousarray(vectors.T[::-1][:count])


def _by_gram(rows: Array, mean: Array, k: int) -> Found:
    centred = np.subtract(rows, mean, dtype=mean.dtype)
    gram = centred @ centred.T
    squares, v = leading_eigenvectors(gram, k)
    faint = squares <= FLOAT32_RANGE * squares.max(initial=0)
    # Duplicate columns leave directions that hold nothing. Seeing that spares the work in float64.
    if np.square(v[faint] @ centred).sum() <= EMPTY**2 * squares.sum():
        squares, v = squares[~faint], v[~faint]
    s = np.sqrt(squares)[:, None]
    u = v / np.where(s > 0, s, np.inf) @ centred
    return u, squares, float(np.trace(gram, dtype=np.float64)), s * v


def _by_scatter(rows: Array, mean: Array, k: int) -> Found:
    scatter = np.zeros((len(mean), len(mean)), mean.dtype)
    for _, block in _centred_blocks(rows, mean):
        scatter += block.T @ block
    squares, u = leading_eigenvectors(scatter, k)
    return u, squares, float(np.trace(scatter, dtype=np.float64)), None


def _by_iteration(rows: Array, mean: Array, k: int) -> Found:
    """Improve rough V and U in turn, U ← (A − μ) V and V ← (A − μ)ᵀ U, then solve within U."""
    n, m = rows.shape
    spans = _spans(n, m)

    def blocks() -> Iterator[tuple[slice, Array]]:
        # Left uncentred, which saves a copy of A in every pass; μ is taken off the products.
        return ((span, rows[span].astype(mean.dtype, copy=False)) for span in spans)

    width = k + max(LEAST_OVERSAMPLING, round(OVERSAMPLING * k))
    entries = slice(None, None, WARM_UP_STRIDE if m > 2 * WARM_UP_STRIDE * width else 1)
    sample = np.empty((n, len(mean[entries])), mean.dtype)
    total = -n * np.square(mean, dtype=float).sum()
    for span, block in blocks():
        np.subtract(block[:, entries], mean[entries], out=sample[span])
        total += np.vecdot(block, block).sum(dtype=np.float64)
    v = _warm_up(sample, width)
    for _ in range(MOST_ROUNDS):
        u = -v.sum(axis=1, keepdims=True) * mean
        for span, block in blocks():
            u += v[:, span] @ block
        # Orthonormalising U is a small matrix, which is cheaper applied last, with the rotation.
        before, straighten = _whitener(u)
        scores = straighten @ (np.hstack([u @ b.T for _, b in blocks()]) - (u @ mean)[:, None])
        squares, rotation = leading_eigenvectors(scores @ scores.T, width)
        if squares[:k].sum() - before[:k].sum() <= SETTLED * total:
            break
        v = _orthonormal(scores)
    return (rotation[:k] @ straighten) @ u, squares[:k], max(float(total), 0), rotation[:k] @ scores


def _warm_up(sample: Array, width: int) -> Array:
    """Return orthonormal rows (width, n) near the leading V of a centred sample (n, entries)."""
    v = sample.take(np.linspace(0, sample.shape[1] - 1, width).astype(int), axis=1).T
    # A little noise keeps the rows independent where the chosen entries are constant.
    noise = np.random.default_rng(0).random(v.shape, np.float32) - np.float32(0.5)
    v = _orthonormal(v + noise * (v.std() or 1) / 8)
    for _ in range(WARM_UP_ROUNDS):
        u = v @ sample
        # Shifting by half the last eigenvalue damps the unwanted directions faster, at no cost.
        scatter = u @ u.T
        with factorising(width):
            shift = np.linalg.eigvalsh(scatter)[0] / 2
        v = _orthonormal(u @ sample.T - shift * v)
    return v


def _orthonormal(rows: Array) -> Array:
    """Cholesky QR. The ridge keeps it from failing on rows that are not independent."""
    exact = rows.astype(np.float64, copy=False)
    gram = exact @ exact.T
    gram += (1e-14 * np.trace(gram) or 1) * np.eye(len(gram))
    with factorising(len(gram)):
        inverse = np.linalg.inv(np.linalg.cholesky(gram))
    return np.asarray(inverse.astype(rows.dtype) @ rows)


def _whitener(rows: Array) -> tuple[Array, Array]:
    """Return the squared singular values of `rows`, and W such that W @ rows is orthonormal.

    Rows of W beyond the rank are zero.
    """
    squares, vectors = leading_eigenvectors(rows @ rows.T, len(rows))
    sound = squares > 10 * np.finfo(rows.dtype).eps * squares[0]
    return squares, vectors / np.sqrt(np.where(sound, squares, np.inf))[:, None]
