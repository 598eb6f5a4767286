// CUB's select, partition, runs and sorts, of 32-bit integers.
#pragma once

#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

#include "cub_trial.cuh"

namespace bench {

struct IsNegative {
  __host__ __device__ bool operator()(std::int32_t x) const { return x < 0; }
};

/// A job that writes some of its input, and how many that is.
struct Compaction {
  Compaction(const void* host, std::size_t size) : in(host, size), kept(size), count(1) {}
  void poison() { poison_all(kept, count); }
  std::uint64_t fetch(void* out) { return kept.read(out, read_count(count, in.size())); }

  DeviceArray<std::int32_t> in, kept, count;
};

struct Select : Compaction {
  explicit Select(const Task& task) : Compaction(task.values, task.size) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceSelect::If(storage, bytes, in.data(), kept.data(), count.data(), in.size(),
                                 IsNegative{});
  }
};

struct Partition : Compaction {
  explicit Partition(const Task& task) : Compaction(task.values, task.size) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DevicePartition::If(storage, bytes, in.data(), kept.data(), count.data(), in.size(),
                                    IsNegative{});
  }
  /// CUB writes the rest backwards.
  std::uint64_t fetch(void* out) {
    auto* elements = static_cast<std::int32_t*>(out);
    const std::uint64_t size = kept.read(elements, in.size());
    std::reverse(elements + read_count(count, in.size()), elements + size);
    return size;
  }
};

struct Unique : Compaction {
  explicit Unique(const Task& task) : Compaction(task.index, task.size) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceSelect::Unique(storage, bytes, in.data(), kept.data(), count.data(), in.size());
  }
};

struct RunLengths : Compaction {
  explicit RunLengths(const Task& task) : Compaction(task.index, task.size), lengths(task.size) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceRunLengthEncode::Encode(storage, bytes, in.data(), kept.data(), lengths.data(),
                                              count.data(), in.size());
  }
  void poison() { poison_all(kept, lengths, count); }
  std::uint64_t fetch(void* out) { return read_both(kept, lengths, read_count(count, in.size()), out); }

  DeviceArray<std::int32_t> lengths;
};

struct Sort {
  explicit Sort(const Task& task) : keys(task.values, task.size), sorted(task.size) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(storage, bytes, keys.data(), sorted.data(), keys.size());
  }
  void poison() { sorted.poison(); }
  std::uint64_t fetch(void* out) { return sorted.read(out, sorted.size()); }

  DeviceArray<std::int32_t> keys, sorted;
};

struct SortPairs : Sort {
  explicit SortPairs(const Task& task) : Sort(task), values(task.index, task.size), moved(task.size) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys.data(), sorted.data(), values.data(),
                                           moved.data(), keys.size());
  }
  void poison() { poison_all(sorted, moved); }
  std::uint64_t fetch(void* out) { return read_both(sorted, moved, sorted.size(), out); }

  DeviceArray<std::int32_t> values, moved;
};

/// Returns null if the job is of another kind.
inline std::unique_ptr<Trial> prepare_rearranging(const Task& task) {
  if (task.is("select")) return std::make_unique<CubTrial<Select>>(task);
  if (task.is("partition")) return std::make_unique<CubTrial<Partition>>(task);
  if (task.is("unique")) return std::make_unique<CubTrial<Unique>>(task);
  if (task.is("run_lengths")) return std::make_unique<CubTrial<RunLengths>>(task);
  if (task.is("sort")) return std::make_unique<CubTrial<Sort>>(task);
  if (task.is("sort_pairs")) return std::make_unique<CubTrial<SortPairs>>(task);
  return nullptr;
}

}  // namespace bench
