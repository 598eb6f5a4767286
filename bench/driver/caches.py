"""The caches of compiled kernels."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

# Where cltally, PyOpenCL, PoCL, NVIDIA, Mesa and Intel keep compiled kernels.
CACHE_VARIABLES = (
    "CLTALLY_CACHE_DIR",
    "XDG_CACHE_HOME",
    "POCL_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "MESA_SHADER_CACHE_DIR",
    "NEO_CACHE_DIR",
)


@contextmanager
def empty_caches() -> Iterator[None]:
    """For the processes that start meanwhile. If cltally's cache is turned off, it stays off."""
    with TemporaryDirectory() as folder, patch.dict(os.environ):
        for variable in CACHE_VARIABLES:
            if variable == "CLTALLY_CACHE_DIR" and os.environ.get(variable) == "":
                continue
            (cache := Path(folder, variable)).mkdir(mode=0o700)
            os.environ[variable] = str(cache)
        yield
