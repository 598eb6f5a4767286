// A context, one of its devices, and the programs built for the pair. Queues share it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "backend/device_facts.hpp"
#include "backend/opencl/handle.hpp"
#include "cltally/error.hpp"

namespace cltally::detail {

/// The message is the compiler's log.
class BuildFailure : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

class Context {
 public:
  /// A null `context` stands for the library's own one on that device.
  static std::shared_ptr<Context> shared(cl_context context, cl_device_id device);
  Context(ContextHandle handle, cl_device_id device);

  [[nodiscard]] cl_context native() const noexcept { return handle_.get(); }
  [[nodiscard]] const DeviceFacts& facts() const noexcept { return facts_; }
  [[nodiscard]] std::uint64_t programs_compiled() const noexcept { return programs_compiled_; }

  /// From memory, else from disk, else from the compiler.
  ProgramHandle program(const std::string& source, const std::string& options);

 private:
  [[nodiscard]] ProgramHandle from_binary(const std::string& binary, const std::string& options) const;
  [[nodiscard]] ProgramHandle from_source(const std::string& source, const std::string& options) const;
  [[nodiscard]] std::string binary_of(const ProgramHandle& program) const;

  ContextHandle handle_;
  DeviceFacts facts_;
  /// What a binary depends on, besides its source and options.
  std::string identity_;
  std::mutex mutex_;
  std::unordered_map<std::string, ProgramHandle> programs_;
  std::atomic<std::uint64_t> programs_compiled_ = 0;
};

/// How many programs a context or a queue keeps. A program that builds expressions in a loop stays bounded.
constexpr std::size_t max_cached_programs = 1024;

}  // namespace cltally::detail
