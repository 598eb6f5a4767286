#pragma once

#include <memory>
#include <string>
#include <vector>

#include "check/instrument/plan.hpp"
#include "check/intercept/failures.hpp"

// The engine that runs each kernel on the program's own device, as a twin that checks itself. The program
// keeps its own programs and kernels, so it sees its own sources and arguments.
namespace cltally::check {

/// The entry points of the real drivers.
cl_icd_dispatch& below();

// programs.cpp

void follow_programs(cl_icd_dispatch& table);
void forget_source(const void* object);

/// Null if the kernel's source is not known or could not be read. A null device stands for the program's
/// first.
const KernelPlan* plan_of(cl_kernel kernel, cl_device_id device);
/// Clang's view of a program that the device could not build.
std::vector<Excerpt> errors_of(cl_program program);

struct Twin {
  std::shared_ptr<const KernelPlan> plan;
  cl_kernel kernel = nullptr;
  std::string problem;  ///< Why there is no kernel.
};
const Twin& twin_of(cl_kernel kernel, cl_device_id device);

// launches.cpp

void follow_launches(cl_icd_dispatch& table);
/// Reads the logs of the launches that have finished.
void collect_logs();
void forget_context(const void* object);
std::vector<unsigned char> read_buffer(cl_mem memory, std::size_t offset, std::size_t size);

/// What a buffer has on the device beside its data.
struct DeviceBuffer : Buffer::Extension {
  cl_mem marks = nullptr;  ///< Newer than the host's shadow, while it exists.
  bool was_read = false;
  std::vector<std::string> stored_garbage;  ///< Findings that stand only if the host reads it.

  DeviceBuffer() = default;
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() override;
};
DeviceBuffer& device_part(Buffer& buffer);
void fetch_device_marks(Buffer& buffer);

// log_reader.cpp

/// Turns what a twin logged into findings, and notes what it did to its buffers.
void read_log(const KernelPlan& plan, QueuedLaunch& launch, const std::vector<std::uint64_t>& global_offset,
              bool has_extents, const std::vector<std::uint32_t>& log);
void confirm_garbage(Mark mark);

void add_gap(const std::string& kernel, const std::string& what);

}  // namespace cltally::check
