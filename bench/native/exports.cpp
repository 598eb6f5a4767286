// The C interface of every contestant's library, and the one timing loop that they all share.
#include <chrono>

#include "contestant.hpp"

using bench::Contestant;
using bench::error_of;
using bench::Trial;

BENCH_EXPORT const char* bench_open(const char* device, const char* path, Contestant** contestant) {
  return error_of([&] { *contestant = bench::open_contestant(device, path).release(); });
}

BENCH_EXPORT const char* bench_describe(const Contestant* contestant, const char** text) {
  static std::string description;
  return error_of([&] {
    description = contestant->describe();
    *text = description.c_str();
  });
}

BENCH_EXPORT const char* bench_probe(Contestant* contestant) {
  return error_of([&] { contestant->probe(); });
}

BENCH_EXPORT const char* bench_prepare(Contestant* contestant, const bench::Task* task, Trial** trial) {
  return error_of([&] { *trial = contestant->prepare(*task).release(); });
}

/// Each sample is the wall time of `calls` calls and one wait, per call.
BENCH_EXPORT const char* bench_time(Trial* trial, std::uint64_t calls, std::uint64_t samples,
                                    double* seconds) {
  using Clock = std::chrono::steady_clock;
  return error_of([&] {
    for (std::uint64_t sample = 0; sample < samples; ++sample) {
      const auto start = Clock::now();
      for (std::uint64_t call = 0; call < calls; ++call) trial->call();
      trial->wait();
      seconds[sample] =
          std::chrono::duration<double>(Clock::now() - start).count() / static_cast<double>(calls);
    }
  });
}

BENCH_EXPORT const char* bench_poison(Trial* trial) {
  return error_of([&] {
    trial->poison();
    trial->wait();
  });
}

BENCH_EXPORT const char* bench_fetch(Trial* trial, void* out, std::uint64_t* length) {
  return error_of([&] { *length = trial->fetch(out); });
}

BENCH_EXPORT const char* bench_scratch(const Trial* trial, std::int64_t* bytes) {
  return error_of([&] { *bytes = trial->scratch_bytes(); });
}

BENCH_EXPORT const char* bench_release(Trial* trial) {
  return error_of([&] { delete trial; });
}
