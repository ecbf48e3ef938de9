"""The program that runs UMAP, so that its compiler never holds up the app.

It reads unit vectors from standard input and writes their points to standard output, both in
NumPy's format. It ends as soon as standard input closes, so it cannot outlive its parent.
"""

import io
import os
import sys
import threading
import warnings
from importlib import import_module
from typing import Any

import numpy as np

from recallscope.records.vectors import unit_length
from recallscope_workbench.layout.geometry import Floats, neighbours

_NEIGHBOURS = 12


def fit(vectors: Floats) -> Floats:
    """UMAP's points for the vectors; the same ones every time."""
    from umap import UMAP

    count = min(_NEIGHBOURS, len(vectors) - 1)
    # Centring removes what all texts have in common, which moves subjects further apart.
    vectors = unit_length(vectors - vectors.mean(axis=0))
    reducer = UMAP(
        n_neighbors=count,
        min_dist=0.15,  # far enough apart to click
        # Exact neighbours are quick at this size, and spare compiling UMAP's approximate search.
        precomputed_knn=neighbours(vectors, count),
        force_approximation_algorithm=True,
        compatibility_layout=True,
        init="pca",
        random_state=0,
        n_jobs=1,
    )
    return np.asarray(reducer.fit_transform(vectors), np.float32)


def _compile_on_first_use() -> None:
    """Importing umap compiles every function that declares its types: a minute, mostly wasted."""
    import numba

    eager: Any = numba.njit

    def lazy(*arguments: Any, **options: Any) -> Any:
        declares_types = arguments and not hasattr(arguments[0], "__code__")
        return eager(**options) if declares_types else eager(*arguments, **options)

    numba.njit = lazy


def _end_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os._exit(1)


def main() -> None:
    """The first line of input gives the length of the array that follows."""
    length = int(sys.stdin.buffer.readline())
    vectors = np.load(io.BytesIO(sys.stdin.buffer.read(length)))
    if hasattr(os, "nice"):
        os.nice(5)
    warnings.simplefilter("ignore")
    _compile_on_first_use()
    # On Windows, importing scipy deadlocks while another thread waits on standard input.
    import_module("umap")
    threading.Thread(target=_end_with_parent, daemon=True).start()
    answer = io.BytesIO()
    np.save(answer, fit(vectors))
    sys.stdout.buffer.write(answer.getvalue())


if __name__ == "__main__":
    main()
