#include "core/fault.hpp"

#include <string>

#include "cltally/error.hpp"

namespace cltally::detail {

void throw_overflow() {
  throw OverflowError(
      "overflow: an integer total does not fit in 64 bits. Name a float type for the result, or an integer "
      "type to let it wrap");
}

void throw_if_any(const Fault& fault) {
  if (fault.kind == FaultKind::none) return;
  if (fault.kind == FaultKind::overflow) throw_overflow();
  if (fault.kind == FaultKind::unknown)
    throw DeviceError("a command failed, so it is not known whether a call met an error on the device");
  if (fault.kind == FaultKind::double_in_float_bins)
    throw UsageError("bins: they are for floats, and a kernel called cltally_add_double on them");
  const std::string value = fault.is_signed != 0 ? std::to_string(fault.value)
                                                 : std::to_string(static_cast<std::uint64_t>(fault.value));
  const std::string span = std::to_string(fault.base) + " to " + std::to_string(fault.base + fault.limit - 1);
  const bool is_id = fault.kind == FaultKind::id;
  const std::string things = is_id ? "values" : "bins";
  std::string subject = is_id ? "id " : "index ";
  std::string range = fault.limit == 0 ? "there are no " + things : "the " + things + " are numbered " + span;
  if (fault.kind == FaultKind::offset) {
    subject = "offset ";
    range = "offsets start at 0, never fall and end at the input's size";
  }
  const std::string place = fault.kind == FaultKind::bin ? ", given by a kernel,"
                                                         : " at position " + std::to_string(fault.position);
  throw IndexError(subject + value + place + " is out of range: " + range, fault.position, fault.value);
}

}  // namespace cltally::detail
