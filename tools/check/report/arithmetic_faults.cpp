// The words for arithmetic whose result OpenCL leaves to the device.
#include <fmt/core.h>

#include "check/report/faults.hpp"

namespace cltally::check {

Finding describe(const UndefinedArithmetic& fault) {
  using Operation = UndefinedArithmetic::Operation;
  Finding finding;
  finding.kind = Kind::undefined_arithmetic;
  std::string deed = fmt::format("{} computes {}", fault.deed.who, fault.expression);
  switch (fault.operation) {
    case Operation::division:
      finding.summary = deed + " in integers";
      finding.why = "OpenCL leaves the result undefined. GPUs give some value and go on.";
      finding.fix = "Test the divisor first, and decide what the result should be without one.";
      break;
    case Operation::conversion:
      deed = fmt::format("{} converts {}", fault.deed.who, fault.expression);
      finding.summary = fmt::format("{} to {}, which cannot hold it", deed, fault.type);
      finding.why = "Devices differ: GPUs give the nearest value that fits, and CPUs the most negative one.";
      finding.fix = fmt::format("Find where that value comes from, or use convert_{}_sat.", fault.type);
      break;
    case Operation::mul24:
      finding.summary = deed + ", with a factor that does not fit 24 bits";
      finding.why = "Some devices multiply all 32 bits, and others only the low 24.";
      finding.fix = "Use the * operator.";
      break;
    case Operation::overflow:
      finding.summary = fmt::format("{}, which overflows {}", deed, fault.type);
      finding.why =
          "Signed overflow is undefined. It often wraps round, but the compiler assumes that it never "
          "happens.";
      finding.is_warning = fault.effect.empty();
      finding.fix = finding.is_warning
                        ? "Use an unsigned type if it is meant to wrap, and a wider one if not."
                        : "Cast an operand to long or size_t before the operation, or to an "
                          "unsigned type if it is meant to wrap.";
      break;
  }
  if (!fault.effect.empty()) finding.summary += ", and the value " + fault.effect;
  finding.cause =
      fmt::format("operation {} on line {}", static_cast<int>(fault.operation), fault.deed.place.line);
  finding.excerpts = fault.deed.quoted(deed);
  if (fault.use.line != 0 && fault.use.line != finding.line()) {
    finding.excerpts.emplace_back(fault.use).label = fmt::format("the value {} here", fault.effect);
  }
  return finding;
}

}  // namespace cltally::check
