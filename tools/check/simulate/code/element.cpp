#include "check/simulate/code/element.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <oclgrind/common.h>

namespace cltally::check {
namespace {
using namespace llvm;

/// Looks through typedefs and qualifiers.
const DIType* bare(const DIType* type) {
  while (const auto* derived = dyn_cast_or_null<DIDerivedType>(type)) {
    if (derived->getTag() == dwarf::DW_TAG_pointer_type) break;
    type = derived->getBaseType();
  }
  return type;
}

void collect_fields(const DIType* type, const std::string& path, std::size_t offset,
                    std::vector<Element::Field>& fields) {
  const auto* record = dyn_cast_or_null<DICompositeType>(type);
  if (record == nullptr || record->getTag() != dwarf::DW_TAG_structure_type) return;
  for (const DINode* node : record->getElements()) {
    const auto* member = dyn_cast<DIDerivedType>(node);
    if (member == nullptr || Element::is_filler(member->getName().str())) continue;
    const std::string name = path + "." + member->getName().str();
    const std::size_t start = offset + member->getOffsetInBits() / 8;
    const DIType* member_type = bare(member->getBaseType());
    if (isa_and_nonnull<DIBasicType>(member_type))
      fields.push_back({name, start, member->getSizeInBits() / 8});
    collect_fields(member_type, name, start, fields);
  }
}

Element::Number number_kind(const DIType* type) {
  const auto* basic = dyn_cast_or_null<DIBasicType>(type);
  if (basic == nullptr) return Element::Number::other;
  if (basic->getEncoding() == dwarf::DW_ATE_float) return Element::Number::floating;
  return basic->getSignedness() == DIBasicType::Signedness::Signed ? Element::Number::signed_integer
                                                                   : Element::Number::unsigned_integer;
}

}  // namespace

std::size_t element_size_of(const Value& variable) {
  const Type* type = variable.getType()->getPointerElementType();
  while (type->isArrayTy()) type = type->getArrayElementType();
  return type->isSized() ? std::max(oclgrind::getTypeSize(type), 1U) : 1;
}

std::vector<std::int64_t> row_lengths_of(const Value& variable) {
  std::vector<std::int64_t> lengths;
  const Type* type = variable.getType()->getPointerElementType();
  if (type->isArrayTy() && !isa<Argument>(variable)) type = type->getArrayElementType();
  for (; type->isArrayTy(); type = type->getArrayElementType())
    lengths.push_back(std::max<std::int64_t>(static_cast<std::int64_t>(type->getArrayNumElements()), 1));
  return lengths;
}

Element element_of(const Argument& pointer) {
  Element element;
  element.size = element_size_of(pointer);
  const DISubprogram* function = pointer.getParent()->getSubprogram();
  if (function == nullptr) return element;
  const DITypeRefArray signature = function->getType()->getTypeArray();  // The result comes first.
  if (pointer.getArgNo() + 1 >= signature.size()) return element;
  if (const auto* type = dyn_cast_or_null<DIDerivedType>(bare(signature[pointer.getArgNo() + 1]))) {
    const DIType* number = bare(type->getBaseType());
    const auto* vector = dyn_cast_or_null<DICompositeType>(number);
    if (vector != nullptr && vector->isVector()) number = bare(vector->getBaseType());
    element.number = number_kind(number);
    if (element.number != Element::Number::other) element.number_size = number->getSizeInBits() / 8;
    collect_fields(bare(type->getBaseType()), "", 0, element.fields);
  }
  return element;
}

}  // namespace cltally::check
