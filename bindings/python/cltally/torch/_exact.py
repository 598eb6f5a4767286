"""`exact()`: puts cltally's kernels in PyTorch's dispatcher, and takes them out again.

Unlike a dispatch mode, that costs other operators nothing, and it holds on the threads of a backward pass.
"""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor

from .._errors import BadIndexError
from .._frameworks import untraced
from .._queue import finish_streams
from ._aten import KERNELS, Declined, Kernel
from ._direct import DIRECT_KERNELS, Direct

_lock = threading.Lock()
# The blocks that are open in any thread, and what undoes the first one's changes.
_blocks: set[object] = set()
_undo = ExitStack()


@contextmanager
def exact() -> Iterator[None]:
    """Makes PyTorch's results the same in every run, in the whole process, until the block ends.

    Its `index_add`, `scatter_add`, `scatter_reduce`, accumulating `index_put`, `bincount`, `cumsum` and
    embedding gradients run on cltally, in backward passes too. Other operators run in PyTorch's deterministic
    mode, and those that cannot repeat raise `RuntimeError`. A bad index in a CUDA tensor raises
    `BadIndexError` in a later call, or at the end of the outermost block, which waits for the device.
    """
    global _undo
    block = object()
    with _lock:
        if not _blocks:
            with ExitStack() as changes:
                _turn_on_deterministic_mode(changes)
                _replace_kernels(changes)
                _undo = changes.pop_all()
        _blocks.add(block)
    try:
        yield
    finally:
        with _lock:
            _blocks.discard(block)
            is_last = not _blocks
            if is_last:
                _undo.close()
    if is_last and torch.cuda.is_initialized() and not torch.cuda.is_current_stream_capturing():
        finish_streams()


def _turn_on_deterministic_mode(changes: ExitStack) -> None:
    from torch._inductor import config as compiler

    for owner, name, value in (
        (compiler, "deterministic", True),
        # Timing would choose other convolutions in another run.
        (torch.backends.cudnn, "benchmark", False),
        # Filling each new tensor with NaN only serves to find bugs.
        (torch.utils.deterministic, "fill_uninitialized_memory", False),
    ):
        changes.callback(_set, owner, name, getattr(owner, name))
        _set(owner, name, value)
    changes.callback(
        torch.use_deterministic_algorithms,
        torch.are_deterministic_algorithms_enabled(),
        warn_only=torch.is_deterministic_algorithms_warn_only_enabled(),
    )
    torch.use_deterministic_algorithms(True)


def _set(owner: object, name: str, value: bool) -> None:
    # PyTorch's testing tools lock cuDNN's settings.
    if getattr(owner, name) != value:
        setattr(owner, name, value)


def _replace_kernels(changes: ExitStack) -> None:
    library = changes.enter_context(torch.library._scoped_library("aten", "IMPL"))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for backend in ("CPU", "CUDA") if torch.backends.cuda.is_built() else ("CPU",):
            for name in KERNELS:
                theirs = torch.library.get_kernel(f"aten::{name}", backend)
                keys = torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, backend))
                direct = DIRECT_KERNELS.get(name) if backend == "CUDA" else None
                kernel = partial(_run, direct, KERNELS[name], partial(theirs.call_boxed, keys))
                library.impl(name, kernel, backend, allow_override=True)


# torch.compile would otherwise trace a kernel that it meets between two graphs.
@untraced
def _run(
    direct: Direct | None, ours: Kernel, theirs: Kernel, self: Tensor, *args: Any, **kwargs: Any
) -> Tensor:
    if direct is not None and (result := direct(self, *args, **kwargs)) is not None:
        return result
    try:
        # Autograd has seen the call already.
        with torch.no_grad():
            return ours(self, *args, **kwargs)
    except Declined:
        pass
    except BadIndexError:
        if self.is_cpu:
            # It has changed nothing, and PyTorch's kernel raises the error that its callers expect.
            theirs(self.clone(), *args, **kwargs)
        raise
    return theirs(self, *args, **kwargs)


def _after_fork() -> None:
    """A child, such as a data loader's worker, cannot use its parent's device."""
    global _lock
    _lock = threading.Lock()
    _blocks.clear()
    _undo.close()


os.register_at_fork(after_in_child=_after_fork)
