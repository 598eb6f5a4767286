// How fast host data streams through the device, beside the rate of plain transfers. Every result is
// verified.
//   cltally_streaming [MiB of each array, 2048 by default] [CLTALLY_TUNING...]
// Given some tunings, it times only the sum, with each of them.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <future>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "cltally/from_host.hpp"

namespace {

using cltally::AnyArray;
using cltally::Queue;
using cltally::Scalar;

/// Every value is a whole number of these, so an int64 holds the true sums. Like normally distributed floats,
/// the values have digits on both sides of 2^0 and of 2^-32.
constexpr float unit = 0x1p-40F;

std::int64_t units_of(float value) { return static_cast<std::int64_t>(value / unit); }
float rounded(std::int64_t units) { return static_cast<float>(units) * unit; }

/// SplitMix64, by Steele, Lea and Flood.
std::uint64_t random_bits(std::uint64_t position) {
  std::uint64_t bits = (position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111eb;
  return bits ^ bits >> 31U;
}

std::vector<float> random_values(std::uint64_t n) {
  std::vector<float> values(n);
  for (std::uint64_t i = 0; i < n; ++i) {
    const std::uint64_t bits = random_bits(i);
    const std::int64_t significand = static_cast<std::int64_t>(bits >> 40U) - (1 << 23);
    values[i] = rounded(significand * (std::int64_t{1} << bits % 20));
  }
  return values;
}

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

void check(cl_int status) { require(status == CL_SUCCESS, "OpenCL error " + std::to_string(status)); }

/// In GB/s: the median of five runs, after one that compiles kernels and pins memory.
double rate_of(std::uint64_t bytes, const std::function<void()>& run) {
  run();
  std::vector<double> seconds(5);
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    run();
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  return static_cast<double>(bytes) / seconds[2] / 1e9;
}

/// The rates of clEnqueueWriteBuffer and clEnqueueReadBuffer.
struct Transfers {
  double from_array = 0;
  double from_pinned = 0;
  double to_pinned = 0;
  /// Of memcpy on all cores, from the array to pinned memory.
  double into_pinned = 0;
};

Transfers measure_transfers(const Queue& queue, const std::vector<float>& values) {
  const std::uint64_t piece = std::min<std::uint64_t>(values.size(), 1U << 26U);
  const std::uint64_t pieces = values.size() / piece;
  const std::uint64_t bytes = piece * sizeof(float);
  const AnyArray device(queue, Scalar::f32, piece);
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(queue.context(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
  check(status);
  void* pinned = clEnqueueMapBuffer(queue.native(), buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                    nullptr, nullptr, &status);
  check(status);

  const auto rate = [&](const auto& enqueue, const auto& place_of, std::uint64_t count) {
    return rate_of(count * bytes, [&] {
      for (std::uint64_t k = 0; k < count; ++k)
        check(enqueue(queue.native(), device.native(), CL_FALSE, 0, bytes, place_of(k), 0, nullptr, nullptr));
      queue.finish();
    });
  };
  const auto in_array = [&](std::uint64_t k) { return &values[k * piece]; };
  const auto in_pinned = [&](std::uint64_t /*k*/) { return pinned; };
  Transfers rates;
  rates.from_array = rate(clEnqueueWriteBuffer, in_array, 1);
  rates.to_pinned = rate(clEnqueueReadBuffer, in_pinned, pieces);
  rates.from_pinned = rate(clEnqueueWriteBuffer, in_pinned, pieces);
  const std::uint64_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::uint64_t share = piece / cores;
  rates.into_pinned = rate_of(pieces * cores * share * sizeof(float), [&] {
    std::vector<std::jthread> threads(cores);
    for (std::uint64_t core = 0; core < cores; ++core) {
      threads[core] = std::jthread([&, first = core * share] {
        for (std::uint64_t k = 0; k < pieces; ++k)
          std::memcpy(static_cast<float*>(pinned) + first, in_array(k) + first, share * sizeof(float));
      });
    }
  });
  check(clEnqueueUnmapMemObject(queue.native(), buffer, pinned, 0, nullptr, nullptr));
  queue.finish();
  check(clReleaseMemObject(buffer));
  return rates;
}

class Benchmark {
 public:
  explicit Benchmark(std::uint64_t n)
      : values_(random_values(n)), plain_(measure_transfers(queue_, values_)) {}

  void run(const std::vector<std::string>& tunings) {
    std::printf("%s, %llu MiB in each array\n", queue_.device().name.c_str(),
                static_cast<unsigned long long>(bytes() >> 20U));
    std::printf("plain transfers, GB/s: %.1f from the array, %.1f from pinned memory, %.1f back to it\n",
                plain_.from_array, plain_.from_pinned, plain_.to_pinned);
    std::printf("memcpy on all cores, GB/s: %.1f from the array to pinned memory\n\n", plain_.into_pinned);
    std::printf("%-32s %8s %11s %11s\n", "streamed, float32", "GB/s in", "of 'array'", "of 'pinned'");
    std::int64_t units = 0;
    for (const float value : values_) units += units_of(value);
    sum("sum", queue_, rounded(units));
    for (const std::string& tuning : tunings) {
      setenv("CLTALLY_TUNING", tuning.c_str(), 1);
      sum(tuning, Queue(), rounded(units));
    }
    if (!tunings.empty()) return;
    argmax();
    bincount(4096);
    bincount(1U << 20U);
    scan();
  }

 private:
  [[nodiscard]] std::uint64_t bytes() const { return values_.size() * sizeof(float); }

  void report(const std::string& name, double rate, bool is_right) const {
    require(is_right, name + " gave a wrong result");
    std::printf("%-32s %8.1f %10.0f%% %10.0f%%\n", name.c_str(), rate, 100 * rate / plain_.from_array,
                100 * rate / plain_.from_pinned);
    std::fflush(stdout);
  }

  void sum(const std::string& name, const Queue& queue, float expected) {
    float total = 0;
    const double rate = rate_of(bytes(), [&] { total = cltally::sum(queue, values_).as<float>(); });
    report(name, rate, total == expected);
  }

  void argmax() {
    std::optional<cltally::Extremum<cltally::Value>> found;
    const double rate = rate_of(bytes(), [&] { found = cltally::argmax(queue_, values_); });
    const auto expected = static_cast<std::uint64_t>(std::ranges::max_element(values_) - values_.begin());
    report("argmax", rate, found && found->position == expected);
  }

  void bincount(std::uint32_t bins) {
    std::vector<std::uint32_t> index(values_.size());
    std::vector<std::int64_t> expected_counts(bins);
    std::vector<std::int64_t> expected_units(bins);
    for (std::uint64_t i = 0; i < index.size(); ++i)
      index[i] = static_cast<std::uint32_t>(random_bits(~i)) & (bins - 1);
    std::future<void> counted = std::async(std::launch::async, [&] {
      for (const std::uint32_t bin : index) ++expected_counts[bin];
    });
    for (std::uint64_t i = 0; i < index.size(); ++i) expected_units[index[i]] += units_of(values_[i]);
    counted.get();
    const std::string name = "bincount, " + std::to_string(bins) + " bins";

    std::vector<std::int64_t> counts(bins);
    double rate =
        rate_of(bytes(), [&] { cltally::bincount(queue_, index, {.bins = bins}).read(counts.data()); });
    report(name, rate, counts == expected_counts);

    std::vector<float> totals(bins);
    rate = rate_of(2 * bytes(),
                   [&] { cltally::bincount(queue_, index, values_, {.bins = bins}).read(totals.data()); });
    report(name + ", weights", rate, std::ranges::equal(totals, expected_units, {}, {}, rounded));
  }

  void scan() {
    std::vector<float> prefixes(values_.size());
    const double rate = rate_of(bytes(), [&] { cltally::scan_into(queue_, values_, prefixes); });
    std::int64_t running = 0;
    bool is_right = true;
    for (std::uint64_t i = 0; i < values_.size(); ++i) {
      running += units_of(values_[i]);
      is_right = is_right && prefixes[i] == rounded(running);
    }
    report("scan, as much again going out", rate, is_right);
  }

  Queue queue_;
  std::vector<float> values_;
  Transfers plain_;
};

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::uint64_t mebibytes = argc > 1 ? std::stoull(argv[1]) : 2048;
    require(mebibytes > 0 && mebibytes <= 1U << 20U, "the size must be from 1 to 2^20 MiB");
    Benchmark(mebibytes << 18U).run({argv + std::min(argc, 2), argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cltally_streaming: %s\n", error.what());
    return 1;
  }
}
