// CUB on the first CUDA device. Its temporary storage is allocated ahead, outside the timing.
#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>
#include <limits>
#include <type_traits>
#include <vector>

#include "contestant.hpp"

namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // Or CUB would report this error again in the next task.
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) { check(cudaMalloc(&data_, size * sizeof(T))); }
  DeviceArray(const void* host, std::size_t size) : DeviceArray(size) {
    check(cudaMemcpy(data_, host, size * sizeof(T), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  T* data() const { return data_; }
  /// 32-bit lengths give CUB its fastest kernels.
  int size() const { return static_cast<int>(size_); }
  void poison() { check(cudaMemset(data_, poison_byte, size_ * sizeof(T))); }

  std::uint64_t read(void* out, std::size_t length) const {
    check(cudaMemcpy(out, data_, length * sizeof(T), cudaMemcpyDeviceToHost));
    return length;
  }

  /// Reads everything, integers as int64.
  std::uint64_t read_widened(void* out) const {
    std::vector<T> host(size_);
    read(host.data(), size_);
    std::copy(host.begin(), host.end(),
              static_cast<std::conditional_t<std::is_integral_v<T>, std::int64_t, T>*>(out));
    return size_;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

/// `Job` has launch(storage, bytes), which with null storage only sets the bytes, and poison() and fetch().
template <class Job>
class CubTrial final : public Trial {
 public:
  explicit CubTrial(const Task& task) : job_(task), bytes_(bytes_needed()), storage_(bytes_) { wait(); }

  void call() override { check(job_.launch(storage_.data(), bytes_)); }
  void wait() override { check(cudaStreamSynchronize(nullptr)); }
  void poison() override { job_.poison(); }
  std::uint64_t fetch(void* out) override { return job_.fetch(out); }
  std::int64_t scratch_bytes() const override { return static_cast<std::int64_t>(bytes_); }

 private:
  std::size_t bytes_needed() {
    std::size_t bytes = 0;
    check(job_.launch(nullptr, bytes));
    return std::max<std::size_t>(bytes, 1);
  }

  Job job_;
  std::size_t bytes_;
  DeviceArray<char> storage_;
};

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

struct IsNegative {
  __host__ __device__ bool operator()(std::int32_t x) const { return x < 0; }
};

struct Select {
  explicit Select(const Task& task) : in(task.values, task.size), kept(task.size), count(1) {}
  cudaError_t launch(void* storage, std::size_t& bytes) {
    return cub::DeviceSelect::If(storage, bytes, in.data(), kept.data(), count.data(), in.size(),
                                 IsNegative{});
  }
  void poison() {
    kept.poison();
    count.poison();
  }
  std::uint64_t fetch(void* out) {
    std::int32_t length = 0;
    count.read(&length, 1);
    if (length < 0 || length > kept.size()) throw std::runtime_error("impossible count of matches");
    return kept.read(out, length);
  }

  DeviceArray<std::int32_t> in, kept, count;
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
    if (task.is("select") && type == "i32") return std::make_unique<CubTrial<Select>>(task);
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
    throw task.unsupported();
  }

  cudaDeviceProp device_{};
};

}  // namespace

std::unique_ptr<Contestant> open_contestant(const std::string& /*device*/, const std::string& /*path*/) {
  return std::make_unique<Cub>();
}

}  // namespace bench
