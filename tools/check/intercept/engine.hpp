#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/intercept/buffer.hpp"
#include "check/intercept/opencl.hpp"

namespace cltally::check {

/// One parameter of a kernel, as it is declared.
struct Parameter {
  std::string name;
  std::string type;
  cl_kernel_arg_address_qualifier space = 0;  ///< Zero if the engine does not know the kernel.
  std::size_t size = 0;                       ///< Of a value; zero leaves that check to the driver.
  Excerpt place;
};

/// What the interception layer asks of whatever runs and checks the kernels.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual Parameter parameter(cl_kernel kernel, cl_uint index) = 0;
  virtual Excerpt signature(cl_kernel kernel) = 0;
  /// Why a build failed; nothing if the engine is at fault and has said so.
  virtual std::optional<std::vector<Excerpt>> build_errors(cl_program program, const std::string& log) = 0;
  virtual std::vector<unsigned char> contents(const Buffer& buffer, std::size_t offset, std::size_t size) = 0;

  /// Brings `buffer.shadow` up to date, before the layer reads or changes it.
  virtual void fetch_marks(Buffer& /*buffer*/) {}
  virtual void host_reads(Buffer& /*buffer*/) {}
  virtual void garbage_reaches_host(Mark /*origin*/) {}
  /// Launches that were held back by a user event may have run.
  virtual void catch_up() {}
  /// The program has released this object for the last time.
  virtual void forget(const void* /*object*/) {}
  /// True if the call that just returned is one that the engine does not have, and it has said so.
  virtual bool lacks(std::string_view /*call*/, std::string_view /*driver_message*/) { return false; }
  /// True if calls can no longer be made, because the program is exiting.
  virtual bool is_gone(std::string_view /*call*/) { return false; }
};

/// Puts the layer in front of an engine. `table` comes with the engine's entry points, and leaves with the
/// layer's.
void intercept(cl_icd_dispatch& table, Engine& engine);

Engine& engine();

}  // namespace cltally::check
