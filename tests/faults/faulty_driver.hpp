// This program defines the OpenCL functions itself and passes them on to the real driver. So it can make any
// of them fail, count references, and hold the library to rules that a lenient driver does not enforce.
// New buffers start full of rubbish.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cltally::test::driver {

/// Refuses one call, after letting `skipped` pass. Only functions whose name has `word` in it count.
void refuse_call(std::uint64_t skipped, const std::string& word = "");
/// Accepts one command but never runs it, as if an event that it waits for had failed. So it goes with the
/// commands that wait for it, which on an in-order queue are all until disarm().
void cancel_command(std::uint64_t skipped);
/// Ends either. Returns the name of the function that failed, if it was reached.
std::optional<std::string> disarm();

/// Refuses buffers beyond this many bytes in all.
void limit_memory(std::optional<std::uint64_t> bytes);
/// Says that no kernel takes larger groups, and refuses them.
void limit_groups(std::optional<std::size_t> size);
/// Has the next clBuildProgram start with this.
void before_next_build(std::function<void()> action);
/// Changes the first character of this answer of clGetDeviceInfo or clGetPlatformInfo; 0 for none.
void disguise(unsigned query);

/// The references that are held, by kind of object.
[[nodiscard]] std::map<std::string, std::int64_t> references();
[[nodiscard]] std::uint64_t buffer_bytes();
[[nodiscard]] std::uint64_t commands();
/// Whether the host has waited for the latest command.
[[nodiscard]] bool is_idle();
/// What the specification forbids and was done since this was last asked.
[[nodiscard]] std::vector<std::string> take_violations();

}  // namespace cltally::test::driver
