// What CUB's jobs share: device arrays, and the trial that runs a job.
#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "contestant.hpp"

namespace bench {

inline void check(cudaError_t status) {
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
  explicit DeviceArray(const std::vector<T>& host) : DeviceArray(host.data(), host.size()) {}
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

/// Reads the number of results that a call wrote, which cannot exceed `room`.
inline std::uint64_t read_count(const DeviceArray<std::int32_t>& count, int room) {
  std::int32_t length = 0;
  count.read(&length, 1);
  if (length < 0 || length > room) throw std::runtime_error("impossible count of results");
  return length;
}

/// Reads `length` 32-bit elements of each array, one array after the other.
template <class First, class Second>
std::uint64_t read_both(const First& first, const Second& second, std::uint64_t length, void* out) {
  return first.read(out, length) + second.read(static_cast<std::int32_t*>(out) + length, length);
}

template <class... Arrays>
void poison_all(Arrays&... arrays) {
  (arrays.poison(), ...);
}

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

}  // namespace bench
