// CUB's sums by offsets and by key. It has no scan by offsets.
#pragma once

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cuda/std/functional>

#include "cub_trial.cuh"

namespace bench {

template <class T>
struct ReduceSegments {
  explicit ReduceSegments(const Task& task)
      : in(task.values, task.size), totals(task.segments()), offsets(task.offsets()) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(storage, bytes, in.data(), totals.data(), totals.size(),
                                           offsets.data(), offsets.data() + 1);
  }
  void poison() { totals.poison(); }
  std::uint64_t fetch(void* out) { return totals.read(out, totals.size()); }

  DeviceArray<T> in, totals;
  DeviceArray<std::int32_t> offsets;
};

template <class T>
struct ReduceByKey {
  explicit ReduceByKey(const Task& task)
      : in(task.values, task.size),
        totals(task.size),
        keys(task.index, task.size),
        kept(task.size),
        count(1) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    // CUB's tuned policies are chosen only for an operator that it recognises as a sum.
    return cub::DeviceReduce::ReduceByKey(storage, bytes, keys.data(), kept.data(), in.data(), totals.data(),
                                          count.data(), cuda::std::plus<>{}, in.size());
  }
  void poison() { poison_all(totals, kept, count); }
  std::uint64_t fetch(void* out) { return read_both(kept, totals, read_count(count, in.size()), out); }

  DeviceArray<T> in, totals;
  DeviceArray<std::int32_t> keys, kept, count;
};

template <class T>
struct ScanByKey {
  explicit ScanByKey(const Task& task)
      : in(task.values, task.size), prefixes(task.size), keys(task.index, task.size) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSumByKey(storage, bytes, keys.data(), in.data(), prefixes.data(),
                                              in.size());
  }
  void poison() { prefixes.poison(); }
  std::uint64_t fetch(void* out) { return prefixes.read(out, prefixes.size()); }

  DeviceArray<T> in, prefixes;
  DeviceArray<std::int32_t> keys;
};

}  // namespace bench
