#include "launch/driver_checks.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "launch/codegen/program.hpp"
#include "launch/codegen/source.hpp"

namespace cltally::detail {
namespace {

/// The kernel `name` in kernels/platform/`name`.cl.
std::unique_ptr<Kernel> probe(Context& context, const std::string& name) {
  Source source;
  source.add_file("platform/" + name + ".cl");
  return context.program(source.text(), "-cl-std=CL1.2 -w")->kernel(name.c_str());
}

/// Launches one work-item of it on a word, and waits for that.
std::uint32_t run_probe(Context& context, const std::string& name, std::uint32_t given) {
  const auto kernel = probe(context, name);
  const auto word = Memory::allocate(context, sizeof given, &given);
  const auto stream = context.backend().open_stream();
  ArgumentWriter arguments;
  arguments.add(word.get());
  stream->launch(*kernel, arguments.arguments(), 1, 1, {});
  std::uint32_t found = 0;
  stream->read(word->allocation(), 0, sizeof found, &found, {});
  return found;
}

/// Asks the device once in a process. An exception leaves the question open.
template <class Ask>
bool verdict_on(const Context& context, Ask ask) {
  static std::map<const void*, bool> verdicts;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const void* device = context.facts().device.id;
  if (!verdicts.contains(device)) verdicts.emplace(device, ask());
  return verdicts.at(device);
}

bool runs_long_loop(Context& context) {
  constexpr std::uint32_t rounds = 200'000;
  std::uint32_t expected = 0;
  for (std::uint32_t round = 0; round < rounds; ++round) expected = (expected ^ round) * 3 + 1;
  return run_probe(context, "long_loop", rounds) == expected;
}

}  // namespace

void require_long_loops(Context& context) {
  const Device& device = context.facts().device;
  if (context.facts().trusted_loops || verdict_on(context, [&] { return runs_long_loop(context); })) return;
  throw DeviceError(device.name + " (" + device.platform +
                    ") ends long loops early, which would give wrong results. Choose another device, or "
                    "install PoCL to run on the CPU.");
}

bool holds_large_local(Context& context) {
  return verdict_on(context, [&] {
    constexpr std::uint32_t seed = 12'345;
    try {
      return run_probe(context, "large_local", seed) == 2 * seed + 1;
    } catch (const DeviceError&) {
      return false;
    }
  });
}

std::uint64_t dependable_group(Context& context) {
  const DeviceFacts& facts = context.facts();
  // NVIDIA's compiler fits a kernel to the group that it is built for, whatever its driver answers here.
  if (facts.compute_capability != 0) return facts.max_group;
  return std::clamp<std::uint64_t>(probe(context, "many_registers")->max_group(), 1, facts.max_group);
}

void require_within_mask(const DeviceFacts& facts, const Kernel& kernel, const char* name, unsigned group) {
  if (facts.mask.empty()) return;
  // The driver's own limit is left to it: rusticl reports twice what a kernel takes.
  const bool lowers_local_bytes = facts.mask.find("local_bytes") != std::string::npos;
  const std::uint64_t local_bytes = kernel.local_bytes();
  if (group <= facts.max_group && (!lowers_local_bytes || local_bytes <= facts.local_bytes)) return;
  throw DeviceError(std::string("CLTALLY_MASK: the kernel ") + name + " needs groups of " +
                    std::to_string(group) + " with " + std::to_string(local_bytes) +
                    " bytes of local memory");
}

}  // namespace cltally::detail
