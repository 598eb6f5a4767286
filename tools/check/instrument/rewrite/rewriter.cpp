// The rewriter's text, and what it adds to functions and to the declarations of variables.
#include "check/instrument/rewrite/rewriter.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/TypeLoc.h>
#include <fmt/core.h>

namespace cltally::check {
namespace {
using namespace clang;
using Role = CheckVariable::Role;

/// Larger private arrays are not followed byte by byte, since that doubles them.
constexpr std::uint64_t largest_marked_array = 4096;
constexpr std::size_t most_inline_sites = 100;

unsigned space_of(QualType type) {
  switch (type.getAddressSpace()) {
    case LangAS::opencl_global:
      return _ck_in_global;
    case LangAS::opencl_local:
      return _ck_in_local;
    case LangAS::opencl_constant:
      return _ck_in_constant;
    default:
      return _ck_in_private;
  }
}

bool is_number(QualType type) { return type->isArithmeticType() || type->isExtVectorType(); }

void collect_fields(const ASTContext& ast, QualType type, const std::string& path, std::size_t offset,
                    std::vector<Element::Field>& fields) {
  if (!type->isStructureType() || type->isIncompleteType()) return;
  for (const FieldDecl* field : type->getAsRecordDecl()->fields()) {
    if (Element::is_filler(field->getNameAsString())) continue;
    const std::string name = path + "." + field->getNameAsString();
    const std::size_t start = offset + ast.getFieldOffset(field) / 8;
    if (field->getType()->isArithmeticType())
      fields.push_back({name, start, ast.getTypeSize(field->getType()) / 8});
    collect_fields(ast, field->getType(), name, start, fields);
  }
}

Element element_of(const ASTContext& ast, QualType type) {
  Element element;
  if (type->isIncompleteType()) return element;
  element.number_size = element.size = std::max<std::size_t>(ast.getTypeSize(type) / 8, 1);
  collect_fields(ast, type, "", 0, element.fields);
  if (type->isRealFloatingType()) element.number = Element::Number::floating;
  return element;
}

}  // namespace

bool is_named_number(QualType type) { return is_number(type) && !spelling_of(type).empty(); }

std::string spelling_of(QualType type) {
  const QualType pointee = type->getPointeeType();
  type = type.getCanonicalType().getUnqualifiedType();
  if (const auto* vector = type->getAs<ExtVectorType>())
    return spelling_of(vector->getElementType()) + std::to_string(vector->getNumElements());
  if (const auto* atomic = type->getAs<AtomicType>()) return "atomic_" + spelling_of(atomic->getValueType());
  if (const auto* choices = type->getAs<EnumType>()) return spelling_of(choices->getDecl()->getIntegerType());
  if (const RecordDecl* record = type->getAsRecordDecl()) {
    if (record->getIdentifier() != nullptr)
      return record->getKindName().str() + " " + record->getNameAsString();
    return record->getTypedefNameForAnonDecl() == nullptr
               ? ""
               : record->getTypedefNameForAnonDecl()->getNameAsString();
  }
  if (type->isPointerType()) {
    // A typedef may say that a value is not aligned, or may alias.
    const auto* alias = pointee->getAs<TypedefType>();
    while (alias != nullptr && !alias->getDecl()->hasAttrs()) alias = alias->desugar()->getAs<TypedefType>();
    const std::string inner = alias != nullptr ? alias->getDecl()->getNameAsString() : spelling_of(pointee);
    const std::array spaces = {" global", " local", " private", " constant"};
    if (inner.empty()) return "";
    return inner + (pointee.isConstQualified() ? " const" : "") +
           (pointee.isVolatileQualified() ? " volatile" : "") +
           (pointee.getAddressSpace() == LangAS::opencl_generic ? "" : spaces.at(space_of(pointee))) + "*";
  }
  if (type->isBooleanType()) return "bool";
  if (type->isHalfType()) return "half";
  if (!type->isArithmeticType() && !type->isVoidType()) return "";
  std::string name = type.getAsString();
  if (name == "signed char") return "char";
  if (name.find("long long") != std::string::npos || name.find("__") != std::string::npos) return "";
  return name.starts_with("unsigned ") ? "u" + name.substr(9) : name;
}

Rewriter::Rewriter(const std::vector<const Unit*>& units, const FunctionDecl& kernel,
                   const DeviceFacts& device)
    : units_(units), kernel_(kernel), device_(device), flow_(units, kernel) {}

unsigned Rewriter::begin_of(const Stmt* statement) const {
  if (const auto* hinted = dyn_cast<AttributedStmt>(statement)) return begin_of(hinted->getSubStmt());
  return unit_->token_at(statement->getBeginLoc());
}

/// One past the last token, which is the semicolon of any statement but an expression.
unsigned Rewriter::end_of(const Stmt* statement) const {
  const unsigned end = unit_->token_at(statement->getEndLoc()) + 1;
  if (isa<Expr, CompoundStmt, NullStmt, DeclStmt>(statement)) return end;
  if (isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt, DoStmt, AsmStmt>(statement)) return end + 1;
  const Stmt* last = nullptr;
  for (const Stmt* child : statement->children()) last = child == nullptr ? last : child;
  return end_of(last) + (isa<Expr>(last) ? 1 : 0);
}

std::string Rewriter::text(unsigned begin, unsigned end) const {
  std::string result;
  for (auto edit = edits_.lower_bound(begin); begin < end; result += result.ends_with(';') ? '\n' : ' ') {
    if (edit != edits_.end() && edit->first == begin) {
      result += edit->second.second;
      begin = edit->second.first;
      edit = edits_.lower_bound(begin);
    } else {
      result += unit_->tokens.at(begin++);
    }
  }
  return result;
}

std::string Rewriter::temporary(const std::string& type, const std::string& value) {
  std::string name = fmt::format("_ck_{}", ++names_made_);
  temporaries_ += fmt::format("{} {}{}{};\n", type, name, value.empty() ? "" : " = ", value);
  return name;
}

std::vector<std::string> Rewriter::arrays_indexed_by(const Expr& value) const {
  std::vector<std::string> names;
  for (const Expr* pointer : flow_.indexed_by(&value)) {
    for (const VarDecl* root : flow_.roots(pointer)) {
      if (root != nullptr && !llvm::is_contained(names, root->getName()))
        names.push_back(root->getNameAsString());
    }
  }
  return names;
}

unsigned Rewriter::add_site(const Stmt& at, Fate fate) {
  CheckSite& site = plan_.sites.emplace_back();
  site.place =
      quote(unit_->ast->getSourceManager(), isa<Expr>(at) ? cast<Expr>(at).getExprLoc() : at.getBeginLoc());
  site.how = fate.how;
  site.effect = fate.effect;
  site.value_is_lost = fate.is_lost;
  if ((fate.how & _ck_value_is_index) != 0) site.spoils = arrays_indexed_by(cast<Expr>(at));
  return plan_.sites.size() - 1;
}

void Rewriter::note_gap(const Stmt& at, const std::string& what) {
  plan_.gaps.insert(
      fmt::format("{} on line {}", what, quote(unit_->ast->getSourceManager(), at.getBeginLoc()).line));
}

std::uint64_t Rewriter::size_of(QualType type) const {
  return type->isIncompleteType() ? 1 : kernel_.getASTContext().getTypeSize(type) / 8;
}

std::uint64_t Rewriter::alignment_of(QualType type) const {
  return type->isIncompleteType() ? 1 : unit_->ast->getTypeAlign(type) / 8;
}

int Rewriter::number_of(const VarDecl& variable) {
  const auto [entry, is_new] = numbers_.try_emplace(&variable, plan_.variables.size());
  if (!is_new) return entry->second;
  const ASTContext& ast = variable.getASTContext();
  const bool is_argument = variable.getDeclContext() == &kernel_ && isa<ParmVarDecl>(variable) &&
                           variable.getType()->isPointerType();
  QualType type = is_argument ? variable.getType()->getPointeeType() : variable.getType();
  CheckVariable& described = plan_.variables.emplace_back();
  Object& object = described.object;
  object.name = variable.getNameAsString();
  object.space = space_of(type) == _ck_in_local     ? Space::local
                 : space_of(type) == _ck_in_private ? Space::private_
                                                    : Space::global;
  object.is_argument = is_argument;
  object.is_scalar = !is_argument && !type->isArrayType();
  object.size = is_argument || type->isIncompleteType() ? 0 : ast.getTypeSize(type) / 8;
  for (bool is_first = !is_argument; const auto* array = ast.getAsConstantArrayType(type); is_first = false) {
    if (!is_first) object.row_lengths.push_back(std::max<std::int64_t>(array->getSize().getSExtValue(), 1));
    type = array->getElementType();
  }
  described.element = element_of(ast, type);
  object.element_size = described.element.size;
  return entry->second;
}

void Rewriter::describe_parameters() {
  const SourceManager& sources = kernel_.getASTContext().getSourceManager();
  plan_.signature = quote(sources, kernel_.getLocation());
  for (const ParmVarDecl* parameter : kernel_.parameters()) {
    const QualType type = parameter->getType();
    const QualType pointee = type->isPointerType() ? type->getPointeeType() : type;
    const std::array<cl_kernel_arg_address_qualifier, 4> spaces = {
        CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_ADDRESS_PRIVATE,
        CL_KERNEL_ARG_ADDRESS_CONSTANT};
    const bool is_memory = type->isImageType() || type->isPipeType();
    const bool is_value = is_number(type) || type->isRecordType();
    plan_.parameters.push_back(
        {parameter->getNameAsString(),
         type->isImageType() ? "image" : spelling_of(pointee) + (type->isPointerType() ? "*" : ""),
         is_memory ? CL_KERNEL_ARG_ADDRESS_GLOBAL : spaces.at(space_of(pointee)),
         is_value ? size_of(type) : 0, quote(sources, parameter->getLocation())});
  }
  // Buffers get the lowest numbers, which have bits in the log's header.
  for (const Role role : {Role::buffer, Role::local_argument, Role::image}) {
    for (const ParmVarDecl* parameter : kernel_.parameters()) {
      const QualType type = parameter->getType();
      const Role its_role = type->isImageType()                                ? Role::image
                            : !type->isPointerType()                           ? Role::declared
                            : space_of(type->getPointeeType()) == _ck_in_local ? Role::local_argument
                                                                               : Role::buffer;
      if (its_role != role) continue;
      CheckVariable& variable = plan_.variables.at(number_of(*parameter));
      variable.role = role;
      variable.parameter = static_cast<int>(parameter->getFunctionScopeIndex());
      variable.may_be_written = flow_.may_be_written(parameter);
      plan_.watches_local = plan_.watches_local || role == Role::local_argument;
    }
  }
}

std::string Rewriter::object_for(const VarDecl& variable) {
  const auto [entry, is_new] = objects_.try_emplace(&variable);
  if (!is_new) return entry->second;
  if (variable.getType()->isIncompleteType()) return entry->second = "_ck_unknown()";
  const int number = number_of(variable);
  const unsigned space = space_of(variable.getType());
  entry->second = fmt::format("_ck_make_object((size_t)&{}, sizeof {}, {})", variable.getNameAsString(),
                              variable.getNameAsString(), number | space << _ck_space_shift);
  if (space == _ck_in_global)
    plan_.gaps.insert("races on the program's variable " + variable.getNameAsString());
  const bool is_seen_by_kernel =
      &variable.getASTContext() == &kernel_.getASTContext() &&
      unit_->token_at(variable.getLocation()) < unit_->token_at(kernel_.getLocation());
  if (variable.isFileVarDecl() && is_seen_by_kernel)
    listing_ += fmt::format("_CK_LIST({}, {});\n", objects_listed_++, entry->second);
  return entry->second;
}

std::string Rewriter::origin_variable(const VarDecl* pointer) {
  if (pointer == nullptr || !pointer->getType()->isPointerType() ||
      space_of(pointer->getType()) != _ck_in_private || flow_.is_address_taken(pointer)) {
    return "";
  }
  const auto [entry, is_new] = origins_.try_emplace(pointer);
  if (is_new) {
    entry->second = isa<ParmVarDecl>(pointer)
                        ? fmt::format("_ck_of_{}", cast<ParmVarDecl>(pointer)->getFunctionScopeIndex())
                        : temporary("_ck_object", "_ck_unknown()");
  }
  return entry->second;
}

std::string Rewriter::garbage_variable(const VarDecl* number) {
  const auto entry = garbage_.find(number);
  return entry == garbage_.end() ? "" : entry->second;
}

std::string Rewriter::unknown_origin(const Expr* pointer) {
  const QualType type = pointer->getType();
  const bool is_null =
      pointer->isNullPointerConstant(*unit_->ast, Expr::NPC_ValueDependentIsNotNull) != Expr::NPCK_NotNull;
  looks_up_ = looks_up_ || !is_null;
  if (!type->isPointerType()) {
    has_nameless_ = has_nameless_ || !is_null;
  } else if (!is_null && space_of(type->getPointeeType()) == _ck_in_private) {
    looks_up_private_ = true;
  }
  return "_ck_unknown()";
}

void Rewriter::list_private(const Expr& address, const Expr* lvalue) {
  const VarDecl* variable = variable_holding(lvalue);
  if (space_of(lvalue->getType()) != _ck_in_private) return;
  const std::string origin = origin_of(lvalue);  // Also notes what has no name.
  if (variable == nullptr) return;
  const unsigned number = privates_listed_.try_emplace(variable, privates_listed_.size()).first->second;
  replace(&address, fmt::format("((_CK_LIST_PRIVATE({}, {}), {}))", number, origin, text(&address)));
}

bool Rewriter::can_follow(const VarDecl& variable) const {
  const QualType type = variable.getType();
  const bool is_blank_struct = type->isStructureType() && !variable.hasInit() && !isa<ParmVarDecl>(variable);
  return (is_blank_struct || is_named_number(type)) && !flow_.is_address_taken(&variable) &&
         (flow_.labels_of(&variable) & may_be_garbage) != 0;
}

/// The _ck_object that a pointer is derived from, or that an lvalue lies in.
std::string Rewriter::origin_of(const Expr* pointer) {
  pointer = pointer->IgnoreParens();
  if (const auto* cast = dyn_cast<CastExpr>(pointer)) {
    const auto* name = dyn_cast<DeclRefExpr>(cast->getSubExpr()->IgnoreParens());
    if (cast->getCastKind() == CK_LValueToRValue) {
      const std::string origin = name == nullptr ? "" : origin_variable(dyn_cast<VarDecl>(name->getDecl()));
      return origin.empty() ? unknown_origin(pointer) : origin;
    }
    if (cast->getCastKind() != CK_IntegralToPointer && cast->getCastKind() != CK_NullToPointer)
      return origin_of(cast->getSubExpr());
  } else if (const auto* name = dyn_cast<DeclRefExpr>(pointer)) {
    if (const auto* variable = dyn_cast<VarDecl>(name->getDecl())) return object_for(*variable);
  } else if (isa<StringLiteral>(pointer)) {
    return fmt::format("_ck_make_object(0, ULONG_MAX, 0xFFFF | {})", _ck_in_constant << _ck_space_shift);
  } else if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(pointer)) {
    return origin_of(subscript->getBase());
  } else if (isa<MemberExpr, ExtVectorElementExpr>(pointer)) {
    return origin_of(llvm::cast<Expr>(*pointer->child_begin()));
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(pointer)) {
    const std::string origin = origin_of(choice->getTrueExpr());
    return origin == origin_of(choice->getFalseExpr()) ? origin : unknown_origin(pointer);
  } else if (isa<UnaryOperator, BinaryOperator>(pointer)) {
    const auto* binary = dyn_cast<BinaryOperator>(pointer);
    const bool is_right = binary != nullptr && binary->getRHS()->getType()->isPointerType();
    const Expr* operand = is_right ? binary->getRHS() : llvm::cast<Expr>(*pointer->child_begin());
    const bool steps = binary != nullptr ? binary->isCompoundAssignmentOp()
                                         : llvm::cast<UnaryOperator>(pointer)->isIncrementDecrementOp();
    if (!steps) return origin_of(operand);
    const auto* stepped = dyn_cast<DeclRefExpr>(operand->IgnoreParens());
    std::string origin = stepped == nullptr ? "" : origin_variable(dyn_cast<VarDecl>(stepped->getDecl()));
    if (!origin.empty()) return origin;
  }
  return unknown_origin(pointer);
}

void Rewriter::initialise(const VarDecl& variable, const DeclStmt& declarations) {
  const Expr* value = variable.getInit();
  const bool is_list = value != nullptr && isa<InitListExpr>(value->IgnoreImpCasts());
  const bool is_followed = !is_list && can_follow(variable);
  if (is_followed && value == nullptr) {
    const unsigned site = add_site(declarations);
    plan_.sites[site].place = quote(unit_->ast->getSourceManager(), variable.getLocation());
    plan_.sites[site].variable = number_of(variable);
    garbage_[&variable] = temporary("uint", std::to_string(site));
  }
  if (value == nullptr) return;
  expression(value, is_followed ? followed : lost);
  if (is_followed) {
    const std::string kept = temporary(spelling_of(variable.getType()));
    const std::string garbage = garbage_[&variable] = temporary("uint", "0");
    replace(value, fmt::format("((_ck->garbage = 0, {} = {}, {} = _ck->garbage, {}))", kept, text(value),
                               garbage, kept));
  } else if (const std::string origin = origin_variable(&variable); !origin.empty() && !is_list) {
    replace(value, fmt::format("(({} = {}, ({}){}))", origin, origin_of(value), pointer_type(value),
                               "(" + text(value) + ")"));
  }
}

void Rewriter::declare(const DeclStmt& declarations) {
  std::string after;
  for (const Decl* declaration : declarations.decls()) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    if (variable == nullptr) continue;
    const QualType type = variable->getType();
    const std::string name = variable->getNameAsString();
    if (space_of(type) == _ck_in_local) {
      if (function_ != &kernel_)
        note_gap(declarations, "a local variable in a kernel that another one calls");
      const int number = number_of(*variable);
      const unsigned shift = plan_.variables[number].cell_shift();
      objects_[variable] =
          fmt::format("_ck_local_object(_ck, (size_t)&{}, sizeof {}, {}, {})", name, name, plan_.local_cells,
                      number | shift << 16 | _ck_in_local << _ck_space_shift);
      plan_.local_cells += (size_of(type) >> shift) + 1;
      plan_.watches_local = true;
    }
    if (space_of(type) != _ck_in_private) {
      if (!type->isSamplerT())
        after += fmt::format("_CK_LIST({}, {});", objects_listed_++, object_for(*variable));
    } else if (type->isArrayType() && !variable->hasInit() && size_of(type) <= largest_marked_array) {
      const std::string marks = fmt::format("_ck_{}", ++names_made_);
      temporaries_ += fmt::format("uchar {}[{}] = {{0}};\n", marks, size_of(type));
      objects_[variable] = fmt::format("_ck_marked_object((size_t)&{}, sizeof {}, {}, {})", name, name,
                                       number_of(*variable) | _ck_in_private << _ck_space_shift, marks);
    } else {
      initialise(*variable, declarations);
    }
  }
  if (!after.empty()) replace(&declarations, text(&declarations) + after);
}

/// Attributes may come before what Clang takes for the start, so this goes back to the end of what precedes.
void Rewriter::drop(const FunctionDecl& function) {
  const std::vector<std::string>& tokens = unit_->tokens;
  unsigned begin = unit_->token_at(function.getBeginLoc());
  unsigned end = unit_->token_at(function.getEndLoc());
  while (begin > 0 && tokens[begin - 1] != ";" && tokens[begin - 1] != "}" && tokens[begin - 1][0] != '\n')
    --begin;
  while (!function.doesThisDeclarationHaveABody() && tokens.at(end) != ";") ++end;
  replace(begin, end + 1, "");
}

void Rewriter::add_parameters(const FunctionDecl& declaration, const FunctionDecl& definition) {
  std::string more;
  if (&definition == &kernel_) {
    more =
        "global uint* _ck_log, global char* _ck_sinks, global ulong* _ck_slots, uint2 _ck_slot_shape, local "
        "ulong* _ck_local_slot";
    for (const CheckVariable& variable : plan_.variables) {
      if (variable.role == Role::buffer)
        more +=
            fmt::format(", global ulong* _ck_cells_{0}, global uchar* _ck_marks_{0}, ulong4 _ck_facts_{0}",
                        variable.parameter);
      if (variable.role == Role::local_argument)
        more += fmt::format(", ulong2 _ck_facts_{}", variable.parameter);
    }
  } else {
    more = flow_.has_barrier(definition.getBody()) ? "_CK_PARAMETERS, uint _ck_split" : "_CK_PARAMETERS";
    for (const ParmVarDecl* parameter : definition.parameters()) {
      if (parameter->getType()->isPointerType())
        more += fmt::format(", _ck_object _ck_of_{}", parameter->getFunctionScopeIndex());
      if (can_follow(*parameter))
        more +=
            ", uint " + (garbage_[parameter] = fmt::format("_ck_in_{}", parameter->getFunctionScopeIndex()));
    }
    if (llvm::any_of(declaration.attrs(),
                     [](const Attr* a) { return std::string_view(a->getSpelling()).ends_with("kernel"); })) {
      replace(unit_->token_at(declaration.getBeginLoc()), unit_->token_at(declaration.getLocation()), "void");
    }
  }
  const FunctionTypeLoc type = declaration.getFunctionTypeLoc();
  const unsigned closing = unit_->token_at(type.getRParenLoc());
  if (declaration.param_empty()) {
    replace(unit_->token_at(type.getLParenLoc()), closing + 1, "(" + more + ")");
  } else {
    replace(closing, closing + 1, ", " + more + ")");
  }
}

std::string Rewriter::kernel_prologue() {
  std::string prologue = R"(
_ck_state _ck_own = {0};
private _ck_state* _ck = &_ck_own;
const uint _ck_calls = 0;
uint _ck_split = 0;
_ck->global_sink = _ck_sinks;
_ck->local_slot = _ck_local_slot;
#if _CK_SHARES
local uint _ck_shared[_ck_shared_words];
_ck->shared = _ck_shared;
#endif
#if _CK_LOCAL_SINK
local char _ck_local_sink[_CK_LOCAL_SINK] __attribute__((aligned(_CK_LOCAL_SINK < 128 ? _CK_LOCAL_SINK : 128)));
_ck->local_sink = _ck_local_sink;
#endif
#if _CK_PRIVATE_SINK
char _ck_private_sink[_CK_PRIVATE_SINK] __attribute__((aligned(_CK_PRIVATE_SINK < 128 ? _CK_PRIVATE_SINK : 128)));
_ck->private_sink = _ck_private_sink;
#endif
#if _CK_OBJECTS
_ck_object _ck_objects[_CK_OBJECTS];
for (int _ck_i = 0; _ck_i < _CK_OBJECTS; ++_ck_i) _ck_objects[_ck_i].size = 0;
_ck->objects = _ck_objects;
#endif
_ck_begin(_ck, _ck_log, _ck_slots, _ck_slot_shape.x, _ck_slot_shape.y);
_CK_LIST_CONSTANTS
)";
  for (std::size_t number = 0; number < plan_.variables.size(); ++number) {
    const CheckVariable& variable = plan_.variables[number];
    if (variable.role != Role::buffer && variable.role != Role::local_argument) continue;
    const std::string& name = variable.object.name;
    const std::string object =
        variable.role == Role::buffer
            ? fmt::format("_ck_buffer((size_t){1}, _ck_cells_{0}, _ck_marks_{0}, _ck_facts_{0}, {2})",
                          variable.parameter, name,
                          number | _ck_is_buffer |
                              space_of(kernel_.getParamDecl(variable.parameter)->getType()->getPointeeType())
                                  << _ck_space_shift)
            : fmt::format("_ck_local_object(_ck, (size_t){1}, _ck_facts_{0}.x, _ck_facts_{0}.y, {2})",
                          variable.parameter, name,
                          number | variable.cell_shift() << 16 | _ck_in_local << _ck_space_shift);
    prologue += fmt::format("_ck_object _ck_of_{0} = {1};\n_CK_LIST({2}, _ck_of_{0});\n", variable.parameter,
                            object, objects_listed_++);
  }
  return prologue;
}

void Rewriter::rewrite_body(const FunctionDecl& function) {
  function_ = &function;
  temporaries_ = result_ = pending_jump_ = "";
  const Stmt* body = function.getBody();
  statement(body);
  // A pragma must stay at the start of its block.
  unsigned first = begin_of(body) + 1;
  while (unit_->tokens.at(first)[0] == '\n') ++first;
  const bool is_kernel = &function == &kernel_;
  const std::string prologue = is_kernel ? kernel_prologue() : "";
  replace(body, text(begin_of(body), first) + prologue + temporaries_ + text(first, end_of(body) - 1) +
                    (is_kernel ? "_ck_exit: _ck_end(_ck);\n}" : "}"));
}

std::string Rewriter::rewrite(const Unit& unit) {
  unit_ = &unit;
  edits_.clear();
  for (const Decl* declaration : unit.ast->getTranslationUnitDecl()->decls()) {
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (function == nullptr || function->isImplicit() ||
        unit.token_numbers.count(function->getLocation()) == 0)
      continue;
    const FunctionDecl* definition = flow_.definition_of(function);
    if (definition == nullptr) continue;
    if (!flow_.reaches(definition)) {
      drop(*function);
      continue;
    }
    add_parameters(*function, *definition);
    if (function == definition) rewrite_body(*function);
  }
  std::string pragmas;
  for (const std::string& extension : unit.extensions)
    pragmas += fmt::format("#pragma OPENCL EXTENSION {} : enable\n", extension);
  for (const std::string& instance : instances_) pragmas += instance + "\n";
  instances_.clear();
  return pragmas + text(0, unit.tokens.size());
}

std::string Rewriter::prelude() const {
  const auto has_code = [&](StringRef part) {
    return llvm::any_of(flow_.assembly, [&](StringRef code) { return code.contains(part); });
  };
  const char* lockstep = flow_.builtins.contains("sub_group_barrier") ? "get_max_sub_group_size()"
                         : has_code("bar.warp")                       ? "32"
                                                                      : "0";
  const bool has_wide_atomics = device_.has("cl_khr_int64_base_atomics");
  std::string constants = listing_;
  std::replace(constants.begin(), constants.end(), '\n', ' ');
  const std::size_t privates = looks_up_private_ ? privates_listed_.size() : 0;
  return fmt::format(
      "#define _CK_HAS_WIDE_ATOMICS {:d}\n#define _CK_WATCHES_LOCAL {:d}\n#define _CK_VOTES {:d}\n#define "
      "_CK_HANDS_OVER {:d}\n"
      "#define _CK_SHARES (_CK_WATCHES_LOCAL || _CK_VOTES || _CK_HANDS_OVER)\n#define _CK_COPIES "
      "{:d}\n#define _CK_USES_IMAGES {:d}\n"
      "#define _CK_HAS_GENERIC {:d}\n#define _CK_LOCKSTEP {}\n#define _CK_SINK {}\n#define _CK_LOCAL_SINK "
      "{}\n#define _CK_PRIVATE_SINK {}\n"
      "#define _CK_OBJECTS {}\n#define _CK_LIST(number, object) {}\n#define _CK_LIST_CONSTANTS {}\n"
      "#define _CK_PRIVATE_OBJECTS {}\n#define _CK_LIST_PRIVATE(number, object) {}\n#define _CK_HAS_NAMELESS "
      "{:d}\n#define _CK_IS_LARGE {:d}\n#define _CK_ON_CPU {:d}\n",
      has_wide_atomics, plan_.watches_local, votes_, flow_.hands_over(), plan_.copies, uses_images_,
      uses_generic_, lockstep, plan_.sink_bytes, local_sink_, private_sink_,
      looks_up_ ? objects_listed_ + privates : 0, looks_up_ ? "_ck_objects[number] = object" : "", constants,
      privates, privates > 0 ? "_ck_list_private(_ck, number, object)" : "(void)0", has_nameless_,
      plan_.sites.size() > most_inline_sites, device_.is_cpu);
}

KernelPlan Rewriter::run() {
  describe_parameters();
  for (const Unit* unit : units_) {
    unit_ = unit;
    for (const FunctionDecl* function : flow_.functions) {
      if (&function->getASTContext() == unit->ast) find_meeting_points(function->getBody(), *function);
    }
    for (const auto& [statement, exit] : exits_) {
      for (const auto& [region, from_token] : exit.regions) {
        if (exit.barrier == nullptr) guard(region, from_token);
      }
    }
    for (auto& [statement, exit] : exits_) exit.regions.clear();  // Their tokens are this unit's.
  }
  for (const Unit* unit : units_) plan_.sources.push_back(rewrite(*unit));
  for (std::string& source : plan_.sources) source.insert(0, prelude() + device_runtime);
  find_announced_accesses();
  plan_.uses_id = plan_.uses_id || llvm::any_of(flow_.builtins, [](const std::string& name) {
                    return name.starts_with("get_") && name.ends_with("_id");
                  });
  if (!device_.has("cl_khr_int64_base_atomics"))
    plan_.gaps.insert("races and unwritten local memory, since the device has no 64-bit atomics");
  if (plan_.sites.size() > 0xFFFF || plan_.variables.size() >= 0xFFFF) {
    plan_.gaps = {"it has more than 65,535 places to check"};
    plan_.sources.clear();
  }
  return std::move(plan_);
}

KernelPlan rewrite_kernel(const std::vector<const Unit*>& units, const FunctionDecl& kernel,
                          const DeviceFacts& device) {
  return Rewriter(units, kernel, device).run();
}

}  // namespace cltally::check
