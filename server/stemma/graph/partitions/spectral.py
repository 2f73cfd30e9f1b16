"""Cutting a connected, weighted graph in two along its Fiedler vector."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh, splu

SMALLEST_SHARE = 0.2
"""Of the nodes, on either side. A cut at the vector's sign would only chip off fringes."""

_ALWAYS_DENSE = 120
_DENSE_AT_MOST = 4000
_SHIFT = 1e-6
_GOLDEN_RATIO = 0.6180339887498949


class Cut(NamedTuple):
    side: np.ndarray
    """True for the nodes of one side."""
    connectivity: float
    """The Fiedler value of the normalised Laplacian: near 0 if the graph almost falls apart."""


def fiedler_cut(weights: csr_array, sizes: np.ndarray) -> Cut:
    """The cut of least conductance along the vector. At least two `sizes` must be positive."""
    degrees = weights.sum(axis=1)
    connectivity, vector = fiedler(weights)
    order = np.argsort(vector.round(9), kind="stable")
    place = np.argsort(order)
    ties = weights.tocoo()
    # Moving a node across the cut opens its ties to later nodes and closes those to earlier ones.
    opened = np.where(place[ties.row] < place[ties.col], ties.data, -ties.data)
    crossing = np.bincount(place[ties.row], opened, len(order)).cumsum()[:-1]
    volume = degrees[order].cumsum()[:-1]
    conductance = crossing / np.minimum(volume, degrees.sum() - volume)
    before = sizes[order].cumsum()[:-1]
    share = np.minimum(before, sizes.sum() - before) / sizes.sum()
    allowed = share >= min(SMALLEST_SHARE, share.max())
    return Cut(place <= np.where(allowed, conductance.round(12), np.inf).argmin(), connectivity)


def fiedler(weights: csr_array) -> tuple[float, np.ndarray]:
    """The Laplacian's second eigenvalue and its vector, whose largest entry is 1."""
    size = weights.shape[0]
    degrees = weights.sum(axis=1)
    # A symmetric graph has many Fiedler vectors. Slightly uneven masses single one out.
    uneven = np.arange(1, size + 1) * _GOLDEN_RATIO % 1
    scale = (degrees * (1 + 1e-3 * uneven)) ** -0.5
    if size <= _ALWAYS_DENSE:
        value, vector = _dense(weights, degrees, scale)
    else:
        try:
            value, vector = _sparse(weights, degrees, scale, uneven)
        except ArpackError:
            if size > _DENSE_AT_MOST:
                return 0.0, np.linspace(0, 1, size)  # The order of the source will have to do.
            value, vector = _dense(weights, degrees, scale)
    vector = vector * scale
    return value, vector / vector[np.abs(vector).argmax()]


def _dense(weights: csr_array, degrees: np.ndarray, scale: np.ndarray) -> tuple[float, np.ndarray]:
    laplacian = (np.diag(degrees) - weights.toarray()) * np.outer(scale, scale)
    values, vectors = eigh(laplacian, subset_by_index=(1, 1))
    return float(values[0]), vectors[:, 0]


def _sparse(
    weights: csr_array, degrees: np.ndarray, scale: np.ndarray, start: np.ndarray
) -> tuple[float, np.ndarray]:
    """By shift and invert, with an ordering for symmetric matrices that keeps the factors small."""
    shifted = (diags_array(degrees + _SHIFT / scale**2) - weights).tocsc()
    factors = splu(
        shifted, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    )
    inverse = LinearOperator(
        shifted.shape, matvec=lambda x: factors.solve(x / scale) / scale, dtype=np.float64
    )
    values, vectors = eigsh(inverse, k=2, which="LA", v0=start, tol=1e-10)
    second = values.argmin()
    return float(1 / values[second] - _SHIFT), vectors[:, second]
