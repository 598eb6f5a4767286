#include "check/simulate/builtins.hpp"

#include <llvm/IR/Instructions.h>
#include <oclgrind/WorkItem.h>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace cltally::check {
namespace {
using oclgrind::BuiltinFunction;
using oclgrind::TypedValue;
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

/// One lane of a call. Oclgrind reads past a scalar that is given for a vector, as in min(v, 1).
struct Lane {
  const oclgrind::WorkItem& item;
  const llvm::CallInst& call;
  TypedValue& result;
  unsigned number;
  bool is_signed;

  Wide integer(unsigned argument) const {
    const TypedValue value = item.getOperand(call.getArgOperand(argument));
    return is_signed ? Wide{value.getSInt(number % value.num)} : Wide{value.getUInt(number % value.num)};
  }
  double real(unsigned argument) const {
    return item.getOperand(call.getArgOperand(argument)).getFloat(number);
  }
  bool is_integer() const { return call.getType()->isIntOrIntVectorTy(); }

  void saturate(Wide value) const {
    const Wide limit = Wide{1} << (result.size * 8 - (is_signed ? 1 : 0));
    result.setUInt(static_cast<std::uint64_t>(std::clamp(value, is_signed ? -limit : 0, limit - 1)), number);
  }
};

void minimum(const Lane& lane) {
  if (lane.is_integer()) lane.saturate(std::min(lane.integer(0), lane.integer(1)));
}

void maximum(const Lane& lane) {
  if (lane.is_integer()) lane.saturate(std::max(lane.integer(0), lane.integer(1)));
}

void clamped(const Lane& lane) {
  if (lane.is_integer()) lane.saturate(std::min(std::max(lane.integer(0), lane.integer(1)), lane.integer(2)));
}

void saturated_difference(const Lane& lane) { lane.saturate(lane.integer(0) - lane.integer(1)); }

void saturated_multiply_add(const Lane& lane) {
  if (lane.is_signed) return lane.saturate(lane.integer(0) * lane.integer(1) + lane.integer(2));
  const UnsignedWide sum = static_cast<UnsignedWide>(lane.integer(0)) * lane.integer(1) + lane.integer(2);
  lane.saturate(static_cast<Wide>(std::min(sum, UnsignedWide{1} << 64)));
}

void scaled(const Lane& lane) {
  lane.result.setFloat(std::ldexp(lane.real(0), static_cast<int>(lane.integer(1))), lane.number);
}

void fraction(const Lane& lane) {
  if (std::isinf(lane.real(0))) lane.result.setFloat(std::copysign(0.0, lane.real(0)), lane.number);
}

/// Oclgrind's function runs first, and `correction` then has its say on each lane.
template <void (*correction)(const Lane&)>
void correct(const char* function) {
  static const BuiltinFunction original = oclgrind::workItemBuiltins.at(function);
  oclgrind::workItemBuiltins.at(function).func = [](oclgrind::WorkItem* item, const llvm::CallInst* call,
                                                    const std::string& name, const std::string& overload,
                                                    TypedValue& result, void* detail) {
    original.func(item, call, name, overload, result, detail);
    // The mangled name gives the first argument's type by a letter, after Dv4_ for a vector.
    const char type = overload.at(overload.starts_with("Dv") ? overload.find('_') + 1 : 0);
    const bool is_signed = std::string_view("htjm").find(type) == std::string_view::npos;
    for (unsigned lane = 0; lane < result.num; ++lane) correction({*item, *call, result, lane, is_signed});
  };
}

}  // namespace

void correct_builtins() {
  correct<minimum>("min");
  correct<maximum>("max");
  correct<clamped>("clamp");
  correct<saturated_difference>("sub_sat");
  correct<saturated_multiply_add>("mad_sat");
  correct<scaled>("ldexp");
  correct<fraction>("fract");
}

}  // namespace cltally::check
