"""The running sum of 1,000 even steps from 0 to 10 in PyOpenCL, each prefix correctly rounded."""

import cltally
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
steps = cl_array.to_device(queue, np.linspace(0, 10, 1000))

prefixes = cltally.scan(steps)
print(prefixes[-1].get())
