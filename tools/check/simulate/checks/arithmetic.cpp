#include "check/simulate/checks/arithmetic.hpp"

#include <fmt/core.h>
#include <oclgrind/WorkItem.h>

#include <cmath>

#include "check/simulate/checks/origins.hpp"

namespace cltally::check {
namespace {
using Fault = UndefinedArithmetic;
using llvm::Instruction;
__extension__ using Wide = __int128;

std::string integer_type(unsigned bytes, bool is_signed) {
  return fmt::format("{}{}", is_signed ? "" : "u",
                     bytes == 1   ? "char"
                     : bytes == 2 ? "short"
                     : bytes == 4 ? "int"
                                  : "long");
}

Wide integer_in(const oclgrind::TypedValue& value, unsigned lane, bool is_signed) {
  return is_signed ? Wide{value.getSInt(lane)} : Wide{value.getUInt(lane)};
}

bool fits(Wide value, unsigned bits, bool is_signed) {
  const Wide limit = Wide{1} << (is_signed ? bits - 1 : bits);
  return value < limit && value >= (is_signed ? -limit : 0);
}

double rounded(double value, char rounding) {
  if (rounding == 'e') return std::nearbyint(value);
  if (rounding == 'z') return std::trunc(value);
  return rounding == 'n' ? std::floor(value) : std::ceil(value);
}

/// Whatever lies beyond, and a NaN, becomes a number that fits no integer type.
Wide whole(double value) {
  return static_cast<Wide>(std::isnan(value) ? 0x1p100 : std::clamp(value, -0x1p100, 0x1p100));
}

char symbol_of(const Instruction& instruction) {
  switch (instruction.getOpcode()) {
    case Instruction::Add:
      return '+';
    case Instruction::Sub:
      return '-';
    case Instruction::Mul:
      return '*';
    case Instruction::SRem:
    case Instruction::URem:
      return '%';
    default:
      return '/';
  }
}

/// The expression with one lane's values, if its result is undefined.
std::string undefined_expression(const Operation& operation, const Instruction& instruction,
                                 const oclgrind::WorkItem& item, unsigned lane, unsigned bits) {
  const oclgrind::TypedValue first = item.getOperand(instruction.getOperand(0));
  if (operation.kind == Fault::Operation::conversion) {
    const double value = first.getFloat(lane);
    const bool is_defined =
        operation.saturates || fits(whole(rounded(value, operation.rounding)), bits, operation.is_signed);
    return is_defined ? "" : fmt::format("{:g}", value);
  }
  const Wide a = integer_in(first, lane, operation.is_signed);
  const Wide b = integer_in(item.getOperand(instruction.getOperand(1)), lane, operation.is_signed);
  if (operation.kind == Fault::Operation::mul24) {
    const bool is_defined = fits(a, 24, operation.is_signed) && fits(b, 24, operation.is_signed);
    return is_defined || a == 0 || b == 0 ? "" : fmt::format("mul24({}, {})", a, b);
  }
  const char symbol = symbol_of(instruction);
  const bool is_defined = operation.kind == Fault::Operation::division
                              ? b != 0 && fits(a / b, bits, operation.is_signed)
                              : fits(symbol == '+'   ? a + b
                                     : symbol == '-' ? a - b
                                                     : a * b,
                                     bits, true);
  return is_defined ? "" : fmt::format("{} {} {}", a, symbol, b);
}

void report_overflow(const Launch& launch, const Item& item, const Instruction& instruction, Fault fault) {
  launch.report(fmt::format("overflow {}", line_of(instruction)), nullptr, item.serial, [&] {
    const ValueSet derived = values_derived_from(instruction);
    std::vector<std::string> spoiled;
    for (const Site& site : llvm::drop_begin(launch.facts.sites)) {
      if (!site.is_indexed_by(derived, false) && !site.is_indexed_by(derived, true)) continue;
      if (spoiled.empty()) {
        fault.effect = "is used as an index";
        fault.use = quote(*site.instruction, "");
      }
      spoiled.push_back(site.root[1] == nullptr ? "" : source_name(*site.root[1]));
    }
    Finding finding = describe(fault);
    if (!spoiled.empty()) finding.variable = spoiled.front();
    finding.spoils = {spoiled.begin(), spoiled.end()};
    return finding;
  });
}

}  // namespace

void check_arithmetic(const Launch& launch, Item& item, const Operation& operation,
                      const Instruction& instruction, const oclgrind::TypedValue& result) {
  if (item.taints.count(&instruction) != 0) return;  // Garbage went in, and that is the fault.
  Taint taint;
  for (unsigned lane = 0; lane < result.num; ++lane) {
    std::string expression =
        undefined_expression(operation, instruction, *item.simulated, lane, result.size * 8);
    if (expression.empty()) continue;
    const auto fault = [&] {
      return Fault{operation.kind,
                   launch.deed(item, instruction, Mode::read),
                   expression,
                   integer_type(result.size, operation.is_signed),
                   "",
                   {}};
    };
    if (operation.kind == Fault::Operation::overflow)
      return report_overflow(launch, item, instruction, fault());
    taint.origin = origins().note_arithmetic(launch, instruction, item, fault());
    taint.bytes |= Taint::whole(taint.origin, result.size).bytes << (lane * result.size);
    taint.computed = true;
  }
  if (taint) item.taints[&instruction] = taint;
}

void correct_rounding(const Operation& operation, const oclgrind::WorkItem& item,
                      const Instruction& instruction, oclgrind::TypedValue result) {
  if (operation.kind != Fault::Operation::conversion || !llvm::isa<llvm::CallInst>(instruction)) return;
  const oclgrind::TypedValue source = item.getOperand(instruction.getOperand(0));
  const Wide limit = Wide{1} << (result.size * 8 - (operation.is_signed ? 1 : 0));
  for (unsigned lane = 0; lane < result.num; ++lane) {
    const double value = source.getFloat(lane);
    const Wide nearest =
        std::clamp(whole(rounded(value, operation.rounding)), operation.is_signed ? -limit : 0, limit - 1);
    result.setUInt(std::isnan(value) ? 0 : static_cast<std::uint64_t>(nearest), lane);
  }
}

}  // namespace cltally::check
