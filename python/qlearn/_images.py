"""Which boxes are images, and their pixels as the engine takes them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._errors import InputError

FLOAT_RANGES = [(0, 1), (0, 255), (-1, 1)]
LARGE_SIDE = 36


class Image(NamedTuple):
    """How an array becomes bytes, channel by channel and row by row."""

    channels: int
    height: int
    width: int
    stack: int  # The channels are those of this many frames.
    channels_last: bool
    low: float  # What becomes 0,
    high: float  # and what becomes 255.
    is_whole: bool  # It holds no fractions.

    @classmethod
    def of(cls, box: Any) -> "Image | None":
        """None for a box that is better taken as a vector."""
        shape, bounds = tuple(map(int, box.shape)), _bounds_of(box)
        if bounds is None or not 2 <= len(shape) <= 4:
            return None
        if len(shape) == 2:
            return cls(1, shape[0], shape[1], 1, False, *bounds) if min(shape) >= 16 else None
        first, middle, last = shape[-3:]
        is_first = first < min(middle, last) or first != middle == last
        channels, height, width = (first, middle, last) if is_first else (last, first, middle)
        if min(height, width) < 5:
            return None
        if len(shape) == 4:
            return cls(shape[0] * channels, height, width, shape[0], not is_first, *bounds)
        is_stack = is_first and channels != 3 and min(height, width) >= LARGE_SIDE
        return cls(channels, height, width, channels if is_stack else 1, not is_first, *bounds)

    def converter(self) -> Callable[[Any], Any]:
        """`pixels`, but it refuses floats that were divided by 255 while their space was not."""
        in_doubt = self.high == 255 and not self.is_whole

        def convert(array: Any) -> Any:
            nonlocal in_doubt
            in_doubt = in_doubt and array.max() <= 1
            if in_doubt and array.max() > 0:
                raise InputError(
                    "the image's values are all from 0 to 1, but its space says that they go to "
                    "255, so it would round to black. Give it a Box from 0 to 1"
                )
            return self.pixels(array)

        return convert

    def pixels(self, array: Any) -> Any:
        if array.dtype != np.uint8 or (self.low, self.high) != (0, 255):
            array = self._to_bytes(array)
        return np.ascontiguousarray(np.moveaxis(array, -1, -3) if self.channels_last else array)

    def _to_bytes(self, array: Any) -> Any:
        levels = np.rint((array - np.float32(self.low)) * (255 / (self.high - self.low)))
        if self.is_whole and not np.array_equal(levels, array):
            raise InputError(
                "the observation holds fractions, but its space says that it is an image of whole "
                "numbers. Pass it as the environment gives it, without scaling"
            )
        if not (levels.min() >= 0 and levels.max() <= 255):
            raise InputError(
                f"the observation holds values from {array.min()} to {array.max()}, but its space "
                f"says that it is an image from {self.low} to {self.high}"
            )
        return levels.astype(np.uint8)


def _bounds_of(box: Any) -> tuple[int, int, bool] | None:
    low, high = float(box.low.min()), float(box.high.max())
    if box.dtype.kind != "f":
        return (0, 255, True) if low >= 0 and high <= 255 else None
    return (int(low), int(high), False) if (low, high) in FLOAT_RANGES else None
