#include "check/simulate/code/intrinsics.hpp"

#include <llvm/CodeGen/IntrinsicLowering.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace cltally::check {
namespace {
using namespace llvm;

void lower_checked_addition(WithOverflowInst& call) {
  IRBuilder<> builder(&call);
  Value* left = call.getLHS();
  Value* right = call.getRHS();
  Value* result = builder.CreateBinOp(call.getBinaryOp(), left, right);
  const bool adds = call.getBinaryOp() == Instruction::Add;
  Value* overflowed = nullptr;
  if (call.isSigned()) {
    // Without overflow, the sign of the right operand says on which side of the left one the result lies.
    Value* zero = Constant::getNullValue(left->getType());
    Value* should_fall = adds ? builder.CreateICmpSLT(right, zero) : builder.CreateICmpSGT(right, zero);
    overflowed = builder.CreateXor(should_fall, builder.CreateICmpSLT(result, left));
  } else {
    overflowed = adds ? builder.CreateICmpULT(result, left) : builder.CreateICmpULT(left, right);
  }
  for (User* user : make_early_inc_range(call.users())) {
    if (auto* part = dyn_cast<ExtractValueInst>(user)) {
      part->replaceAllUsesWith(part->getIndices().front() == 0 ? result : overflowed);
      part->eraseFromParent();
    }
  }
  if (call.use_empty()) call.eraseFromParent();
}

}  // namespace

void lower_intrinsics(Function& function) {
  std::vector<IntrinsicInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) calls.push_back(call);
  }
  for (IntrinsicInst* call : calls) {
    switch (call->getIntrinsicID()) {
      case Intrinsic::assume:
      case Intrinsic::experimental_noalias_scope_decl:
        call->eraseFromParent();
        break;
      case Intrinsic::ctlz:
      case Intrinsic::ctpop:
      case Intrinsic::cttz:
      case Intrinsic::expect:
        IntrinsicLowering(function.getParent()->getDataLayout()).LowerIntrinsicCall(call);
        break;
      case Intrinsic::sadd_with_overflow:
      case Intrinsic::ssub_with_overflow:
      case Intrinsic::uadd_with_overflow:
      case Intrinsic::usub_with_overflow:
        lower_checked_addition(*cast<WithOverflowInst>(call));
        break;
      default:
        break;
    }
  }
}

}  // namespace cltally::check
