"""Launches the kernel `k` that the JSON in the first argument describes, and reads its outputs back."""

import json
import sys
import warnings

import numpy as np
import pyopencl as cl


def make_argument(context, spec):
    if "local" in spec:
        return cl.LocalMemory(spec["local"])
    if "channel" in spec:
        form = cl.ImageFormat(cl.channel_order.RGBA, getattr(cl.channel_type, spec["channel"]))
        pixels = np.zeros(np.prod(spec["shape"]) * form.itemsize, "u1")
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.create_image(context, flags, form, spec["shape"], hostbuf=pixels, is_array=spec["array"])
    dtype = np.dtype(spec["type"])
    if "scalar" in spec:
        return dtype.type(spec["scalar"])
    flags = getattr(cl.mem_flags, spec["flags"])
    if spec["values"] is None:
        buffer = cl.Buffer(context, flags, spec["length"] * dtype.itemsize)
    else:
        buffer = cl.Buffer(
            context, flags | cl.mem_flags.COPY_HOST_PTR, hostbuf=np.array(spec["values"], dtype)
        )
    if "part" in spec:
        start, length = spec["part"]
        return buffer.get_sub_region(start * dtype.itemsize, length * dtype.itemsize)
    return buffer


def main(job):
    warnings.simplefilter("ignore", cl.CompilerWarning)
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    device = context.devices[0]
    kernel = cl.Kernel(cl.Program(context, job["source"]).build(job["options"]), "k")
    arguments = [make_argument(context, spec) for spec in job["arguments"]]
    facts = {"units": device.max_compute_units * 4, "limit": device.max_work_group_size}
    size, group = (shape and [facts.get(n, n) for n in shape] for shape in (job["size"], job["group"]))
    for _ in range(job["launches"]):
        kernel(queue, size, group, *arguments)
    for spec, argument in zip(job["arguments"], arguments, strict=True):
        if "read" in spec:
            values = np.empty(spec["read"], spec["type"])
            cl.enqueue_copy(queue, values, argument)
            print(*values[:8].tolist())


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
