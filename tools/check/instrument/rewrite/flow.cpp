#include "check/instrument/rewrite/flow.hpp"

#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>

namespace cltally::check {
namespace {
using namespace clang;

const CastExpr* as_load(const Stmt* statement) {
  const auto* cast = dyn_cast<CastExpr>(statement);
  return cast != nullptr && cast->getCastKind() == CK_LValueToRValue ? cast : nullptr;
}

bool is_in_buffer(QualType type) {
  return type.getAddressSpace() == LangAS::opencl_global || type.getAddressSpace() == LangAS::opencl_constant;
}

/// The variable that a place lies in, or the pointer variable through which it is reached.
const VarDecl* variable_under(const Expr* place) {
  while (place != nullptr) {
    place = place->IgnoreParenCasts();
    if (const auto* name = dyn_cast<DeclRefExpr>(place)) return dyn_cast<VarDecl>(name->getDecl());
    const auto* sum = dyn_cast<BinaryOperator>(place);
    if (sum != nullptr) {
      place = sum->getRHS()->getType()->isPointerType() ? sum->getRHS() : sum->getLHS();
    } else if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(place)) {
      place = subscript->getBase();
    } else {
      place = isa<MemberExpr, UnaryOperator, ExtVectorElementExpr>(place) ? cast<Expr>(*place->child_begin())
                                                                          : nullptr;
    }
  }
  return nullptr;
}

const Expr* condition_of(const Stmt* statement) {
  if (const auto* branch = dyn_cast<IfStmt>(statement)) return branch->getCond();
  if (const auto* choice = dyn_cast<SwitchStmt>(statement)) return choice->getCond();
  if (const auto* loop = dyn_cast<ForStmt>(statement)) return loop->getCond();
  if (const auto* loop = dyn_cast<WhileStmt>(statement)) return loop->getCond();
  if (const auto* loop = dyn_cast<DoStmt>(statement)) return loop->getCond();
  if (const auto* choice = dyn_cast<ConditionalOperator>(statement)) return choice->getCond();
  const auto* logic = dyn_cast<BinaryOperator>(statement);
  return logic != nullptr && logic->isLogicalOp() ? logic->getLHS() : nullptr;
}

/// What an assignment or an increment changes.
const Expr* target_of(const Stmt* statement) {
  if (const auto* step = dyn_cast<UnaryOperator>(statement))
    return step->isIncrementDecrementOp() ? step->getSubExpr() : nullptr;
  const auto* assignment = dyn_cast<BinaryOperator>(statement);
  return assignment != nullptr && assignment->isAssignmentOp() ? assignment->getLHS() : nullptr;
}

bool intersect(const Variables& a, const Variables& b) {
  if (a.empty() || b.empty()) return false;
  return a.contains(nullptr) || b.contains(nullptr) ||
         llvm::any_of(a, [&](const VarDecl* v) { return b.contains(v); });
}

}  // namespace

std::string atomic_operation(const Expr& call) {
  if (const auto* atomic = dyn_cast<AtomicExpr>(&call)) {
    if (atomic->isCmpXChg()) return "cmpxchg";
    if (atomic->getType()->isVoidType()) return "store";
    return atomic->getNumSubExprs() <= (atomic->isOpenCL() ? 3 : 2) ? "load" : "add";
  }
  const auto* plain = dyn_cast<CallExpr>(&call);
  const FunctionDecl* callee = plain == nullptr ? nullptr : plain->getDirectCallee();
  if (callee == nullptr || callee->hasBody() || plain->getNumArgs() == 0 ||
      !plain->getArg(0)->getType()->isPointerType())
    return "";
  StringRef name = callee->getName();
  if (!name.consume_front("atomic_") && !name.consume_front("atom_") && !name.consume_front("__sync_"))
    return "";
  name.consume_front("fetch_");
  name.consume_back("_explicit");
  if (name.contains("compare_")) return "cmpxchg";
  if (name == "init" || name == "flag_clear") return "store";
  return name == "exchange" || name == "flag_test_and_set" ? "xchg" : name.str();
}

const Expr* atomic_target(const Expr& call) {
  const auto* atomic = dyn_cast<AtomicExpr>(&call);
  return atomic != nullptr ? atomic->getPtr() : cast<CallExpr>(call).getArg(0);
}

bool is_atomic_instruction(StringRef code) {
  const StringRef verb = code.ltrim().split('.').first;
  const std::array marks = {".relaxed", ".acquire", ".release", ".volatile"};
  return verb == "atom" || verb == "red" ||
         llvm::any_of(marks, [&](const char* mark) { return code.contains(mark); });
}

bool is_barrier(std::string_view function) {
  return function == "barrier" || function == "wait_group_events" || function.starts_with("work_group_") ||
         function.starts_with("async_work_group_");
}

bool is_fence(std::string_view function) { return function.ends_with("_fence") && function != "get_fence"; }

QualType memory_type(const Expr* lvalue) {
  lvalue = lvalue->IgnoreParens();
  const auto* subscript = dyn_cast<ArraySubscriptExpr>(lvalue);
  if (subscript != nullptr && subscript->getBase()->getType()->isVectorType())
    return memory_type(subscript->getBase());
  const auto* lanes = dyn_cast<ExtVectorElementExpr>(lvalue);
  if (lanes == nullptr) return lvalue->getType();
  return lanes->isArrow() ? lanes->getBase()->getType()->getPointeeType() : memory_type(lanes->getBase());
}

bool is_shared(QualType type) {
  const LangAS space = type.getAddressSpace();
  return space == LangAS::opencl_global || space == LangAS::opencl_local || space == LangAS::opencl_generic;
}

const VarDecl* variable_holding(const Expr* lvalue) {
  lvalue = lvalue->IgnoreParens();
  if (const auto* name = dyn_cast<DeclRefExpr>(lvalue)) return dyn_cast<VarDecl>(name->getDecl());
  const Expr* whole = nullptr;
  if (const auto* member = dyn_cast<MemberExpr>(lvalue)) whole = member->getBase();
  if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(lvalue))
    whole = subscript->getBase()->IgnoreParenImpCasts();
  return whole == nullptr || whole->getType()->isPointerType() ? nullptr : variable_holding(whole);
}

Flow::Flow(const std::vector<const Unit*>& units, const FunctionDecl& kernel)
    : functions{&kernel}, units_(units) {
  variables_.insert(kernel.param_begin(), kernel.param_end());
  // The list grows as calls are found.
  for (std::size_t next = 0; next < functions.size(); ++next)
    survey(functions[next]->getBody(), functions[next]);

  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& [target, values] : sources_) {
      for (const Expr* value : values) changed |= add_labels(target, labels(value));
    }
    for (const auto& [target, pointers] : aliases_) {
      for (const Decl* pointer : pointers) changed |= add_labels(target, labels_of(pointer));
    }
    for (const FunctionDecl* function : functions) {
      Control control{function, {}};
      changed |= spread_control(function->getBody(), control);
    }
  }

  for (const Expr* store : stores_) written_.merge(roots(store));
  for (const auto& [index, pointer] : indices_) {
    Slice seen;
    slice(index, Follow::values, seen);
    for (const void* step : seen) indexed_[static_cast<const Expr*>(step)].push_back(pointer);
  }
  find_hand_overs();
}

const FunctionDecl* Flow::definition_of(const FunctionDecl* function) const {
  if (function == nullptr || function->isImplicit()) return nullptr;
  if (const FunctionDecl* own = function->getDefinition()) return own;
  for (const Unit* unit : units_) {
    for (const NamedDecl* found :
         unit->ast->getTranslationUnitDecl()->lookup(&unit->ast->Idents.get(function->getName()))) {
      const auto* other = dyn_cast<FunctionDecl>(found);
      if (other != nullptr && other->getDefinition() != nullptr && other->isExternallyVisible())
        return other->getDefinition();
    }
  }
  return nullptr;
}

std::string Flow::builtin_name(const Stmt& call) const {
  const FunctionDecl* callee = isa<CallExpr>(call) ? cast<CallExpr>(call).getDirectCallee() : nullptr;
  return callee == nullptr || definition_of(callee) != nullptr ? "" : callee->getNameAsString();
}

void Flow::note_source(const Decl* target, const Expr* value) {
  if (target == nullptr || value == nullptr) return;
  sources_[target].push_back(value);
  const QualType type = value->getType();
  if (!type->isPointerType() || is_in_buffer(type->getPointeeType())) return;
  if (const VarDecl* pointee = variable_under(value)) aliases_[pointee].push_back(target);
}

void Flow::note_store(const Expr* place, const Expr* value) {
  const QualType type = place->isLValue() ? memory_type(place) : place->getType()->getPointeeType();
  if (is_shared(type)) stores_.push_back(place);
  if (!is_in_buffer(type)) note_source(variable_under(place), value);
}

void Flow::note_test(const Expr* condition) {
  const auto* comparison = dyn_cast<BinaryOperator>(condition->IgnoreParenCasts());
  if (comparison == nullptr || !comparison->isComparisonOp()) equality_tests_.push_back(condition);
}

void Flow::survey_call(const CallExpr& call, const FunctionDecl* function) {
  if (const FunctionDecl* callee = definition_of(call.getDirectCallee())) {
    if (!reaches(callee)) functions.push_back(callee);
    for (unsigned i = 0; i < std::min(call.getNumArgs(), callee->getNumParams()); ++i)
      note_source(callee->getParamDecl(i), call.getArg(i));
    return;
  }
  const std::string name = builtin_name(call);
  builtins.insert(name);
  if (name.starts_with("vload")) indices_.emplace_back(call.getArg(0), call.getArg(1));
  if (name.starts_with("vstore")) indices_.emplace_back(call.getArg(1), call.getArg(2));
  if (name.starts_with("vload") || name.ends_with("prefetch") || name.ends_with("temporal_load") ||
      name == "printf")
    return;
  if (!atomic_operation(call).empty()) atomics_.push_back({&call, function});
  for (const Expr* argument : call.arguments()) {
    if (argument->getType()->isPointerType() && !argument->getType()->getPointeeType().isConstQualified())
      note_store(argument, &call);
  }
}

void Flow::survey(const Stmt* statement, const FunctionDecl* function) {
  if (statement == nullptr || isa<UnaryExprOrTypeTraitExpr>(statement)) return;
  for (const Stmt* child : statement->children()) survey(child, function);

  if (const Expr* condition = condition_of(statement)) note_test(condition);
  if (const Expr* target = target_of(statement)) {
    const auto* assignment = dyn_cast<BinaryOperator>(statement);
    const bool is_plain = assignment != nullptr && !assignment->isCompoundAssignmentOp();
    note_store(target, is_plain ? assignment->getRHS() : cast<Expr>(statement));
  }
  if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl* declaration : declarations->decls()) {
      const auto* variable = dyn_cast<VarDecl>(declaration);
      if (variable == nullptr) continue;
      note_source(variable, variable->getInit());
      if (!variable->hasInit()) add_labels(variable, may_be_garbage);
    }
  } else if (const auto* name = dyn_cast<DeclRefExpr>(statement)) {
    const auto* variable = dyn_cast<VarDecl>(name->getDecl());
    if (variable != nullptr && (variable->getType()->isArrayType() || is_shared(variable->getType()) ||
                                (variable->getType()->isSamplerT() && !isa<ParmVarDecl>(variable)))) {
      variables_.insert(variable);
    }
    if (variable != nullptr && !variable->isLocalVarDeclOrParm()) sources_.try_emplace(variable);
  } else if (const auto* exit = dyn_cast<ReturnStmt>(statement)) {
    note_source(function, exit->getRetValue());
  } else if (const auto* call = dyn_cast<CallExpr>(statement)) {
    survey_call(*call, function);
  } else if (const auto* atomic = dyn_cast<AtomicExpr>(statement)) {
    atomics_.push_back({atomic, function});
    note_store(atomic->getPtr(), atomic);
  } else if (const auto* code = dyn_cast<GCCAsmStmt>(statement)) {
    assembly.push_back(code->generateAsmString(function->getASTContext()));
    const bool only_reads = assembly.back().find("st.") == std::string::npos &&
                            assembly.back().find("atom.") == std::string::npos &&
                            assembly.back().find("red.") == std::string::npos;
    for (const Expr* output : code->outputs()) {
      addressed_.insert(variable_under(output));
      add_labels(variable_under(output), varies | from_data);
    }
    for (const Expr* input : code->inputs()) {
      const Expr* pointer = input->IgnoreParenCasts();
      if (!pointer->getType()->isPointerType()) continue;
      if (!only_reads) stores_.push_back(pointer);
      assembly_pointers_.emplace_back(input, code);
    }
  } else if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(statement)) {
    indices_.emplace_back(subscript->getIdx(), subscript->getBase());
  } else if (const auto* binary = dyn_cast<BinaryOperator>(statement)) {
    if (binary->isEqualityOp()) equality_tests_.push_back(binary);
    if (binary->isRelationalOp()) order_tests_.push_back(binary);
    if (binary->getType()->isPointerType() && binary->getRHS()->getType()->isIntegerType())
      indices_.emplace_back(binary->getRHS(), binary->getLHS());
  } else if (const auto* unary = dyn_cast<UnaryOperator>(statement)) {
    if (unary->getOpcode() == UO_AddrOf) addressed_.insert(variable_holding(unary->getSubExpr()));
    if (unary->getOpcode() == UO_LNot) note_test(unary->getSubExpr());
  } else if (const CastExpr* load = as_load(statement);
             load != nullptr && is_shared(memory_type(load->getSubExpr()))) {
    shared_reads_.push_back({load, function});
  }
}

bool Flow::add_labels(const Decl* declaration, unsigned labels) {
  if (declaration == nullptr) return false;
  unsigned& known = labels_[declaration];
  return std::exchange(known, known | labels) != (known | labels);
}

unsigned Flow::labels_of_load(QualType type, unsigned address) const {
  if (type.getAddressSpace() == LangAS::opencl_constant || (is_in_buffer(type) && type.isConstQualified()))
    return (address & varies) | from_data | may_be_garbage;
  if (!is_shared(type)) return address | may_be_garbage;
  return (is_in_buffer(type) ? 0 : address & from_counter) | varies | from_data | may_be_garbage;
}

unsigned Flow::labels(const Stmt* expression) const {
  if (expression == nullptr || isa<UnaryExprOrTypeTraitExpr>(expression)) return 0;
  if (const auto* name = dyn_cast<DeclRefExpr>(expression)) {
    // A local array's address is the same for all, whatever it holds.
    return is_shared(name->getType()) ? labels_of(name->getDecl()) & from_counter
                                      : labels_of(name->getDecl());
  }
  if (const auto* call = dyn_cast<CallExpr>(expression)) {
    if (const FunctionDecl* callee = definition_of(call->getDirectCallee())) return labels_of(callee);
  }
  unsigned all = 0;
  for (const Stmt* child : expression->children()) all |= labels(child);

  const Expr* place =
      as_load(expression) != nullptr ? as_load(expression)->getSubExpr() : target_of(expression);
  if (place != nullptr) {
    const bool is_variable = isa<DeclRefExpr>(place->IgnoreParens()) && !is_shared(place->getType());
    all = is_variable ? all : labels_of_load(memory_type(place), all);
  }
  if (const auto* binary = dyn_cast<BinaryOperator>(expression)) {
    const BinaryOperatorKind kind = binary->getOpcode();
    const bool divides = kind == BO_Div || kind == BO_Rem || kind == BO_DivAssign || kind == BO_RemAssign;
    const bool converts = binary->isCompoundAssignmentOp() && binary->getType()->isIntegerType() &&
                          binary->getRHS()->getType()->isRealFloatingType();
    return converts || (divides && !isa<IntegerLiteral>(binary->getRHS()->IgnoreParenCasts()))
               ? all | may_be_garbage
               : all;
  }
  if (const auto* cast = dyn_cast<CastExpr>(expression))
    return cast->getCastKind() == CK_FloatingToIntegral ? all | may_be_garbage : all;
  if (!isa<CallExpr, AtomicExpr>(expression)) return all;

  const std::string operation = atomic_operation(*cast<Expr>(expression));
  if (!operation.empty())
    return varies | may_be_garbage | (is_one_of(operation, {"inc", "add"}) ? from_counter : from_data);
  const std::string name = builtin_name(*expression);
  if (name == "get_group_id") return from_group_id;
  if (name.starts_with("get_global") && name.ends_with("_id")) return from_local_id | from_group_id | varies;
  if (name.starts_with("get_") && name.ends_with("_id")) return from_local_id | varies;
  if (name.starts_with("vload"))
    return labels_of_load(cast<CallExpr>(expression)->getArg(1)->getType()->getPointeeType(), all);
  if (name.starts_with("read_image") || name.ends_with("temporal_load"))
    return varies | from_data | may_be_garbage;
  if (name.find("sub_group") != std::string::npos || name.starts_with("work_group") ||
      name.starts_with("__nvvm"))
    return all | varies;
  return name.starts_with("convert_") || name.ends_with("24") ? all | may_be_garbage : all;
}

/// What only some work-items assign varies too.
bool Flow::spread_control(const Stmt* statement, Control& control) {
  if (statement == nullptr) return false;
  bool changed = false;
  const auto assigned = [&](const Expr* place) {
    const VarDecl* variable = variable_under(place);
    if (control.depth > declared_depth_.lookup(variable)) changed |= add_labels(variable, varies);
  };
  if (const Expr* target = target_of(statement);
      target != nullptr && memory_type(target).getAddressSpace() != LangAS::opencl_global &&
      memory_type(target).getAddressSpace() != LangAS::opencl_local) {
    assigned(target);
  }
  if (const auto* call = dyn_cast<CallExpr>(statement)) {
    for (const Expr* argument : call->arguments()) {
      const LangAS space = argument->getType()->isPointerType()
                               ? argument->getType()->getPointeeType().getAddressSpace()
                               : LangAS::opencl_global;
      if (space == LangAS::opencl_private || space == LangAS::opencl_generic) assigned(argument);
    }
  }
  if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl* declaration : declarations->decls()) declared_depth_[declaration] = control.depth;
  }
  if (isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(statement)) {
    // Whatever a divergent jump leaves diverges too.
    bool is_divergent = false;
    for (const Stmt* outer : llvm::reverse(control.statements)) {
      if (is_divergent) changed |= divergent_.insert(outer).second;
      const bool is_loop = isa<ForStmt, WhileStmt, DoStmt>(outer);
      if ((isa<BreakStmt>(statement) && isa<SwitchStmt>(outer)) ||
          (isa<BreakStmt, ContinueStmt>(statement) && is_loop))
        break;
      is_divergent = is_divergent || diverges(outer);
    }
    if (is_divergent && isa<ReturnStmt>(statement)) {
      changed |= add_labels(control.function, varies);
      for (const ParmVarDecl* parameter : control.function->parameters()) {
        const QualType type = parameter->getType();
        if (control.function != functions.front() && type->isPointerType() &&
            !is_in_buffer(type->getPointeeType()) &&
            type->getPointeeType().getAddressSpace() != LangAS::opencl_local) {
          changed |= add_labels(parameter, varies);
        }
      }
    }
  }

  const Expr* condition = condition_of(statement);
  const bool branches = condition != nullptr || isa<ForStmt>(statement);
  if ((labels(condition) & varies) != 0 && !condition->isEvaluatable(control.function->getASTContext()))
    changed |= divergent_.insert(statement).second;
  const unsigned step = diverges(statement) ? 1 : 0;
  if (branches) control.statements.push_back(statement);
  for (const Stmt* child : statement->children()) {
    // A loop's first statement runs before its condition can differ.
    const bool is_inside = !isa<ForStmt>(statement) || child != cast<ForStmt>(statement)->getInit();
    control.depth += is_inside ? step : 0;
    changed |= spread_control(child, control);
    control.depth -= is_inside ? step : 0;
  }
  if (branches) control.statements.pop_back();
  return changed;
}

bool Flow::has_barrier(const Stmt* statement) const {
  if (statement == nullptr) return false;
  if (const auto known = has_barrier_.find(statement); known != has_barrier_.end()) return known->second;
  has_barrier_[statement] = false;
  const FunctionDecl* callee =
      isa<CallExpr>(statement) ? definition_of(cast<CallExpr>(statement)->getDirectCallee()) : nullptr;
  const bool found =
      is_barrier(builtin_name(*statement)) || (callee != nullptr && has_barrier(callee->getBody())) ||
      llvm::any_of(statement->children(), [&](const Stmt* child) { return has_barrier(child); });
  return has_barrier_[statement] = found;
}

void Flow::slice(const Decl* declaration, Follow follow, Slice& seen) const {
  if (!seen.insert(declaration).second) return;
  if (const auto values = sources_.find(declaration); values != sources_.end()) {
    for (const Expr* value : values->second) slice(value, follow, seen);
  }
  const auto* variable = dyn_cast<VarDecl>(declaration);
  if (const auto pointers = aliases_.find(declaration); pointers != aliases_.end()) {
    // Where a pointer points does not depend on what is written through its copies.
    if (follow == Follow::pointers && variable != nullptr && variable->getType()->isPointerType() &&
        !is_address_taken(variable))
      return;
    for (const Decl* pointer : pointers->second) slice(pointer, follow, seen);
  }
}

void Flow::slice(const Stmt* expression, Follow follow, Slice& seen) const {
  const auto* value = dyn_cast_or_null<Expr>(expression);
  if (value == nullptr || isa<UnaryExprOrTypeTraitExpr>(value)) return;
  const QualType type = value->getType();
  const bool is_number = type->isArithmeticType() || type->isVectorType();
  if ((follow == Follow::pointers && is_number && !value->isLValue()) || !seen.insert(value).second) return;

  const auto* comparison = dyn_cast<BinaryOperator>(value);
  if (follow == Follow::equalities && comparison != nullptr && comparison->isRelationalOp()) return;
  if (const auto* name = dyn_cast<DeclRefExpr>(value)) {
    // The numbers in a local array are no part of its address.
    if (follow == Follow::pointers && is_shared(type)) return void(seen.insert(name->getDecl()));
    return slice(name->getDecl(), follow, seen);
  }
  if (const auto* call = dyn_cast<CallExpr>(value)) {
    if (const FunctionDecl* callee = definition_of(call->getDirectCallee()))
      return slice(callee, follow, seen);
  }
  const CastExpr* load = as_load(value);
  if (follow == Follow::pointers) {
    const auto* cast = dyn_cast<CastExpr>(value);
    const LangAS space =
        load == nullptr ? LangAS::Default : memory_type(load->getSubExpr()).getAddressSpace();
    if (space == LangAS::opencl_global || space == LangAS::opencl_local ||
        (cast != nullptr && cast->getCastKind() == CK_IntegralToPointer))
      return void(seen.insert(this));
  } else if (load != nullptr && !isa<DeclRefExpr>(load->getSubExpr()->IgnoreParens())) {
    // What a load returns comes from memory, not from its index.
    const VarDecl* variable = variable_under(load->getSubExpr());
    if (variable != nullptr && !is_in_buffer(memory_type(load->getSubExpr()))) slice(variable, follow, seen);
    return;
  } else if (!atomic_operation(*value).empty()) {
    return;
  }
  for (const Stmt* child : value->children()) slice(child, follow, seen);
}

Variables Flow::roots(const Expr* pointer) const {
  Slice seen;
  slice(pointer, Follow::pointers, seen);
  Variables found;
  llvm::copy_if(variables_, std::inserter(found, found.end()),
                [&](const VarDecl* v) { return seen.contains(static_cast<const Decl*>(v)); });
  if (seen.contains(this)) found.insert(nullptr);
  return found;
}

bool Flow::is_acquired(const Expr* pointer) const { return intersect(roots(pointer), acquired_); }

/// Tells a lock, a flag or a "last one in" ticket from a counter or a compare-and-swap sum, which order
/// nothing.
void Flow::find_hand_overs() {
  Slice equalities;
  Slice comparisons;
  for (const Expr* test : equality_tests_) slice(test, Follow::equalities, equalities);
  for (const auto* tests : {&equality_tests_, &order_tests_}) {
    for (const Expr* test : *tests) slice(test, Follow::values, comparisons);
  }
  const bool has_fence = llvm::any_of(builtins, is_fence) || llvm::any_of(assembly, [](StringRef code) {
                           return code.contains("membar") || code.contains("fence");
                         });

  for (const auto& [pointer, statement] : assembly_pointers_) {
    const std::string code = statement->generateAsmString(functions.front()->getASTContext());
    if (!is_atomic_instruction(code)) continue;
    const Variables targets = roots(pointer->IgnoreParenCasts());
    const auto acquire = [&](const Expr* access) {
      acquirers_.insert(access);
      acquired_.insert(targets.begin(), targets.end());
    };
    const Slice& tests = has_fence || code.find("ld.") != std::string::npos ? comparisons : equalities;
    if (statement->getNumOutputs() > 0 &&
        (code.find(".acq") != std::string::npos ||
         tests.contains(static_cast<const Decl*>(variable_under(statement->getOutputExpr(0))))))
      acquire(pointer);
    for (const auto& [read, reader] : shared_reads_) {
      const Expr* place = cast<CastExpr>(read)->getSubExpr();
      if (!place->getType().isVolatileQualified() || !comparisons.contains(read) ||
          !intersect(roots(place), targets))
        continue;
      peekers_.insert(read);
      acquire(read);
    }
  }
  for (const auto& [atomic, function] : atomics_) {
    const std::string operation = atomic_operation(*atomic);
    const auto* call = dyn_cast<CallExpr>(atomic);
    const Expr* operand = call != nullptr && call->getNumArgs() > 1 ? call->getArg(1) : nullptr;
    Expr::EvalResult constant;
    const bool is_constant =
        operand != nullptr && operand->EvaluateAsInt(constant, function->getASTContext());
    const bool is_ordered = call == nullptr || call->getArg(0)->getType()->getPointeeType()->isAtomicType();
    const bool only_reads = operation == "load" || (is_constant && constant.Val.getInt() == 0);
    const Variables targets = roots(atomic_target(*atomic));
    if ((operation != "cmpxchg" || is_constant || has_fence || is_ordered) &&
        (only_reads || has_fence ? comparisons : equalities).contains(atomic)) {
      acquirers_.insert(atomic);
      acquired_.insert(targets.begin(), targets.end());
    }

    Slice expected;
    if (operation == "cmpxchg") slice(operand, Follow::values, expected);
    const SourceManager& sources = function->getASTContext().getSourceManager();
    for (const auto& [read, reader] : shared_reads_) {
      const Expr* place = cast<CastExpr>(read)->getSubExpr();
      const bool is_tested = comparisons.contains(read);
      const bool polls = is_tested && place->getType().isVolatileQualified();
      const bool guards = is_tested && reader == function &&
                          is_one_of(operation, {"cmpxchg", "xchg", "min", "max", "or", "and"}) &&
                          sources.isBeforeInTranslationUnit(read->getBeginLoc(), atomic->getBeginLoc());
      if (!(polls || guards || expected.contains(read)) || !intersect(roots(place), targets)) continue;
      peekers_.insert(read);
      if (polls && !expected.contains(read)) {
        acquirers_.insert(read);
        acquired_.insert(targets.begin(), targets.end());
      }
    }
  }
}

}  // namespace cltally::check
