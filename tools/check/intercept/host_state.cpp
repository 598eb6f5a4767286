#include "check/intercept/host_state.hpp"

#include <cctype>

#include "check/intercept/engine.hpp"
#include "check/intercept/journal.hpp"

namespace cltally::check {

HostState& host_state() {
  static auto& state = *new HostState;
  return state;
}

bool HostState::excuses(const Buffer& buffer) const {
  const auto stands = [](const std::string& key) { return journal().stands(key); };
  return journal().has_obstacle() || stands(buffer.excused_by) ||
         std::any_of(lost_kernels.begin(), lost_kernels.end(), stands);
}

bool HostState::explains_null_buffer() const {
  journal().set_withdrawn(failed_allocation, false);
  return !failed_allocation.empty();
}

void QueuedLaunch::assume_everything_written() const {
  for (const Argument& argument : arguments) {
    const View& view = argument.view;
    if (!view.buffer || (view.flags & CL_MEM_READ_ONLY) != 0) continue;
    engine().fetch_marks(*view.buffer);
    view.buffer->shadow.fill(view.offset, view.size, defined);
  }
}

bool Element::is_filler(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const std::array words = {"pad", "unused", "reserved", "dummy"};
  return std::any_of(words.begin(), words.end(),
                     [&](const char* word) { return name.find(word) != std::string::npos; });
}

}  // namespace cltally::check
