"""Tensors for testing cltally.torch. The oracle is PyTorch in doubles, which add these terms exactly."""

import os

import pytest

torch = pytest.importorskip("torch")

on_each_device = pytest.mark.parametrize("device", ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
# Each dtype and strategy costs a CPU's driver seconds to compile.
IS_FULL = bool(os.environ.get("CLTALLY_TEST_FULL"))


def compiler_for(device):
    """Inductor takes a minute to start on a CPU."""
    return "inductor" if IS_FULL or device == "cuda" else "aot_eager"


def terms(*shape, dtype=torch.float32):
    """Their ordinary sums lose bits. A double has room for 2^13 of them."""
    generator = torch.Generator().manual_seed(sum(shape))
    significands = torch.randint(-(2**24), 2**24, shape, generator=generator)
    return (significands * 2.0 ** torch.randint(-32, -16, shape, generator=generator)).to(dtype)


def indices(bound, *shape, least=0):
    return torch.randint(least, bound, shape, generator=torch.Generator().manual_seed(bound + sum(shape)))


def moved(argument, device, widen=False):
    """A copy that keeps its strides."""
    if isinstance(argument, tuple | list):
        return type(argument)(moved(each, device, widen) for each in argument)
    if not torch.is_tensor(argument):
        return argument
    dtype = argument.dtype
    if widen and (dtype.is_floating_point or dtype.is_complex):
        dtype = torch.promote_types(dtype, torch.float64)
    whole = argument.new_empty(0).set_(argument.untyped_storage()).to(device, dtype, copy=True)
    return whole.as_strided(argument.shape, argument.stride(), argument.storage_offset())


def same(actual, expected):
    torch.testing.assert_close(actual.cpu(), expected.cpu(), rtol=0, atol=0, equal_nan=True)
