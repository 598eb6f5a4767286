#include "check/report/faults.hpp"

#include <fmt/format.h>

namespace cltally::check {

const char* verb_for(Mode mode) {
  if (mode == Mode::atomic) return "atomically updates";
  return mode == Mode::read ? "reads" : "writes";
}

std::string work_item(const std::vector<std::int64_t>& global_id) {
  return global_id.size() == 1 ? fmt::format("work-item {}", global_id.front())
                               : fmt::format("work-item ({})", fmt::join(global_id, ", "));
}

std::int64_t Object::index_at(std::int64_t offset) const {
  const auto step = static_cast<std::int64_t>(element_size);
  return offset >= 0 ? offset / step : -1 - (-1 - offset) / step;
}

std::string Object::element_at(std::int64_t offset) const {
  std::int64_t index = index_at(offset);
  if (is_scalar && index == 0) return name;
  std::string inner;
  for (auto length = row_lengths.rbegin(); length != row_lengths.rend(); ++length) {
    inner = fmt::format("[{}]{}", index % *length, inner);
    index /= *length;
  }
  return fmt::format("{}[{}]{}", name, index, inner);
}

std::vector<Excerpt> Deed::quoted(const std::string& label) const {
  std::vector<Excerpt> excerpts{place};
  excerpts.front().label = label;
  for (Excerpt call : calls) {
    call.label = "in this call";
    call.is_call = true;
    excerpts.push_back(call);
  }
  return excerpts;
}

}  // namespace cltally::check
