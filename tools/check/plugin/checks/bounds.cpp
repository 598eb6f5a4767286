#include "check/plugin/checks/bounds.hpp"

#include <fmt/core.h>
#include <oclgrind/WorkItem.h>

#include "check/plugin/host_state.hpp"

namespace cltally::check {
namespace {

std::string at_line(const char* what, const Site& site) {
  return fmt::format("{} {}", what, line_of(*site.instruction));
}

std::string consequence(const Access& access) {
  const Variable& variable = access.variable;
  const bool is_part = variable.view.buffer && variable.view.size < variable.view.buffer->size;
  std::string why =
      is_part ? "The argument is a sub-buffer, and what lies around it belongs to its parent. " : "";
  if (access.mode == Mode::read)
    return why + "A device does not check indices: the read gives other data, or crashes.";
  return why + "A device does not check indices: the write destroys other data, or crashes.";
}

std::string remedy(const Launch& launch, const Access& access, std::int64_t index) {
  const Variable& variable = access.variable;
  if (launch.facts.from_input.contains(access.site.pointer[access.mode == Mode::read ? 0 : 1]) &&
      !access.site.indexed_by_counter) {
    return fmt::format(
        "The index comes from the data. Test that it is at least 0 and below {}; if the data counts from 1, "
        "subtract 1.",
        variable.length());
  }
  if (access.offset < 0) return "Keep the index from going below 0; the first element has no left neighbour.";
  if (access.site.indexed_by_counter) {
    return fmt::format(
        "The index comes from a counter that can pass the capacity. Store only while it is below {}, and let "
        "the host compare the final count with that.",
        variable.length());
  }
  if (variable.space == Space::local && llvm::isa<llvm::Argument>(variable.value)) {
    return fmt::format(
        "Keep the index below {}, or ask for more in clSetKernelArg, whose size is in bytes: this access "
        "needs {}.",
        variable.length(), access.offset + access.size);
  }
  if (variable.space != Space::global) {
    return fmt::format("Keep the index below {}, or declare {} with at least {}.", variable.length(),
                       variable.name(), counted(index + 1, "element"));
  }
  return fmt::format(
      "Keep the index below {}: test it against the length with <, not <=, also in the extra work-items of "
      "a rounded-up global size. If the index is right, the buffer is too small; its size is given in bytes.",
      variable.length());
}

void report_outside(const Launch& launch, const Access& access) {
  const Variable& variable = access.variable;
  const bool is_null = variable.space == Space::global && !variable.view.buffer;
  if (is_null && host_state().explains_null_buffer()) return;
  // A wide access may start inside: name its first element that is not.
  const std::int64_t offset =
      access.offset < 0 ? access.offset : std::max(access.offset, static_cast<std::int64_t>(variable.size));
  const std::int64_t index = variable.index_at(offset);
  const char* side = offset < 0 ? "before the start" : "past the end";

  const auto describe = [&](Finding& finding) {
    const std::string deed = fmt::format("{} {} {}", launch.who(access.item.serial), verb_for(access.mode),
                                         variable.element_at(offset));
    finding.cause = side;
    finding.excerpts = {quote(*access.site.instruction, deed)};
    if (is_null) {
      finding.summary = fmt::format("{}, but {} is a null buffer", deed, variable.name());
      finding.why = "The host passed no buffer for this argument.";
      finding.fix = "Pass a buffer, or test the pointer in the kernel before using it.";
      return;
    }
    finding.summary = fmt::format("{}, {} of its {}", deed, side, counted(variable.length(), "element"));
    finding.why = consequence(access);
    finding.fix = remedy(launch, access, index);
  };
  launch.report(Kind::out_of_bounds, at_line(side, access.site), &variable, access.item.serial, describe)
      .indices.include(index);
}

void report_subscript(const Launch& launch, const Access& access, std::int64_t index, std::uint64_t length) {
  const auto describe = [&](Finding& finding) {
    const std::string who = launch.who(access.item.serial);
    finding.cause = index < 0 ? "before the start" : "past the end";
    finding.summary =
        fmt::format("{} {} index {} of a row or member of {} that has {}", who, verb_for(access.mode), index,
                    access.variable.name(), counted(length, "element"));
    finding.excerpts = {quote(*access.site.instruction, fmt::format("{} uses index {}", who, index))};
    finding.why =
        "The access lands in a neighbouring row or member, and the compiler assumes that it never does.";
    finding.fix = fmt::format("Keep that index from 0 to {}, or make the array larger.", length - 1);
  };
  launch
      .report(Kind::out_of_bounds, at_line("subscript", access.site), &access.variable, access.item.serial,
              describe)
      .indices.include(index);
}

struct Prohibition {
  const char* state;
  const char* why;
  const char* fix;
};

constexpr Prohibition read_only{
    "was created with CL_MEM_READ_ONLY",
    "The flag says what kernels may do, not the host. A device may drop the write or keep it in a cache.",
    "Create the buffer with CL_MEM_READ_WRITE."};
constexpr Prohibition write_only{"was created with CL_MEM_WRITE_ONLY",
                                 "The flag says that kernels never read the buffer, so a device need not "
                                 "load it. += and atomics read too.",
                                 "Create the buffer with CL_MEM_READ_WRITE."};
constexpr Prohibition mapped{
    "is still mapped by the host",
    "While a region is mapped, the host and the device may hold different copies of it.",
    "Call clEnqueueUnmapMemObject before launching the kernel."};

void report_forbidden(const Launch& launch, const Access& access, const Prohibition& prohibition) {
  const auto describe = [&](Finding& finding) {
    const std::string deed = fmt::format("{} {} {}", launch.who(access.item.serial), verb_for(access.mode),
                                         access.variable.element_at(access.offset));
    finding.cause = prohibition.state;
    finding.summary = fmt::format("{}, but this buffer of {} {}", deed,
                                  counted(access.variable.length(), "element"), prohibition.state);
    finding.excerpts = {quote(*access.site.instruction, deed)};
    finding.why = prohibition.why;
    finding.fix = prohibition.fix;
  };
  launch
      .report(Kind::access_flags, at_line(prohibition.state, access.site), &access.variable,
              access.item.serial, describe)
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
    report_subscript(launch, access, index, subscript.length);
    return false;
  }
  return true;
}

void report_wild_pointer(const Launch& launch, const Site& site, const Item& item, Mode mode) {
  launch.report(Kind::out_of_bounds, at_line("wild", site), nullptr, item.serial, [&](Finding& finding) {
    finding.summary = fmt::format("{} {} memory that belongs to no buffer or variable",
                                  launch.who(item.serial), verb_for(mode));
    finding.excerpts = {quote(*site.instruction, "through this pointer")};
    finding.why =
        "The pointer is null or far out of range, or it was copied from the host or another launch.";
    finding.fix = "Pass each buffer as an argument of its own, and store indices rather than pointers.";
  });
}

void report_misalignment(const Launch& launch, const Access& access) {
  const auto describe = [&](Finding& finding) {
    finding.cause = "misaligned";
    finding.summary = fmt::format("{} {} {} at byte {} of {}, which is misaligned for that type",
                                  launch.who(access.item.serial), verb_for(access.mode),
                                  counted(access.size, "byte"), access.offset, access.variable.name());
    finding.excerpts = {quote(*access.site.instruction, "through a misaligned pointer")};
    finding.why = "A value must start at a multiple of its size. GPUs crash or round the address down.";
    finding.fix = "Use vloadN and vstoreN instead of casting the pointer, or align the offset.";
  };
  launch.report(Kind::out_of_bounds, at_line("misaligned", access.site), &access.variable, access.item.serial,
                describe);
}

void check_permission(const Launch& launch, const Access& access) {
  const View& view = access.variable.view;
  if (access.mode != Mode::read && (view.flags & CL_MEM_READ_ONLY) != 0)
    report_forbidden(launch, access, read_only);
  if (access.mode != Mode::write && (view.flags & CL_MEM_WRITE_ONLY) != 0)
    report_forbidden(launch, access, write_only);
  const bool is_mapped = llvm::any_of(view.buffer->mappings, [&](const Buffer::Mapping& mapping) {
    return (mapping.writable || access.mode != Mode::read) &&
           access.position() < mapping.offset + mapping.size &&
           mapping.offset < access.position() + access.size;
  });
  if (is_mapped) report_forbidden(launch, access, mapped);
}

}  // namespace cltally::check
