// The words for accesses to buffers and variables that must not happen.
#include <fmt/core.h>

#include "check/report/faults.hpp"

namespace cltally::check {
namespace {

Finding about(Kind kind, const Object& object) {
  Finding finding;
  finding.kind = kind;
  finding.variable = object.name;
  finding.buffer = object.buffer;
  finding.in_local_memory = object.space == Space::local;
  return finding;
}

std::string deed_on(const Deed& deed, const Object& object, std::int64_t offset) {
  return fmt::format("{} {} {}", deed.who, verb_for(deed.mode), object.element_at(offset));
}

const char* side_of(std::int64_t offset) { return offset < 0 ? "before the start" : "past the end"; }

std::string sizes_of(const Object& object) {
  std::string text = fmt::format("An element takes {}, and {} has {}.", counted(object.element_size, "byte"),
                                 object.name, counted(object.size, "byte"));
  if (object.size % object.element_size != 0) {
    text += " That is no whole number of elements: the host and the kernel may disagree about the type.";
  }
  return text;
}

std::string remedy(const Overrun& fault) {
  const Object& object = fault.object;
  if (fault.index == Overrun::Index::from_data) {
    return fmt::format(
        "The index comes from the data. Test that it is at least 0 and below {}; if the data counts from 1, "
        "subtract 1.",
        object.length());
  }
  if (fault.offset < 0) return "Keep the index from going below 0; the first element has no left neighbour.";
  if (fault.index == Overrun::Index::from_counter) {
    return fmt::format(
        "The index comes from a counter that can pass the capacity. Store only while it is below {}, and let "
        "the host compare the final count with that.",
        object.length());
  }
  if (object.space == Space::local && object.is_argument) {
    return fmt::format(
        "Keep the index below {}, or ask for more in clSetKernelArg, whose size is in bytes: this access "
        "needs {}.",
        object.length(), fault.end);
  }
  if (object.space != Space::global || !object.is_argument) {
    return fmt::format("Keep the index below {}, or declare {} with at least {}.", object.length(),
                       object.name, counted(object.index_at(fault.offset) + 1, "element"));
  }
  return fmt::format(
      "Keep the index below {}: test it against the length with <, not <=, also in the extra work-items of "
      "a rounded-up global size. If the index is right, the buffer is too small; its size is given in bytes.",
      object.length());
}

}  // namespace

Finding describe(const Overrun& fault) {
  const Object& object = fault.object;
  const std::string deed = deed_on(fault.deed, object, fault.offset);
  Finding finding = about(Kind::out_of_bounds, object);
  finding.cause = side_of(fault.offset);
  finding.excerpts = fault.deed.quoted(deed);
  if (object.is_null) {
    finding.summary = fmt::format("{}, but {} is a null buffer", deed, object.name);
    finding.why = "The host passed no buffer for this argument.";
    finding.fix = "Pass a buffer, or test the pointer in the kernel before using it.";
    return finding;
  }
  finding.summary = fmt::format("{}, {} of its {}", deed, finding.cause, counted(object.length(), "element"));
  finding.sizes = sizes_of(object);
  if (object.is_sub_buffer)
    finding.why = "The argument is a sub-buffer, and what lies around it belongs to its parent. ";
  finding.why += fault.deed.mode == Mode::read
                     ? "A device does not check indices: the read gives other data, or crashes."
                     : "A device does not check indices: the write destroys other data, or crashes.";
  finding.fix = remedy(fault);
  return finding;
}

Finding describe(const RowOverrun& fault) {
  Finding finding = about(Kind::out_of_bounds, fault.object);
  finding.cause = side_of(fault.index);
  finding.summary = fmt::format("{} {} index {} of a row or member of {} that has {}", fault.deed.who,
                                verb_for(fault.deed.mode), fault.index, fault.object.name,
                                counted(fault.length, "element"));
  finding.excerpts = fault.deed.quoted(fmt::format("{} uses index {}", fault.deed.who, fault.index));
  finding.sizes = sizes_of(fault.object);
  finding.why =
      "The access lands in a neighbouring row or member, and the compiler assumes that it never does.";
  finding.fix = fmt::format("Keep that index from 0 to {}, or make the array larger.", fault.length - 1);
  return finding;
}

Finding describe(const WildPointer& fault) {
  Finding finding = about(Kind::out_of_bounds, {});
  finding.summary = fmt::format("{} {} memory that belongs to no buffer or variable", fault.deed.who,
                                verb_for(fault.deed.mode));
  finding.excerpts = fault.deed.quoted("through this pointer");
  finding.why = "The pointer is null or far out of range, or it was copied from the host or another launch.";
  finding.fix = "Pass each buffer as an argument of its own, and store indices rather than pointers.";
  return finding;
}

Finding describe(const Misalignment& fault) {
  Finding finding = about(Kind::out_of_bounds, fault.object);
  finding.cause = "misaligned";
  finding.summary =
      fmt::format("{} {} {} at byte {} of {}, which is misaligned for that type", fault.deed.who,
                  verb_for(fault.deed.mode), counted(fault.size, "byte"), fault.offset, fault.object.name);
  finding.excerpts = fault.deed.quoted("through a misaligned pointer");
  finding.why = "A value must start at a multiple of its size. GPUs crash or round the address down.";
  finding.fix = "Use vloadN and vstoreN instead of casting the pointer, or align the offset.";
  return finding;
}

Finding describe(const ForbiddenAccess& fault) {
  Finding finding = about(Kind::access_flags, fault.object);
  finding.fix = "Create the buffer with CL_MEM_READ_WRITE.";
  switch (fault.because) {
    case ForbiddenAccess::Because::read_only:
      finding.cause = "was created with CL_MEM_READ_ONLY";
      finding.why =
          "The flag says what kernels may do, not the host. A device may drop the write or keep it in a "
          "cache.";
      break;
    case ForbiddenAccess::Because::write_only:
      finding.cause = "was created with CL_MEM_WRITE_ONLY";
      finding.why =
          "The flag says that kernels never read the buffer, so a device need not load it. += and atomics "
          "read too.";
      break;
    case ForbiddenAccess::Because::mapped:
      finding.cause = "is still mapped by the host";
      finding.why = "While a region is mapped, the host and the device may hold different copies of it.";
      finding.fix = "Call clEnqueueUnmapMemObject before launching the kernel.";
      break;
  }
  const std::string deed = deed_on(fault.deed, fault.object, fault.offset);
  finding.summary = fmt::format("{}, but this buffer of {} {}", deed,
                                counted(fault.object.length(), "element"), finding.cause);
  finding.excerpts = fault.deed.quoted(deed);
  return finding;
}

Finding describe(const UnwrittenRead& fault) {
  const Object& object = fault.object;
  Finding finding = about(Kind::uninitialized, object);
  finding.cause = "never written";
  finding.summary =
      fmt::format("{} reads {}{} before anything wrote it", fault.deed.who, object.element_at(fault.offset),
                  object.is_scalar ? "" : fmt::format(" (of {})", object.length()));
  const bool is_register = object.is_scalar && object.size == 0;
  finding.excerpts =
      fault.deed.quoted(is_register ? "declared here without a value" : "read here before anything wrote it");
  if (fault.use.line != 0 && fault.use.line != finding.line()) {
    finding.excerpts.emplace_back(fault.use).label = fmt::format("the value {} here", fault.effect);
  }
  if (object.space == Space::global) {
    finding.why =
        "A new buffer holds whatever was in that memory before. It is often zero on the first run only.";
    finding.fix =
        "Give every element a value before the launch, with clEnqueueFillBuffer, clEnqueueWriteBuffer or "
        "CL_MEM_COPY_HOST_PTR. If you do, check the size in bytes.";
  } else if (object.space == Space::local) {
    finding.why = "Local memory is not cleared: it holds what an earlier work-group left there.";
    finding.fix =
        "Write every element that will be read, also in work-items beyond the end of the data, then call "
        "barrier(CLK_LOCAL_MEM_FENCE).";
  } else {
    finding.why = "A private variable starts with an arbitrary value, not with zero.";
    finding.fix = "Give it a value where it is declared, or on every path that leads to the use.";
  }
  if (fault.effect.empty()) {
    finding.is_warning = true;
    finding.why += " The read is harmless if the value is never used, which only the simulator follows.";
  } else {
    finding.summary += ", and the value " + fault.effect;
  }
  return finding;
}

Finding describe(const UnreadInput& fault) {
  Finding finding = about(Kind::unread_input, fault.object);
  finding.is_warning = true;
  finding.summary = fmt::format(
      "only {} of the {} of {} are ever read: all {} work-groups read the first one's share",
      fault.elements_read, counted(fault.object.length(), "element"), fault.object.name, fault.groups);
  finding.excerpts.emplace_back(fault.place).label = "the index is the same in every work-group";
  finding.why = "get_local_id starts again from 0 in each work-group.";
  finding.fix = "Index the input with get_global_id, or add get_group_id(0) * get_local_size(0).";
  return finding;
}

}  // namespace cltally::check
