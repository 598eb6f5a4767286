#include "interpreter.hpp"

#ifndef _WIN32
#include <pthread.h>
#endif

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "bindings.hpp"
#include "cltally/error.hpp"
#include "cltally/interrupt.hpp"

namespace cltally::python {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Taking the GIL to look for signals may itself take some milliseconds.
constexpr Clock::duration signal_period = 100ms;
/// How long the process's exit waits for a thread that is in the driver, compiling for instance.
constexpr Clock::duration patience_at_exit = 30s;

/// Never destroyed, because threads use it while the process ends.
struct Process {
  std::atomic<bool> has_used_opencl = false;
  std::atomic<bool> is_forked = false;
  std::atomic<bool> is_exiting = false;
  std::atomic<unsigned long> main_thread = 0;
  std::atomic<int> threads_in_core = 0;
  std::vector<cl_command_queue> to_finish;

  std::mutex mutex;
  /// References that are no longer needed, and that only a thread with the GIL can drop.
  std::vector<PyObject*> released;
  std::atomic<bool> has_released = false;
};

Process& process() {
  static auto* const state = new Process;
  return *state;
}

thread_local bool is_in_core = false;

/// Returns what it was before.
bool set_in_core(bool inside) {
  process().threads_in_core += int{inside} - int{is_in_core};
  return std::exchange(is_in_core, inside);
}

bool is_main_thread() { return PyThread_get_thread_ident() == process().main_thread; }

[[noreturn]] void sleep_until_exit() {
  set_in_core(false);
  while (true) std::this_thread::sleep_for(1h);
}

/// Runs a function of Python's C interface. Before 3.14, a thread that wants the GIL of an interpreter that
/// is ending has its stack unwound, which C++ code cannot survive. It sleeps instead, as it does from 3.14.
template <class Function>
auto or_sleep(const Function& function) noexcept {
  try {
    return function();
  } catch (...) {
    sleep_until_exit();
  }
}

void check_signals() {
  if (process().is_exiting) sleep_until_exit();
  if (!is_main_thread()) return;
  static Clock::time_point last;
  if (Clock::now() - last < signal_period) return;
  last = Clock::now();
  const nb::gil_scoped_acquire acquire;
  if (acquire && PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// A driver that is still at work may crash when its globals are destroyed.
void let_work_end() {
  process().is_exiting = true;
  if (process().is_forked) return;
  const Clock::time_point deadline = Clock::now() + patience_at_exit;
  while (process().threads_in_core > 0 && Clock::now() < deadline) std::this_thread::sleep_for(1ms);
  for (cl_command_queue queue : process().to_finish) clFinish(queue);
}

int drop_released(void* /*unused*/) {
  std::unique_lock lock(process().mutex);
  const std::vector<PyObject*> objects = std::exchange(process().released, {});
  process().has_released = false;
  lock.unlock();
  for (PyObject* object : objects) Py_DECREF(object);
  return 0;
}

void drop_later(PyObject* object) {
  const std::scoped_lock lock(process().mutex);
  process().released.push_back(object);
  // A thread that is in the core drops them on its way out.
  if (!process().has_released.exchange(true) && !is_in_core && Py_IsInitialized() != 0)
    Py_AddPendingCall(drop_released, nullptr);
}

void CL_CALLBACK release(cl_event /*event*/, cl_int /*status*/, void* object) {
  drop_later(static_cast<PyObject*>(object));
}

/// Keeps an object alive until all that the queue now holds has ended; for good, if the driver cannot tell.
void hold(const Queue& queue, nb::handle object) {
  // CUDA's kernels use no host memory, and none of PyOpenCL's.
  if (process().is_forked || queue.native() == nullptr) return;
  // Python runs pending calls only in the main thread, which may be asleep.
  drop_released(nullptr);
  object.inc_ref();
  const GilRelease without_gil;
  cl_event marker = nullptr;
  if (clEnqueueMarkerWithWaitList(queue.native(), 0, nullptr, &marker) != CL_SUCCESS) return;
  clSetEventCallback(marker, CL_COMPLETE, release, object.ptr());
  clFlush(queue.native());
  clReleaseEvent(marker);
}

}  // namespace

GilRelease::GilRelease() {
  if (process().is_forked) {
    throw DeviceError(
        "OpenCL does not work in a process that was forked after its parent had used it; start processes "
        "with "
        "multiprocessing.get_context(\"spawn\")");
  }
  process().has_used_opencl = true;
  set_in_core(true);
  state_ = PyEval_SaveThread();
}

GilRelease::~GilRelease() {
  set_in_core(false);
  or_sleep([this] { PyEval_RestoreThread(state_); });
  if (process().has_released) drop_released(nullptr);
}

void drop(PyObject* object) {
  if (Py_IsInitialized() == 0 || process().is_forked) return;
  if (PyGILState_Check() == 0) return drop_later(object);
  Py_DECREF(object);
}

void with_gil(const std::function<void()>& work) {
  if (Py_IsInitialized() == 0 && !is_main_thread()) sleep_until_exit();
  struct Gil {
    bool was_in_core = set_in_core(false);
    PyGILState_STATE state = or_sleep([] { return PyGILState_Ensure(); });
    ~Gil() {
      PyGILState_Release(state);
      set_in_core(was_in_core);
    }
  } const gil;
  // What the call has finished with so far may be what it is about to ask for.
  if (process().has_released) drop_released(nullptr);
  work();
}

void call_back(nb::handle function, std::optional<std::uint64_t> number,
               std::optional<std::span<std::byte>> memory) {
  with_gil([&] {
    nb::list arguments;
    if (number) arguments.append(*number);
    if (memory) {
      arguments.append(nb::steal(PyMemoryView_FromMemory(
          reinterpret_cast<char*>(memory->data()), static_cast<Py_ssize_t>(memory->size()), PyBUF_WRITE)));
    }
    const nb::tuple packed(arguments);
    const nb::object result =
        nb::steal(or_sleep([&] { return PyObject_CallObject(function.ptr(), packed.ptr()); }));
    if (!result) throw nb::python_error();
  });
}

void bind_interpreter(nb::module_& module) {
  process().main_thread =
      nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  set_interrupt_check(check_signals);
#ifndef _WIN32
  pthread_atfork(nullptr, nullptr, [] {
    process().is_forked = process().has_used_opencl.load();
    process().main_thread = PyThread_get_thread_ident();
  });
#endif
  Py_AtExit(let_work_end);

  module.def("hold", hold);
  module.def("never_close", [](nb::handle queue, bool finish_at_exit) {
    queue.inc_ref();
    cl_command_queue native = nb::cast<const Queue&>(queue).native();
    if (finish_at_exit && native != nullptr) process().to_finish.push_back(native);
  });
}

}  // namespace cltally::python
