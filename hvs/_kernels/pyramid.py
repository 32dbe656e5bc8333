"""A Gaussian pyramid, collapsed with a different depth at every pixel.

Both directions use [1 4 6 4 1]/16 and mirrored borders. The kernels stream over rows, so that no
full-size float copy of the image is ever made. An image is (stack, height, width * channels) and
a coarser level is (stack * channels, height, width); a task is a range of the stack's rows.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from hvs._kernels.jit import Floats, inner, kernel, mirror, read_only
from hvs._kernels.rows import load_row, store_row
from hvs._kernels.srgb import Curve, curves
from hvs._kernels.threads import share


def blur_by_level(
    batch: NDArray[Any], levels: Floats, step: int, linear_light: bool
) -> NDArray[Any]:
    """Take each pixel from a fractional level of its image's pyramid.

    `batch` is uint8, uint16 or float32, and the result has its type. `levels` is
    (1 or N, rows, columns), sampled every `step` pixels out to beyond the last one; it is
    interpolated bilinearly, and means no blur where it is negative.
    """
    count, channels, height, width = batch.shape
    depth = math.ceil(min(levels.max(), (max(height, width) - 1).bit_length()))
    if depth <= 0:
        return batch.copy(order="K")

    interleaved = channels == 3 and batch.strides[1] == batch.itemsize
    pixels = batch.transpose(0, 2, 3, 1) if interleaved else batch
    image = read_only(pixels).reshape(-1, height, width * 3 if interleaved else width)
    blurred = np.empty_like(image)
    decode, encode = curves(batch.dtype) if linear_light else (None, None)
    rounding = float32(0.5 if batch.dtype.kind == "u" else 0)

    sources, targets = [image], [blurred]
    for level in range(depth):
        height, width = (height + 1) // 2, (width + 1) // 2
        coarse = np.empty((count * channels, height, width), float32)
        fine = sources[level]
        task = partial(_reduce, fine, None if level else decode, coarse)
        share(task, len(fine) * height, fine.size)
        sources.append(read_only(coarse))
        targets.append(coarse)

    grid = read_only(levels)
    for level in reversed(range(depth)):
        fine, coding = sources[level], (None, None, float32(0))
        task = partial(
            _expand_and_blend,
            *(fine, sources[level + 1], grid, step, level, targets[level]),
            *(coding if level else (decode, encode, rounding)),
        )
        share(task, len(fine) * fine.shape[1], fine.size)

    blurred = blurred.reshape(pixels.shape)
    return blurred.transpose(0, 3, 1, 2) if interleaved else blurred


@kernel
def _reduce(
    fine: NDArray[Any], decode: Curve | None, coarse: Floats, start: int, stop: int
) -> None:
    channels = len(coarse) // len(fine)
    height, width = fine.shape[1], fine.shape[2] // channels
    recent = np.empty((5, channels, width), float32)
    held = np.full(5, -1)
    line = np.empty(width + 4, float32)
    slots = np.empty(5, np.int64)
    for task in range(start, stop):
        item, y = divmod(task, coarse.shape[1])
        for tap in range(5):
            row = mirror(2 * y + tap - 2, height)
            slot = slots[tap] = row % 5
            if held[slot] != item * height + row:
                held[slot] = item * height + row
                load_row(fine[item, row], decode, recent[slot], 0, width)
        for channel in range(channels):
            _reduce_row(recent, slots, channel, line, coarse[item * channels + channel, y])


@inner
def _reduce_row(
    recent: Floats, slots: NDArray[Any], channel: int, line: Floats, out: Floats
) -> None:
    a, b, c = recent[slots[0], channel], recent[slots[1], channel], recent[slots[2], channel]
    d, e = recent[slots[3], channel], recent[slots[4], channel]
    width, middle = len(a), line[2:]
    for x in range(width):
        middle[x] = a[x] + e[x] + float32(4) * (b[x] + d[x]) + float32(6) * c[x]
    for x in (-2, -1, width, width + 1):
        line[x + 2] = middle[mirror(x, width)]
    for x in range(len(out)):
        outer, near = line[2 * x] + line[2 * x + 4], line[2 * x + 1] + line[2 * x + 3]
        out[x] = (outer + float32(4) * near + float32(6) * line[2 * x + 2]) * float32(1 / 256)


@kernel
def _expand_and_blend(
    fine: NDArray[Any],
    coarse: Floats,
    grid: Floats,
    step: int,
    level: int,
    out: NDArray[Any],
    decode: Curve | None,
    encode: Curve | None,
    rounding: float32,
    start: int,
    stop: int,
) -> None:
    """out = fine + clip(grid - level, 0, 1) * (expanded coarse - fine). `out` may be `fine`."""
    channels = len(coarse) // len(fine)
    height, width = fine.shape[1], fine.shape[2] // channels
    widened = np.empty((3, channels, width + 1), float32)
    held = np.full(3, -1)
    slots = np.empty(3, np.int64)
    mixed, own = np.empty((channels, width), float32), np.empty((channels, width), float32)
    weights = np.empty((2, width), float32)
    band, left, right, sharp = -1, 0, 0, False
    for task in range(start, stop):
        item, y = divmod(task, height)
        nodes = item // (len(fine) // len(grid))
        node_row, past = divmod(y << level, step)
        if band != nodes * grid.shape[1] + node_row:
            band = nodes * grid.shape[1] + node_row
            left, right, sharp = _weigh(grid[nodes, node_row : node_row + 2], step, level, weights)
        if sharp:
            _copy(fine[item, y], out[item, y])
            continue

        for tap in range(3):
            row = mirror(y - y % 2 + 2 * tap - 2, height) // 2
            slot = slots[tap] = row % 3
            if held[slot] != item * height + row:
                held[slot] = item * height + row
                for channel in range(channels):
                    _widen(coarse[item * channels + channel, row], width, widened[slot, channel])
        _expand_rows(widened, slots, y % 2, mixed)
        if left < right:
            load_row(fine[item, y], decode, own, left, right)
            _blend(own, weights, float32(past / step), left, right, mixed)
        store_row(mixed, encode, rounding, out[item, y])


@inner
def _copy(row: NDArray[Any], out: NDArray[Any]) -> None:
    for x in range(len(row)):
        out[x] = row[x]


@inner
def _weigh(nodes: Floats, step: int, level: int, weights: Floats) -> tuple[int, int, bool]:
    """Spread two grid rows over the columns where the fine level shows.

    Returns those columns' range, and whether only the fine level shows anywhere.
    """
    first, last, top = nodes.shape[1], -1, float32(0)
    for node in range(nodes.shape[1]):
        top = max(top, nodes[0, node], nodes[1, node])
        if min(nodes[0, node], nodes[1, node]) < level + 1:
            first, last = min(first, node), node
    left = max(first - 1, 0) * step >> level
    right = min(((last + 1) * step >> level) + 1, weights.shape[1]) if last >= 0 else 0
    shift = int(np.log2(step) + 0.5)
    for x in range(left, right):
        node = (x << level) >> shift
        along = float32((x << level) & (step - 1)) / float32(step)
        for side in range(2):
            here = nodes[side, node]
            weights[side, x] = here + along * (nodes[side, node + 1] - here) - float32(level)
    return left, right, top <= level


@inner
def _widen(row: Floats, width: int, out: Floats) -> None:
    """Expand a coarse row to `width` columns, times 8."""
    body = out[2:]
    for x in range(len(row) - 2):
        body[2 * x] = row[x] + float32(6) * row[x + 1] + row[x + 2]
        body[2 * x + 1] = float32(4) * (row[x + 1] + row[x + 2])
    for x in (0, len(row) - 1):
        before, after = row[mirror(2 * x - 2, width) // 2], row[mirror(2 * x + 2, width) // 2]
        out[2 * x] = before + float32(6) * row[x] + after
        out[2 * x + 1] = float32(4) * (row[x] + after)


@inner
def _expand_rows(widened: Floats, slots: NDArray[Any], odd: int, mixed: Floats) -> None:
    for channel in range(len(mixed)):
        a, b = widened[slots[0], channel], widened[slots[1], channel]
        c, out = widened[slots[2], channel], mixed[channel]
        if odd:
            for x in range(len(out)):
                out[x] = (b[x] + c[x]) * float32(4 / 64)
        else:
            for x in range(len(out)):
                out[x] = (a[x] + float32(6) * b[x] + c[x]) * float32(1 / 64)


@inner
def _blend(
    own: Floats, weights: Floats, down: float32, left: int, right: int, mixed: Floats
) -> None:
    above, below = weights[0, left:right], weights[1, left:right]
    for channel in range(len(mixed)):
        fine, out = own[channel, left:right], mixed[channel, left:right]
        for x in range(len(out)):
            weight = min(max(above[x] + down * (below[x] - above[x]), float32(0)), float32(1))
            out[x] = fine[x] + weight * (out[x] - fine[x])
