#include "check/simulate/checks/taint.hpp"

#include <oclgrind/WorkItem.h>

#include "check/simulate/code/ir.hpp"

namespace cltally::check {
namespace {
using namespace llvm;

struct Shape {
  std::size_t lane_bytes;
  std::size_t lanes;

  explicit Shape(const Value* value) { std::tie(lane_bytes, lanes) = oclgrind::getValueSize(value); }
  std::bitset<Taint::max_bytes> lane(std::size_t index) const {
    return Taint::whole(defined, lane_bytes).bytes << (index * lane_bytes);
  }
};

class Propagation {
 public:
  Propagation(const Instruction& instruction, const Taints& taints, const oclgrind::WorkItem& item)
      : instruction_(instruction), taints_(taints), item_(item), shape_(&instruction) {}

  Taint result() {
    switch (instruction_.getOpcode()) {
      case Instruction::BitCast:
      case Instruction::Freeze:
        return taint(0);
      case Instruction::Trunc:
      case Instruction::ZExt:
        if (shape_.lanes > 1) break;
        add(taint(0), taint(0).bytes & shape_.lane(0));
        return result_;
      case Instruction::ExtractElement:
        move_lane(0, number(1), 0);
        spread(1);
        return result_;
      case Instruction::InsertElement:
        add(taint(0), taint(0).bytes & ~shape_.lane(number(2)));
        move_lane(1, 0, number(2));
        spread(2);
        return result_;
      case Instruction::ShuffleVector:
        return shuffle();
      case Instruction::Select:
        return choose(0, 1, 2, false);
      case Instruction::And:
        return bitwise(0x00);
      case Instruction::Or:
        return bitwise(0xff);
      case Instruction::Shl:
      case Instruction::LShr:
        if (shape_.lanes == 1 && !taint(1)) return shift();
        break;
      case Instruction::Mul:
        if (shape_.lanes == 1 && ((!taint(0) && number(0) == 0) || (!taint(1) && number(1) == 0))) return {};
        break;
      case Instruction::Call:
        if (builtin_name(instruction_) == "select") return choose(2, 1, 0, shape_.lanes > 1);
        // These may discard the garbage, and a doubt must not become an accusation.
        if (is_one_of(builtin_name(instruction_), {"shuffle", "shuffle2", "bitselect"})) return {};
        break;
      default:
        break;
    }
    for (unsigned operand = 0; operand < instruction_.getNumOperands(); ++operand) spread(operand);
    return result_;
  }

 private:
  Taint taint(unsigned operand) const { return taints_.lookup(instruction_.getOperand(operand)); }
  oclgrind::TypedValue value(unsigned operand) const {
    return item_.getOperand(instruction_.getOperand(operand));
  }
  std::uint64_t number(unsigned operand) const { return value(operand).getUInt(); }

  void add(const Taint& source, const std::bitset<Taint::max_bytes>& bytes) {
    if (bytes.none()) return;
    result_.bytes |= bytes;
    result_.computed = result_.computed || source.computed;
    if (result_.origin < first_origin) result_.origin = source.origin;
  }

  void move_lane(unsigned operand, std::size_t from, std::size_t to) {
    const Taint source = taint(operand);
    add(source, (source.bytes & shape_.lane(from)) >> (from * shape_.lane_bytes) << (to * shape_.lane_bytes));
  }

  /// Any garbage in an operand's lane spoils that whole lane of the result.
  void spread(unsigned operand) {
    Taint source = taint(operand);
    if (!source) return;
    source.computed = true;
    const Shape from(instruction_.getOperand(operand));
    for (std::size_t lane = 0; lane < shape_.lanes; ++lane) {
      if (from.lanes != shape_.lanes || (source.bytes & from.lane(lane)).any())
        add(source, shape_.lane(lane));
    }
  }

  Taint shuffle() {
    const std::size_t width = Shape(instruction_.getOperand(0)).lanes;
    for (std::size_t lane = 0; lane < shape_.lanes; ++lane) {
      const int source = cast<ShuffleVectorInst>(instruction_).getMaskValue(lane);
      if (source >= 0) move_lane(source / width, source % width, lane);
    }
    return result_;
  }

  Taint choose(unsigned condition, unsigned if_true, unsigned if_false, bool by_sign) {
    const oclgrind::TypedValue test = value(condition);
    for (std::size_t lane = 0; lane < shape_.lanes; ++lane) {
      const std::int64_t bits = test.getSInt(test.num > 1 ? lane : 0);
      move_lane((by_sign ? bits < 0 : bits != 0) ? if_true : if_false, lane, lane);
    }
    spread(condition);
    return result_;
  }

  /// A byte of the other operand that decides the result alone wipes the garbage out.
  Taint bitwise(unsigned char deciding_byte) {
    for (const unsigned operand : {0U, 1U}) {
      Taint source = taint(operand);
      source.computed = true;
      const Taint other = taint(1 - operand);
      const unsigned char* other_bytes = value(1 - operand).data;
      for (std::size_t byte = 0; byte < shape_.lane_bytes * shape_.lanes; ++byte) {
        if (!other.bytes[byte] && other_bytes[byte] == deciding_byte) source.bytes.reset(byte);
      }
      add(source, source.bytes);
    }
    return result_;
  }

  Taint shift() {
    Taint source = taint(0);
    source.computed = true;
    const std::uint64_t bits = number(1) % (shape_.lane_bytes * 8);
    for (const std::uint64_t bytes : {bits / 8, (bits + 7) / 8}) {
      const bool left = instruction_.getOpcode() == Instruction::Shl;
      add(source, (left ? source.bytes << bytes : source.bytes >> bytes) & shape_.lane(0));
    }
    return result_;
  }

  const Instruction& instruction_;
  const Taints& taints_;
  const oclgrind::WorkItem& item_;
  Shape shape_;
  Taint result_;
};

}  // namespace

Taint propagate(const Instruction& instruction, const Taints& taints, const oclgrind::WorkItem& item) {
  if (none_of(instruction.operand_values(),
              [&](const Value* operand) { return taints.count(operand) > 0; })) {
    return {};
  }
  return Propagation(instruction, taints, item).result();
}

}  // namespace cltally::check
