#include "check/simulate/checks/bounds.hpp"

#include <fmt/core.h>
#include <oclgrind/WorkItem.h>

namespace cltally::check {
namespace {

std::string at_line(std::string_view what, const Site& site) {
  return fmt::format("{} {}", what, line_of(*site.instruction));
}

void report_outside(const Launch& launch, const Access& access) {
  const Variable& variable = access.variable;
  if (variable.space == Space::global && !variable.view.buffer && host_state().explains_null_buffer()) return;
  // A wide access may start inside: name its first element that is not.
  const std::int64_t offset =
      access.offset < 0 ? access.offset : std::max(access.offset, static_cast<std::int64_t>(variable.size));
  const auto make = [&] {
    const bool from_data = access.site.is_indexed_by(launch.facts.from_input, access.mode != Mode::read);
    return describe(Overrun{variable.object(), launch.deed(access), offset,
                            access.offset + static_cast<std::int64_t>(access.size),
                            access.site.indexed_by_counter ? Overrun::Index::from_counter
                            : from_data                    ? Overrun::Index::from_data
                                                           : Overrun::Index::computed});
  };
  launch.report(at_line(offset < 0 ? "before" : "past", access.site), &variable, access.item.serial, make)
      .indices.include(variable.index_at(offset));
}

void report_forbidden(const Launch& launch, const Access& access, ForbiddenAccess::Because because) {
  launch
      .report(at_line(fmt::format("forbidden {}", static_cast<int>(because)), access.site), &access.variable,
              access.item.serial,
              [&] {
                return describe(
                    ForbiddenAccess{access.variable.object(), launch.deed(access), access.offset, because});
              })
      .indices.include(access.variable.index_at(access.offset));
}

}  // namespace

bool check_bounds(const Launch& launch, const Access& access) {
  if (access.offset < 0 || access.offset + access.size > access.variable.size) {
    report_outside(launch, access);
    return false;
  }
  for (const Site::Subscript& subscript : access.site.subscripts) {
    const std::int64_t index = access.item.simulated->getOperand(subscript.index).getSInt();
    if (static_cast<std::uint64_t>(index) < subscript.length) continue;
    launch
        .report(at_line("subscript", access.site), &access.variable, access.item.serial,
                [&] {
                  return describe(
                      RowOverrun{access.variable.object(), launch.deed(access), index, subscript.length});
                })
        .indices.include(index);
    return false;
  }
  return true;
}

void report_wild_pointer(const Launch& launch, const Site& site, const Item& item, Mode mode) {
  launch.report(at_line("wild", site), nullptr, item.serial,
                [&] { return describe(WildPointer{launch.deed(item, *site.instruction, mode)}); });
}

void report_misalignment(const Launch& launch, const Access& access) {
  launch.report(at_line("misaligned", access.site), &access.variable, access.item.serial, [&] {
    return describe(Misalignment{access.variable.object(), launch.deed(access), access.offset, access.size});
  });
}

void check_permission(const Launch& launch, const Access& access) {
  using Because = ForbiddenAccess::Because;
  const View& view = access.variable.view;
  if (access.mode != Mode::read && (view.flags & CL_MEM_READ_ONLY) != 0)
    report_forbidden(launch, access, Because::read_only);
  if (access.mode != Mode::write && (view.flags & CL_MEM_WRITE_ONLY) != 0)
    report_forbidden(launch, access, Because::write_only);
  const bool is_mapped = llvm::any_of(view.buffer->mappings, [&](const Buffer::Mapping& mapping) {
    return (mapping.writable || access.mode != Mode::read) &&
           mapping.bytes.overlap({access.position(), access.size});
  });
  if (is_mapped) report_forbidden(launch, access, Because::mapped);
}

}  // namespace cltally::check
