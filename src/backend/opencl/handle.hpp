// Ownership of OpenCL objects, and their errors. opencl.hpp is not used: its inline functions change with
// macros, so ours would clash with a user's when the library is linked statically.
#pragma once

#include <string>
#include <utility>

#include "cltally/opencl.hpp"

namespace cltally::detail {

/// Throws DeviceError, naming `function`, unless `status` is CL_SUCCESS.
void check(cl_int status, const char* function);

template <class Object, auto Retain, auto Release>
class Handle {
 public:
  Handle() = default;
  /// Takes over the caller's reference.
  explicit Handle(Object object) noexcept : object_(object) {}
  Handle(const Handle& other) : Handle(retain(other.object_)) {}
  Handle(Handle&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Handle() {
    if (object_ != nullptr) Release(object_);
  }

  static Handle retain(Object object) {
    if (object != nullptr) check(Retain(object), "retaining an OpenCL object");
    return Handle(object);
  }

  [[nodiscard]] Object get() const noexcept { return object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }

 private:
  Object object_ = nullptr;
};

using ContextHandle = Handle<cl_context, clRetainContext, clReleaseContext>;
using QueueHandle = Handle<cl_command_queue, clRetainCommandQueue, clReleaseCommandQueue>;
using BufferHandle = Handle<cl_mem, clRetainMemObject, clReleaseMemObject>;
using ProgramHandle = Handle<cl_program, clRetainProgram, clReleaseProgram>;
using KernelHandle = Handle<cl_kernel, clRetainKernel, clReleaseKernel>;
using EventHandle = Handle<cl_event, clRetainEvent, clReleaseEvent>;

/// A fixed-size answer of a clGet...Info function.
template <class T, class Query, class... Keys>
T info(Query query, Keys... keys) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  check(query(keys..., sizeof(T), &value, nullptr), "an OpenCL query");
  return value;
}

template <class Query, class... Keys>
std::string text_info(Query query, Keys... keys) {
  std::size_t size = 0;
  check(query(keys..., 0, nullptr, &size), "an OpenCL query");
  std::string text(size, '\0');
  check(query(keys..., size, text.data(), nullptr), "an OpenCL query");
  text.erase(text.find_last_not_of(std::string(" \0", 2)) + 1);
  return text;
}

}  // namespace cltally::detail
