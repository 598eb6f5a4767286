// The C++ side of call_overhead.py: the same small calls, timed one by one.
#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cltally/cltally.hpp"

namespace {

using Clock = std::chrono::steady_clock;
/// Enqueues a call, and gives what reads its last result.
using Start = std::function<std::function<double()>()>;

struct Calls {
  Calls(const float* values, const std::int32_t* indices, std::size_t size, std::uint64_t bins)
      : x(cltally::to_device(queue, std::vector(values, values + size))),
        index(cltally::to_device(queue, std::vector(indices, indices + size))),
        out(queue, size) {
    const auto last = [](const cltally::Array<float>& array) {
      return [array] { return double{array.to_vector().back()}; };
    };
    named["sum"] = [this] { return [total = cltally::sum(queue, x)] { return double{total.get()}; }; };
    named["argmax"] = [this] {
      return [found = cltally::argmax(queue, x)] { return static_cast<double>(found.get()->position); };
    };
    named["scan"] = [this, last] { return last(cltally::scan(queue, x)); };
    named["scan into"] = [this, last] { return last(cltally::scan_into(queue, x, out)); };
    named["bincount"] = [this, last, bins] {
      return last(cltally::bincount(queue, index, x, {.bins = bins}));
    };
    named["select"] = [this, last] {
      return [last, hits = cltally::select(queue, x, "x < 500")] { return last(hits.kept<float>())(); };
    };
  }

  cltally::Queue queue;
  cltally::Array<float> x;
  cltally::Array<std::int32_t> index;
  cltally::Array<float> out;
  std::map<std::string, Start> named;
};

}  // namespace

extern "C" {

void* open_calls(const float* values, const std::int32_t* indices, std::size_t size, std::uint64_t bins) {
  return new Calls(values, indices, size, bins);
}

void close_calls(void* calls) { delete static_cast<Calls*>(calls); }

/// Gives the last element of the result. `seconds` gets the time until the call returned, and until it was
/// read.
double time_call(void* calls, const char* name, double* seconds) {
  const Start& start = static_cast<Calls*>(calls)->named.at(name);
  const Clock::time_point before = Clock::now();
  const std::function<double()> read = start();
  seconds[0] = std::chrono::duration<double>(Clock::now() - before).count();
  const double result = read();
  seconds[1] = std::chrono::duration<double>(Clock::now() - before).count();
  return result;
}
}
