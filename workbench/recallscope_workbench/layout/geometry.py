"""From unit vectors to points on a plane."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
_OFFSET = 0.012  # from a point's anchor, as a share of the map's width, so both can be clicked


def principal_plane(vectors: Floats) -> Floats:
    """The first two principal components, for any number of rows."""
    points = np.zeros((len(vectors), 2), np.float32)
    if len(vectors) > 1:
        centred = vectors - vectors.mean(axis=0)
        axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
        points[:, : axes.shape[1]] = centred @ axes
    return points


def neighbours(vectors: Floats, count: int) -> tuple[NDArray[np.int32], Floats]:
    """Each row's `count` nearest rows and their cosine distances; itself first, as UMAP expects."""
    distances = 1 - vectors @ vectors.T
    np.fill_diagonal(distances, -1)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return nearest.astype(np.int32), np.take_along_axis(distances, nearest, axis=1).clip(min=0)


def beside_nearest(vectors: Floats, anchors: Floats, anchor_points: Floats) -> Floats:
    """A point for each vector, next to its nearest anchor. It does not depend on the others."""
    nearest = (vectors @ anchors.T).argmax(axis=1)
    # Any fixed function of the vector will do, to fan out the points that share an anchor.
    angle = 40 * vectors[:, ::2].sum(axis=1)
    radius = _OFFSET * (float(np.ptp(anchor_points, axis=0).max()) or 1.0)
    radii = radius * (0.7 + 0.3 * np.sin(40 * vectors[:, 1::2].sum(axis=1)))[:, None]
    points: Floats = anchor_points[nearest] + radii * np.stack([np.cos(angle), np.sin(angle)], 1)
    return points


def turned_to_match(points: Floats, shared: NDArray[np.intp], before: Floats) -> Floats:
    """`points`, rotated or mirrored so that its rows `shared` lie as they did `before`."""
    if len(shared) < 2:
        return points
    now = points[shared] - points[shared].mean(axis=0)
    left, _, right = np.linalg.svd(now.T @ (before - before.mean(axis=0)))
    turned: Floats = (points @ left @ right).astype(np.float32)
    return turned
