// CUB with a user's operator that does not commute.
#pragma once

#include <thrust/iterator/tabulate_output_iterator.h>

#include <cub/device/device_scan.cuh>

#include "cub_trial.cuh"
#include "matrix.hpp"

namespace bench {

struct ScanMatrices {
  explicit ScanMatrices(const Task& task) : in(task.values, task.size / matrix_words), prefixes(in.size()) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveScan(storage, bytes, in.data(), prefixes.data(), Multiply{}, in.size());
  }
  void poison() { prefixes.poison(); }
  std::uint64_t fetch(void* out) { return matrix_words * prefixes.read(out, prefixes.size()); }

  DeviceArray<Matrix> in, prefixes;
};

struct KeepOne {
  __host__ __device__ void operator()(std::ptrdiff_t position, const Matrix& prefix) const {
    if (position == wanted) *kept = prefix;
  }

  std::ptrdiff_t wanted;
  Matrix* kept;
};

/// DeviceReduce::Reduce reorders its operands, so this is a scan that writes only its last prefix.
struct ReduceMatrices {
  explicit ReduceMatrices(const Task& task) : in(task.values, task.size / matrix_words), product(1) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    const auto last = thrust::make_tabulate_output_iterator(KeepOne{in.size() - 1, product.data()});
    return cub::DeviceScan::InclusiveScan(storage, bytes, in.data(), last, Multiply{}, in.size());
  }
  void poison() { product.poison(); }
  std::uint64_t fetch(void* out) { return matrix_words * product.read(out, 1); }

  DeviceArray<Matrix> in, product;
};

}  // namespace bench
