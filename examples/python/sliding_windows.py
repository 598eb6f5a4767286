"""Adds the 3x3 windows of two 5x4 images back into the images, as a convolution's gradient does.

Windows overlap, so a hand-written kernel that suits one pattern of indices races on the next.
"""

import cltally
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

queue = cl.CommandQueue(cl.create_some_context(interactive=False))

pixels = np.arange(2 * 5 * 4, dtype=np.int32).reshape(2, 5, 4)
# The pixel behind each image, window row, window column and offset: its shape is (2, 3, 2, 3, 3).
windows = np.lib.stride_tricks.sliding_window_view(pixels[0], (3, 3))
index = cl_array.to_device(queue, np.ascontiguousarray([windows, windows + pixels[0].size]))
weights = cl_array.to_device(queue, np.resize(np.array([1, 0, 0], np.float32), index.shape))

images = cl_array.empty(queue, pixels.shape, np.float32)
cltally.bincount(index, weights, out=images)
print(images.get())

# Regular windows need no index at all.
print(np.array_equal(cltally.col2im(weights, image=(5, 4), window=3).get(), images.get()))
