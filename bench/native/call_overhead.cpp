// The C++ side of call_overhead.py: the same small calls, on the same queue.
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

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

auto last_of(const cltally::Array<float>& array) {
  return [array] { return double{array.to_vector().back()}; };
}

struct Calls {
  Calls(cl_command_queue shared, const float* values, const std::int32_t* indices, std::size_t size,
        std::uint64_t bins)
      : queue(shared),
        x(cltally::to_device(queue, std::vector(values, values + size))),
        index(cltally::to_device(queue, std::vector(indices, indices + size))),
        out(queue, size) {
    named["sum"] = [this] {
      return [total = cltally::sum(queue, operand(x), {.after = after()})] { return double{total.get()}; };
    };
    named["argmax"] = [this] {
      return [found = cltally::argmax(queue, operand(x), {.after = after()})] {
        return static_cast<double>(found.get()->position);
      };
    };
    named["scan"] = [this] { return last_of(cltally::scan(queue, operand(x), {.after = after()})); };
    named["scan into"] = [this] {
      const auto written = cltally::scan_into(queue, operand(x), operand(out), {.after = after()});
      // The buffer's owner needs the event for its own commands.
      if (brings_buffers) static_cast<void>(written.event().native());
      return last_of(written);
    };
    named["bincount"] = [this, bins] {
      return last_of(cltally::bincount(queue, operand(index), operand(x), {.bins = bins, .after = after()}));
    };
    named["select"] = [this] {
      return [hits = cltally::select(queue, operand(x), "x < 500", {.after = after()})] {
        return last_of(hits.kept<float>())();
      };
    };
  }

  template <class T>
  [[nodiscard]] cltally::Array<T> operand(const cltally::Array<T>& array) const {
    return brings_buffers ? cltally::Array<T>(queue, array.native(), array.size()) : array;
  }

  [[nodiscard]] cltally::WaitList after() const {
    return awaited == nullptr ? cltally::WaitList() : cltally::WaitList{awaited};
  }

  cltally::Queue queue;
  cltally::Array<float> x;
  cltally::Array<std::int32_t> index;
  cltally::Array<float> out;
  std::map<std::string, Start> named;
  cl_event gate = nullptr;
  bool brings_buffers = false;
  cl_event awaited = nullptr;
};

}  // namespace

extern "C" {

void* open_calls(cl_command_queue queue, const float* values, const std::int32_t* indices, std::size_t size,
                 std::uint64_t bins) {
  return new Calls(queue, values, indices, size, bins);
}

/// From now on calls make a view of each cl_mem, and wait for `event` unless it is null.
void bring_buffers(void* calls, cl_event event) {
  Calls& changed = *static_cast<Calls*>(calls);
  changed.brings_buffers = true;
  changed.awaited = event;
}

/// Until release_queue, calls only enqueue, and the device's threads do not compete with the caller.
void hold_queue(void* calls) {
  Calls& held = *static_cast<Calls*>(calls);
  held.gate = clCreateUserEvent(held.queue.context(), nullptr);
  clEnqueueBarrierWithWaitList(held.queue.native(), 1, &held.gate, nullptr);
}

void release_queue(void* calls) {
  const Calls& held = *static_cast<Calls*>(calls);
  clSetUserEventStatus(held.gate, CL_COMPLETE);
  held.queue.finish();
  clReleaseEvent(held.gate);
}

/// The mean seconds of `count` calls whose results are not read.
double time_enqueues(void* calls, const char* name, int count) {
  const Start& start = static_cast<Calls*>(calls)->named.at(name);
  const Clock::time_point before = Clock::now();
  for (int call = 0; call < count; ++call) start();
  return seconds_since(before) / count;
}

void close_calls(void* calls) { delete static_cast<Calls*>(calls); }

/// The seconds of one call and of reading it back. `result` gets its last element.
double time_call(void* calls, const char* name, double* result) {
  const Start& start = static_cast<Calls*>(calls)->named.at(name);
  const Clock::time_point before = Clock::now();
  *result = start()();
  return seconds_since(before);
}
}
