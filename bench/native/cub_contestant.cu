// CUB on the first CUDA device. Its temporary storage is allocated ahead, outside the timing.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>
#include <limits>

#include "cub_matrices.cuh"
#include "cub_rearranging.cuh"
#include "cub_segments.cuh"

namespace bench {
namespace {

template <class T>
struct Sum {
  explicit Sum(const Task& task) : in(task.values, task.size), total(1) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(storage, bytes, in.data(), total.data(), in.size());
  }
  void poison() { total.poison(); }
  std::uint64_t fetch(void* out) { return total.read_widened(out); }

  DeviceArray<T> in, total;
};

template <class T>
struct Argmax {
  explicit Argmax(const Task& task) : in(task.values, task.size), highest(1), position(1) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceReduce::ArgMax(storage, bytes, in.data(), highest.data(), position.data(), in.size());
  }
  void poison() { position.poison(); }
  std::uint64_t fetch(void* out) { return position.read(out, 1); }

  DeviceArray<T> in, highest;
  DeviceArray<std::int64_t> position;
};

template <class T>
struct Scan {
  explicit Scan(const Task& task) : in(task.values, task.size), prefixes(task.size) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, in.data(), prefixes.data(), in.size());
  }
  void poison() { prefixes.poison(); }
  std::uint64_t fetch(void* out) { return prefixes.read(out, prefixes.size()); }

  DeviceArray<T> in, prefixes;
};

struct Count {
  explicit Count(const Task& task) : index(task.index, task.size), counts(task.bins) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(storage, bytes, index.data(), counts.data(), counts.size() + 1,
                                               0, counts.size(), index.size());
  }
  void poison() { counts.poison(); }
  std::uint64_t fetch(void* out) { return counts.read_widened(out); }

  DeviceArray<std::int32_t> index, counts;
};

class Cub final : public Contestant {
 public:
  Cub() { check(cudaGetDeviceProperties(&device_, 0)); }

  std::string describe() const override {
    return "version=" + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
           std::to_string(CUB_SUBMINOR_VERSION) + "\ndevice=" + device_.name;
  }

  void probe() override { check(cudaDeviceSynchronize()); }

  std::unique_ptr<Trial> prepare(const Task& task) override {
    if (task.size > std::numeric_limits<int>::max()) throw task.unsupported();
    const std::string_view type = task.type;
    if (task.is("count")) return std::make_unique<CubTrial<Count>>(task);
    if (auto prepared = type == "i32" ? prepare_rearranging(task) : nullptr) return prepared;
    if (task.is("reduce_matrices")) return std::make_unique<CubTrial<ReduceMatrices>>(task);
    if (task.is("scan_matrices")) return std::make_unique<CubTrial<ScanMatrices>>(task);
    if (task.is("argmax") && type == "f32") return std::make_unique<CubTrial<Argmax<float>>>(task);
    if (type == "i32") return prepare_totals<std::int32_t>(task);
    if (type == "f32") return prepare_totals<float>(task);
    if (type == "f64") return prepare_totals<double>(task);
    throw task.unsupported();
  }

 private:
  template <class T>
  static std::unique_ptr<Trial> prepare_totals(const Task& task) {
    if (task.is("sum")) return std::make_unique<CubTrial<Sum<T>>>(task);
    if (task.is("scan")) return std::make_unique<CubTrial<Scan<T>>>(task);
    if constexpr (sizeof(T) == 4) {
      if (task.is("reduce_segments")) return std::make_unique<CubTrial<ReduceSegments<T>>>(task);
      if (task.is("reduce_by_key")) return std::make_unique<CubTrial<ReduceByKey<T>>>(task);
      if (task.is("scan_by_key")) return std::make_unique<CubTrial<ScanByKey<T>>>(task);
    }
    throw task.unsupported();
  }

  cudaDeviceProp device_{};
};

}  // namespace

std::unique_ptr<Contestant> open_contestant(const std::string& /*device*/, const std::string& /*path*/) {
  return std::make_unique<Cub>();
}

}  // namespace bench
