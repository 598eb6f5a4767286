"""Prints how much slower warm kernels run under `check --native`.

measure_native.py CLTALLY LOG2_ELEMENTS [JOB...]
"""

import json
import statistics
import subprocess
import sys
import time

import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.scan

SOURCE = """
kernel void scale(global const float *x, global float *y) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; }

kernel void tree_sum(global const float *x, global float *y) {
  local float t[256];
  int id = get_local_id(0);
  t[id] = x[get_global_id(0)];
  for (int s = 128; s > 0; s /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < s) t[id] += t[id + s];
  }
  if (id == 0) y[get_group_id(0)] = t[0];
}

kernel void stencil(global const float *x, global float *y) {
  int column = get_global_id(0), row = get_global_id(1), side = get_global_size(0);
  float sum = 0;
  for (int j = -2; j <= 2; j++)
    for (int i = -2; i <= 2; i++)
      sum += x[clamp(row + j, 0, side - 1) * side + clamp(column + i, 0, side - 1)];
  y[row * side + column] = sum;
}

kernel void product(global const float *x, global float *y) {
  int column = get_global_id(0), row = get_global_id(1), side = get_global_size(0);
  float sum = 0;
  for (int i = 0; i < side; i++) sum += x[row * side + i] * x[i * side + column];
  y[row * side + column] = sum;
}"""


def time_jobs(log2_elements, names):
    """Prints the median seconds of each job, after checking its result."""
    n, side = 2**log2_elements, 2 ** (log2_elements // 2)
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    x, y = (pyopencl.array.to_device(queue, np.ones(n, "f4")) for _ in range(2))
    kernels = {k.function_name: k for k in cl.Program(queue.context, SOURCE).build().all_kernels()}
    scan = pyopencl.scan.InclusiveScanKernel(queue.context, np.float32, "a + b", neutral="0")

    def launch(name, size, group):
        kernels[name](queue, size, group, x.data, y.data)
        return y

    # Each with the position and the value of one result.
    jobs = {
        "scale": (lambda: launch("scale", (n,), (256,)), -1, 2),
        "tree sum": (lambda: launch("tree_sum", (n,), (256,)), 0, 256),
        "5 x 5 stencil": (lambda: launch("stencil", (side, side), (16, 16)), -1, 25),
        "matrix product": (lambda: launch("product", (side, side), (16, 16)), -1, side),
        "PyOpenCL's sum(x)": (lambda: pyopencl.array.sum(x), 0, n),
        "PyOpenCL's scan": (lambda: scan(x, y), -1, n),
        "PyOpenCL's sum(x + x)": (lambda: pyopencl.array.sum(x + x), 0, 2 * n),
    }
    seconds = {}
    for name, (job, position, expected) in jobs.items():
        if names and not any(part in name for part in names):
            continue
        assert job().get().ravel()[position] == expected, name
        times = []
        for _ in range(7):
            started = time.perf_counter()
            job()
            queue.finish()
            times.append(time.perf_counter() - started)
        seconds[name] = statistics.median(times)
    print(json.dumps(seconds))


def main(cltally, *arguments):
    if cltally == "--time":
        return time_jobs(int(arguments[0]), arguments[1:])
    command = [sys.executable, __file__, "--time", *arguments]
    plain, checked = (
        json.loads(subprocess.run(tool + command, stdout=subprocess.PIPE, check=True).stdout)
        for tool in ([], [cltally, "check", "--native", "--"])
    )
    print("| Job | Plain, ms | Checked, ms | Ratio |\n|---|---|---|---|")
    for name, seconds in plain.items():
        ours = checked[name]
        print(f"| {name} | {seconds * 1e3:.3f} | {ours * 1e3:.3f} | {ours / seconds:.1f} |")
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
