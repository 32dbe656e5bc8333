"""Run a model over any number of files, on every core and in constant memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from hvs._kernels.threads import limit_threads, thread_count
from hvs.errors import InputError
from hvs.geometry import Viewing
from hvs.io.images import read_image
from hvs.io.resize import fit_square
from hvs.stages import Stage

Result = TypeVar("Result")


def each_file(
    work: Callable[[Path], Result], paths: Iterable[Path]
) -> Iterator[tuple[Path, Result | InputError]]:
    """Each path with ``work(path)``, in order. A bad file gives its error, and the rest go on."""

    def attempt(path: Path) -> Result | InputError:
        try:
            with limit_threads(1):
                return work(path)
        except InputError as error:
            named = str(error).startswith(str(path))
            return InputError(str(error) if named else f"{path}: {error}")

    pending: deque[tuple[Path, Future[Result | InputError]]] = deque()
    pool = ThreadPoolExecutor(thread_count())
    try:
        for path in paths:
            pending.append((path, pool.submit(attempt, path)))
            if len(pending) > 4 * thread_count():
                oldest, outcome = pending.popleft()
                yield oldest, outcome.result()
        yield from ((path, outcome.result()) for path, outcome in pending)
    finally:
        pool.shutdown(cancel_futures=True)


def describe_files(
    paths: Iterable[Path], model: Stage, viewings: Sequence[Viewing], size_px: int | None = 256
) -> Iterator[tuple[Path, NDArray[np.float32] | InputError]]:
    """Each path with its (viewings, energies) descriptors, or with the reason it has none.

    Images go through `fit_square` unless `size_px` is None. A panorama's width is then that of
    the square, and a screen's pixel pitch remains that of the file's pixels.
    """
    if size_px and any(viewing.gaze_px is not None for viewing in viewings):
        raise InputError("a gaze point needs the native size; with cropping, use an eccentricity")

    def describe(path: Path) -> NDArray[np.float32]:
        image, seen = read_image(path), viewings
        if size_px:
            seen = [viewing.resized(size_px / min(image.shape[:2])) for viewing in viewings]
            image = fit_square(image, size_px)
        return np.stack([model(image, viewing) for viewing in seen])

    return each_file(describe, paths)
