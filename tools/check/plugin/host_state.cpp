#include "check/plugin/host_state.hpp"

#include <utility>

#include "check/plugin/journal.hpp"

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

void HostState::settle() {
  if (settle_host_read) std::exchange(settle_host_read, nullptr)();
}

}  // namespace cltally::check
