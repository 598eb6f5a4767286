"""Seeded values of the kinds that people bring, and of some that are built to be hard."""

from __future__ import annotations

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Shape = tuple[int, ...]


@cache
def _normal(bits: int, is_double: bool) -> NDArray[Any]:
    return np.random.default_rng(1).standard_normal(1 << bits, np.float64 if is_double else np.float32)


def values(shape: Shape, dtype: DTypeLike = "f4", kind: str = "normal") -> NDArray[Any]:
    size, element = math.prod(shape), np.dtype(dtype)
    normal = _normal(max(24, (size - 1).bit_length()), element.itemsize == 8)[:size].reshape(shape)
    if element.kind != "f":
        return np.asarray(30 * np.abs(normal) if element.kind == "u" else 20 * normal).astype(element)
    x, random, limits = normal.copy(), np.random.default_rng(2), np.finfo(element.name)
    flat = x.reshape(-1)
    if kind == "softmax":
        x = np.exp(8 * (x - x.max(axis=-1, keepdims=True)))
        x /= x.sum(axis=-1, keepdims=True)
    elif kind == "gaussian tails":
        x = np.exp(-9 * x * x)
    elif kind == "one NaN":
        flat[size // 3] = np.nan
    elif kind == "2% NaN":
        flat[random.integers(0, size, size // 50)] = np.nan
    elif kind == "infinities":
        flat[random.integers(0, size, size // 50)] = np.inf
    elif kind == "one tiny term":
        flat[size // 3] = 1e-30
    elif kind == "whole range":
        x = np.ldexp(x, random.integers(limits.minexp, limits.maxexp - 16, shape, np.int16))
    elif kind == "cancelling":
        # Pairs of any size that cancel, between terms of ordinary size.
        pairs = size // 4
        large = np.ldexp(flat[:pairs], random.integers(0, limits.maxexp - 3, pairs, np.int16))
        flat[0 : 4 * pairs : 4], flat[1 : 4 * pairs : 4] = large, -large
    elif kind != "normal":
        raise ValueError(f"there is no data called {kind!r}")
    return x.astype(element, copy=False)
