#include "launch/driver_checks.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "launch/codegen/program.hpp"
#include "launch/codegen/source.hpp"

namespace cltally::detail {
namespace {

constexpr const char* probe_options = "-cl-std=CL1.2 -w";

/// That of the kernel `name` in kernels/platform/`name`.cl.
std::string probe_source(const std::string& name) {
  Source source;
  source.add_file("platform/" + name + ".cl");
  return source.text();
}

/// Launches one work-item of it on a word, and waits for that.
std::uint32_t run_probe(Context& context, const std::string& name, std::uint32_t given) {
  const auto kernel = context.program(probe_source(name), probe_options)->kernel(name.c_str());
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
auto answer_for(const Context& context, Ask ask) {
  static std::map<const void*, decltype(ask())> answers;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  // A CUDA device has no id, and is known by its context.
  const void* id = context.facts().device.id;
  const void* device = id != nullptr ? id : context.backend().context();
  if (!answers.contains(device)) answers.emplace(device, ask());
  return answers.at(device);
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
  if (context.facts().trusted_loops || answer_for(context, [&] { return runs_long_loop(context); })) return;
  throw DeviceError(device.name + " (" + device.platform +
                    ") ends long loops early, which would give wrong results. Choose another device, or "
                    "install PoCL to run on the CPU.");
}

bool holds_large_local(Context& context) {
  return answer_for(context, [&] {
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
  const std::uint64_t limit = answer_for(context, [&] {
    const char* name = "many_registers";
    return context.backend().compile(probe_source(name), probe_options)->kernel(name)->max_group();
  });
  return std::clamp<std::uint64_t>(limit, 1, facts.max_group);
}

void require_within_mask(const DeviceFacts& facts, const Module& module, const char* name, unsigned group) {
  if (facts.mask.empty()) return;
  // The driver's own limit is left to it: rusticl reports twice what a kernel takes.
  const bool lowers_local_bytes = facts.mask.find("local_bytes") != std::string::npos;
  const std::uint64_t local_bytes = module.local_bytes();
  if (group <= facts.max_group && (!lowers_local_bytes || local_bytes <= facts.local_bytes)) return;
  throw DeviceError(std::string("CLTALLY_MASK: the program of ") + name + " needs groups of " +
                    std::to_string(group) + " with " + std::to_string(local_bytes) +
                    " bytes of local memory");
}

}  // namespace cltally::detail
