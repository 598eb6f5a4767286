"""A weighted bincount, `out[index[i]] += weight[i]`, on PyOpenCL arrays.

By hand, the output is easily left unzeroed, and a plain `+=` races.
"""

import cltally
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
index = cl_array.to_device(queue, np.array([0, 0, 1, 1, 2, 2, 3, 3, 4, 4], np.int32))
weights = cl_array.arange(queue, 10, dtype=np.float32)

totals = cltally.bincount(index, weights, bins=5)  # a PyOpenCL array, on the same queue
print(totals.get())
