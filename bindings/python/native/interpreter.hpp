// Native code's dealings with the interpreter: the GIL, Ctrl-C, fork and exit.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

namespace cltally::python {

/// Lets go of the GIL around a call into the core. Throws DeviceError in a forked child.
class GilRelease {
 public:
  GilRelease();
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease();

 private:
  PyThreadState* state_;
};

/// Runs `work` with the GIL, from any thread.
void with_gil(const std::function<void()>& work);

/// Gives up a reference, from any thread. Without the GIL that is put off until a thread has it.
void drop(PyObject* object);

/// Calls Python from any thread that lacks the GIL. The arguments are those given of a number and a
/// memoryview, which must not outlast the call.
void call_back(nanobind::handle function, std::optional<std::uint64_t> number = {},
               std::optional<std::span<std::byte>> memory = {});

void bind_interpreter(nanobind::module_& module);

}  // namespace cltally::python
