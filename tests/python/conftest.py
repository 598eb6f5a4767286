import cltally
import numpy as np
import pytest
from hypothesis import HealthCheck, settings

# The first example of each kind compiles a kernel.
settings.register_profile(
    "device", deadline=None, derandomize=True, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("device")


@pytest.fixture(scope="session")
def cl_queue():
    """A queue of the user's, in a context of their own."""
    import pyopencl as cl

    return cl.CommandQueue(cl.Context([cltally.current_queue().to_pyopencl().device]))


class Place:
    """Where operands are put, and where the results must then be."""

    def __init__(self, put, array_type):
        self.put = put
        self.array_type = array_type

    def get(self, result):
        assert isinstance(result, self.array_type)
        return result.get() if hasattr(result, "get") else result


@pytest.fixture(scope="session", params=["numpy", "cltally", "pyopencl"])
def place(request, cl_queue):
    import pyopencl.array as cl_array

    return {
        "numpy": Place(np.array, (np.ndarray, np.generic)),
        "cltally": Place(cltally.asarray, cltally.Array),
        "pyopencl": Place(
            lambda host: cl_array.to_device(cl_queue, np.array(host, order="C")), cl_array.Array
        ),
    }[request.param]
