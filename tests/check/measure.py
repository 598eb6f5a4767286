"""Prints the time and memory figures of docs/check.md:  measure.py CLTALLY [ROUNDS]"""

import os
import statistics
import subprocess
import sys

from launches import blank, given, kernel, scalar, zeros

OCLGRIND = ["oclgrind", "--data-races", "--uniform-writes", "--uninitialized", "--num-threads", "1"]
FILL = "kernel void k(global int *data) { data[G] = 1; }"
RACE = "kernel void k(global int *bins) { bins[G * 7 % 64] += 1; }"
OVERRUN = "kernel void k(global int *out) { for (int i = 0; i < 8; i++) out[G + 64] = i; }"
LOOP = "kernel void k(int n, global int *out) { for (int i = 0; i < n; i++) out[8 + i] = i; }"
TREE_SUM = """kernel void k(global int *out) {
  local int t[256];
  t[L] = G;
  for (int s = 128; s > 0; s /= 2) { SYNC; if (L < s) t[L] += t[L + s]; }
  if (L == 0) out[get_group_id(0)] = t[0];
}"""
PRODUCT = """kernel void k(global const float *a, global float *c) {
  int x = G, y = get_global_id(1); float sum = 0;
  for (int i = 0; i < 96; i++) sum += a[y * 96 + i] * a[i * 96 + x];
  c[y * 96 + x] = sum;
}"""
ARITHMETIC = """uint mix_bits(uint x) { x ^= x >> 15; x *= 2246822519u; return x ^ x >> 13; }
kernel void k(global uint *out) {
  uint x = G;
  for (int i = 0; i < 256; i++) x = mix_bits(x + i);
  out[G] = x;
}"""
WORKLOADS = {
    "tree sum, 131,072 work-items": kernel(TREE_SUM, 2**17, 256, blank(512)),
    "96 x 96 matrix product": kernel(PRODUCT, [96, 96], [8, 8], given([1] * 96**2, "float32"), blank(96**2)),
    "2 million rounds of a hash": kernel(ARITHMETIC, 8192, 64, blank(8192)),
    "5,000 launches of 16 work-items": kernel(FILL, 16, 16, blank(16), launches=5000),
    "race in 4,096 work-items": kernel(RACE, 4096, 64, zeros(64)),
    "16,384 writes out of bounds": kernel(OVERRUN, 2048, 64, zeros(64)),
    "one launch of 16 work-items": kernel(FILL, 16, 16, blank(16)),
}


def run(command):
    """The processor time in seconds, children included, and the peak resident MiB of the largest process."""
    child = subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYOPENCL_NO_CACHE": "1"},
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        sys.exit(f"{command[0]} ended with status {child.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(cltally, rounds="5"):
    check = [cltally, "check", "--"]
    print("| Program | check, s | Oclgrind, s | Ratio |\n|---|---|---|---|")
    for name, command in WORKLOADS.items():
        times = [[run(tool + command)[0] for tool in (check, OCLGRIND)] for _ in range(int(rounds))]
        ours, theirs = map(statistics.median, zip(*times, strict=True))
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |", flush=True)

    print("\n| Repeats | Race, by work-items | Race, by launches | Overrun, by rounds of a loop |")
    print("|---|---|---|---|")
    for repeats in (2**12, 2**16, 2**20, 2**22):
        wide = run(check + kernel(RACE, repeats, 256, zeros(64)))[1]
        often = run(check + kernel(RACE, 1024, 256, zeros(64), launches=repeats // 1024))[1]
        long = run(check + kernel(LOOP, 1, 1, scalar(repeats), zeros(8)))[1]
        print(f"| {repeats:,} | {wide:.0f} | {often:.0f} | {long:.0f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
