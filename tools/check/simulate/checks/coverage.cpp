#include "check/simulate/checks/coverage.hpp"

#include <fmt/core.h>

#include "check/simulate/checks/origins.hpp"

namespace cltally::check {

void Coverage::note(const Access& access) {
  Usage& use = uses_[access.variable.number];
  use.touched.at(static_cast<std::size_t>(access.mode)).add(access.position(), access.size);
  if (access.mode != Mode::read) {
    if (use.first_write == nullptr) use.first_write = &access.site;
    use.appended_to = use.appended_to || access.site.indexed_by_counter;
    use.only_by_group = use.only_by_group && access.site.indexed_by_group_only;
    use.scattered = use.scattered || access.site.indexed_by_data;
    return;
  }

  Buffer& buffer = *access.variable.view.buffer;
  SimulatedBuffer& simulated = simulated_part(buffer);
  if (use.first_read == nullptr) {
    use.first_read = &access.site;
    simulated.bytes_read.resize(buffer.size);
    if (use.first_write == nullptr) origins().buffer_is_read(buffer);
  }
  use.read_by_later_groups = launch_.group > 0;
  if (simulated.bytes_read_count == buffer.size) return;
  const std::size_t read_before = simulated.bytes_read_count;
  for (std::size_t byte = access.position(); byte < access.position() + access.size; ++byte) {
    if (!simulated.bytes_read[byte]) ++simulated.bytes_read_count;
    simulated.bytes_read[byte] = true;
  }
  if (simulated.bytes_read_count == read_before) return;
  (launch_.group == 0 ? use.first_group_read_more : use.later_groups_read_more) = true;
  use.only_by_local_id = use.only_by_local_id && access.site.indexed_by_local_id;
  use.indices.include(access.variable.index_at(access.offset));
}

void Coverage::give_role(Variable& variable, const Usage& use) const {
  Buffer& buffer = *variable.view.buffer;
  if (use.first_write != nullptr) {
    buffer.last_writing_launch = launch_.queued->shape.number;
  } else if (buffer.last_writing_launch != 0) {
    return;
  }
  Buffer::Role& role = buffer.role;
  role.appended_to = use.appended_to || launch_.facts.appended_to.contains(variable.value);
  role.scattered = use.scattered;
  role.per_group = use.first_write != nullptr && use.only_by_group;
  role.launch = launch_.queued->shape;
  role.offset = variable.view.offset;
  const unsigned line = use.first_write == nullptr ? 0 : line_of(*use.first_write->instruction);
  if (role.kernel == launch_.kernel && role.variable == variable.name() &&
      (line == 0 || line == role.writer.line)) {
    return;
  }
  role.kernel = launch_.kernel;
  role.variable = variable.name();
  role.element = element_of(*llvm::cast<llvm::Argument>(variable.value));
  role.element.size = variable.element_size;
  role.writer =
      use.first_write == nullptr
          ? quote_signature(launch_.function, fmt::format("this launch never wrote {}", role.variable))
          : quote(*use.first_write->instruction, fmt::format("{} is written here", role.variable));
}

void Coverage::check_unread(Variable& variable, const Usage& use) const {
  Buffer& buffer = *variable.view.buffer;
  if (!use.first_group_read_more && !use.later_groups_read_more) return;
  if (!buffer.unread_finding.empty()) journal().discount(std::exchange(buffer.unread_finding, ""), 1);
  if (use.later_groups_read_more || !use.read_by_later_groups || !use.only_by_local_id ||
      use.first_write != nullptr) {
    return;
  }

  // The buffer must be long enough to have a share for every work-group, or it is just a shared table.
  const std::size_t length = variable.length();
  const std::size_t read =
      (simulated_part(buffer).bytes_read_count + variable.element_size - 1) / variable.element_size;
  const std::size_t items = launch_.group_count * launch_.group_size;
  const std::size_t share = (length + items - 1) / items * launch_.group_size;
  if (length <= items / 2 || read < launch_.group_size || read > share || read >= length) return;
  if (!buffer.shadow.is_defined(variable.view.offset, variable.size))
    return;  // Scratch space with room to spare.

  const std::string detail = fmt::format("unread {}", line_of(*use.first_read->instruction));
  Finding& finding = launch_.report(detail, &variable, 0, [&] {
    return describe(
        UnreadInput{variable.object(), quote(*use.first_read->instruction, ""), read, launch_.group_count});
  });
  finding.indices.include(use.indices);
  include_work_item(finding, launch_.global_id(launch_.items[launch_.group_size - 1].serial));
  buffer.unread_finding = launch_.key_for(variable.name(), detail);
}

void Coverage::finish() {
  for (Variable& variable : launch_.variables) {
    if (!variable.view.buffer || !llvm::isa<llvm::Argument>(variable.value)) continue;
    give_role(variable, uses_[variable.number]);
    check_unread(variable, uses_[variable.number]);
    for (const Mode mode : {Mode::write, Mode::atomic, Mode::read}) {
      Spans& bytes = uses_[variable.number].touched.at(static_cast<std::size_t>(mode));
      if (!bytes.empty()) launch_.queued->touches.push_back({variable.view.buffer, mode, std::move(bytes)});
    }
  }
}

}  // namespace cltally::check
