// The OpenCL backend, and the ways between its objects and OpenCL's own.
#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/handle.hpp"

namespace cltally::detail::opencl {

/// Throws UsageError if CLTALLY_MASK is malformed.
DeviceFacts facts_of(cl_device_id id);

/// These retain what they are given. A null `context` stands for a new one.
std::unique_ptr<Backend> backend_of(cl_context context, cl_device_id device);
std::unique_ptr<Stream> stream_of(cl_command_queue queue);
Allocation allocation_of(cl_mem buffer);
SignalPtr signal_of(cl_event event);

/// A backend, stream or signal of another driver's gives null.
cl_context native(const Backend& backend) noexcept;
cl_command_queue native(const Stream& stream) noexcept;
inline cl_mem native(const Allocation& buffer) noexcept { return static_cast<cl_mem>(buffer.handle.get()); }
cl_event native(const Signal& signal) noexcept;
cl_kernel native(const Kernel& kernel) noexcept;

// The parts of the backend.
std::unique_ptr<Stream> open_stream(cl_context context, cl_device_id device);
std::shared_ptr<Module> compile(cl_context context, cl_device_id device, const std::string& source,
                                const std::string& options);
std::shared_ptr<Module> load(cl_context context, cl_device_id device, const std::string& binary,
                             const std::string& options);

}  // namespace cltally::detail::opencl
