// Expressions: checked arithmetic, and garbage followed from its origin through private numbers to its use.
// `_ck->garbage` gathers it for the assignment that is being computed, and each variable has a word for it.
#include <fmt/core.h>

#include "check/instrument/rewrite/rewriter.hpp"

namespace cltally::check {
namespace {
using namespace clang;
using Operation = UndefinedArithmetic::Operation;

QualType lane_of(QualType type) {
  const auto* vector = type->getAs<ExtVectorType>();
  return vector == nullptr ? type : vector->getElementType();
}

unsigned bit_of_part(std::size_t part) { return 1U << (_ck_first_part + part % _ck_part_bits); }

unsigned bits_of(const ExtVectorElementExpr& lanes) {
  llvm::SmallVector<std::uint32_t, 16> indices;
  lanes.getEncodedElementAccess(indices);
  unsigned bits = 0;
  for (const std::uint32_t lane : indices) bits |= bit_of_part(lane);
  return bits;
}

char symbol_of(const BinaryOperator& operation) {
  const StringRef symbol = operation.getOpcodeStr();
  return symbol.size() == (operation.isCompoundAssignmentOp() ? 2 : 1) ? symbol.front() : ' ';
}

}  // namespace

std::string Rewriter::instantiate(const char* macro, QualType type, const std::string& more) {
  const auto* vector = type->getAs<ExtVectorType>();
  std::string name = spelling_of(type);
  instances_.insert(fmt::format("{}({}, {}, {}{})", macro, name, spelling_of(lane_of(type)),
                                vector == nullptr ? 1 : vector->getNumElements(), more));
  return name;
}

/// What will hold the count of garbage from before an operation's operands. expression() fills it.
std::string Rewriter::garbage_met_before(const Expr& operation) {
  if ((flow_.labels(&operation) & may_be_garbage) == 0) return "_ck->garbage_met";
  return garbage_counts_[&operation] = temporary("uint");
}

/// Empty if the operation is defined for all values.
std::string Rewriter::checked_operation(const Expr& at, char symbol, QualType type, const std::string& left,
                                        const Expr* right, const std::string& right_text, Fate fate) {
  if (!is_named_number(type) || !lane_of(type)->isIntegerType()) return "";
  const bool divides = symbol == '/' || symbol == '%';
  const std::string name = spelling_of(type);
  if (!divides && ((symbol != '+' && symbol != '-' && symbol != '*') || (name != "int" && name != "long")))
    return "";
  Expr::EvalResult divisor;
  if (divides && right->IgnoreImpCasts()->EvaluateAsInt(divisor, *unit_->ast) && divisor.Val.getInt() != 0 &&
      divisor.Val.getInt() != -1)
    return "";

  const unsigned number = add_site(at, fate);
  CheckSite& site = plan_.sites[number];
  site.operation = divides ? Operation::division : Operation::overflow;
  site.name = symbol;
  site.has_lanes = type->isVectorType();
  site.type = spelling_of(lane_of(type));
  if (divides) {
    return fmt::format("_ck_divide_{0}(_CK, {1}, {2}, {3}, '{4}', ({0})({5}), ({0})({6}))",
                       instantiate("_CK_DIVISION", type), number, garbage_met_before(at), fate.how, symbol,
                       left, right_text);
  }
  site.effect = flow_.indexed_by(&at).empty() ? "" : "is used as an index";
  site.spoils = arrays_indexed_by(at);
  instances_.insert("_CK_SIGNED(" + name + ")");
  return fmt::format("_ck_signed_{}(_CK, {}, {}, '{}', {}, {})", name, number, garbage_met_before(at), symbol,
                     left, right_text);
}

std::string Rewriter::checked_conversion(const Expr& at, const std::string& value, QualType from, QualType to,
                                         char rounding, Fate fate) {
  const QualType lane = lane_of(to);
  const unsigned number = add_site(at, fate);
  plan_.sites[number].operation = Operation::conversion;
  plan_.sites[number].type = spelling_of(lane);
  plan_.sites[number].has_lanes = to->isVectorType();
  const bool is_signed = lane->isSignedIntegerType();
  const std::string limit = fmt::format("0x1p{}f", size_of(lane) * 8 - (is_signed ? 1 : 0));
  const std::string type =
      instantiate("_CK_CONVERSION", from, size_of(lane_of(from)) == 8 ? ", double" : ", float");
  return fmt::format("_ck_fits_{}(_CK, {}, {}, {}, '{}', {}, {}, {})", type, number, garbage_met_before(at),
                     fate.how, rounding, is_signed ? "-" + limit : "0", limit, value);
}

/// The bits of the lanes or fields of a private variable that an lvalue covers.
unsigned Rewriter::parts_of(const Place& place, const Expr* lvalue) {
  const auto* lanes = dyn_cast<ExtVectorElementExpr>(lvalue->IgnoreParens());
  if (lanes != nullptr && lanes->getBase()->IgnoreParens() == place.core) return bits_of(*lanes);
  unsigned bits = 0;
  const auto add = [&](std::size_t part, std::uint64_t offset) {
    if (offset >= place.offset && offset < place.offset + place.size) bits |= bit_of_part(part);
  };
  if (const auto* vector = place.variable->getType()->getAs<ExtVectorType>()) {
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
      add(lane, lane * size_of(vector->getElementType()));
    return bits;
  }
  const std::vector<Element::Field>& fields = plan_.variables[number_of(*place.variable)].element.fields;
  for (std::size_t field = 0; field < fields.size(); ++field) add(field, fields[field].offset);
  return bits;
}

/// The step that passes on a variable's garbage, with a comma; or nothing.
std::string Rewriter::use_of(const Place& place, const Expr* lvalue, const Expr& at, Fate fate) {
  std::string garbage = garbage_variable(place.variable);
  if (garbage.empty()) return "";
  if (place.variable->getType()->isStructureType()) {
    garbage = fmt::format("_ck_in_fields({}, {}u)", garbage, parts_of(place, lvalue));
  } else if (place.variable->getType()->isVectorType()) {
    garbage = fmt::format("_ck_in_lanes({}, {}u){}", garbage, parts_of(place, lvalue),
                          lvalue->IgnoreParens() == place.core ? "" : " & _ck_cause");
  }
  return fmt::format("_ck_spoil(_CK, {}, {}, {}), ",
                     (fate.how & _ck_value_decides) != 0 ? add_site(at, fate) : 0, fate.how, garbage);
}

void Rewriter::read(const CastExpr& load, Fate fate) {
  const Place place = place_of(load.getSubExpr());
  if (!is_named_number(load.getType()) && fate.how != 0) fate = lost;
  if (place.is_in_memory) {
    check_place(place, load,
                _ck_reads | (flow_.peeks(&load) ? _ck_peeks : 0) | (flow_.acquires(&load) ? _ck_acquires : 0),
                fate);
  } else if (const std::string use = use_of(place, load.getSubExpr(), load, fate); !use.empty()) {
    replace(&load, "((" + use + text(&load) + "))");
  }
}

void Rewriter::assignment(const BinaryOperator& assignment, Fate fate) {
  const Expr* target = assignment.getLHS();
  const Expr* value = assignment.getRHS();
  const Place place = place_of(target);
  const bool is_whole = isa<DeclRefExpr>(target->IgnoreParens());
  const std::string garbage = garbage_variable(place.variable);
  const bool is_followed =
      is_named_number(target->getType()) && (place.is_in_memory || (is_whole && !garbage.empty()));
  expression(value, is_followed ? Fate{fate.how | _ck_value_is_followed, fate.effect, false} : lost);
  const bool is_suspect = is_followed && (flow_.labels(value) & may_be_garbage) != 0;
  const char* reset = is_suspect ? "_ck->garbage = 0, " : "";

  if (place.is_in_memory && is_followed) {
    const std::string kept = temporary(spelling_of(target->getType()));
    check_place(place, assignment, _ck_writes | (is_suspect ? _ck_stores_followed_value : 0), dropped,
                is_shared(memory_type(target)) ? digest_of(kept, target->getType()) : "0");
    replace(&assignment, fmt::format("(({}{} = {}, {} = {}))", reset, kept, text(value), text(target), kept));
  } else if (place.is_in_memory) {
    // A struct that goes into a buffer takes its unwritten fields along.
    const auto* name = dyn_cast<DeclRefExpr>(value->IgnoreParenImpCasts());
    const std::string use = name != nullptr && memory_type(target).getAddressSpace() == LangAS::opencl_global
                                ? use_of(place_of(name), name, *name, followed)
                                : "";
    check_place(place, assignment, _ck_writes | (use.empty() ? 0 : _ck_stores_followed_value), dropped);
    if (!use.empty()) replace(&assignment, "((_ck->garbage = 0, " + use + text(&assignment) + "))");
  } else if (is_followed) {
    replace(&assignment, fmt::format("(({}{}, {} = {}, {}))", reset, text(&assignment), garbage,
                                     is_suspect ? "_ck->garbage" : "0", text(target)));
  } else if (!garbage.empty()) {
    replace(&assignment,
            fmt::format("(({} |= {}u, {}))", garbage, parts_of(place, target), text(&assignment)));
  } else if (const std::string origin = is_whole ? origin_variable(place.variable) : ""; !origin.empty()) {
    replace(&assignment,
            fmt::format("(({}, {} = {}, {}))", text(&assignment), origin, origin_of(value), text(target)));
  }
}

void Rewriter::update(const BinaryOperator& update) {
  const Expr* target = update.getLHS();
  const Expr* value = update.getRHS();
  const Place place = place_of(target);
  const std::string garbage =
      isa<DeclRefExpr>(target->IgnoreParens()) ? garbage_variable(place.variable) : "";
  const bool masks = update.getOpcode() == BO_AndAssign;
  const bool is_followed = is_named_number(target->getType()) && is_named_number(value->getType()) &&
                           (place.is_in_memory || !garbage.empty()) && !masks;
  const Fate fate = is_followed                          ? followed
                    : target->getType()->isPointerType() ? indexes
                    : masks                              ? dropped
                                                         : lost;
  expression(value, fate);

  std::string first = is_followed ? "_ck->garbage = 0, " : "";
  std::string operand = text(value);
  if (place.is_in_memory && is_followed) {
    const std::string kept = temporary(spelling_of(value->getType()));
    first += kept + " = " + std::exchange(operand, kept) + ", ";
  }
  if (place.is_in_memory) {
    // Garbage in local or private memory stays there, and matters only if it is read again.
    const bool is_result = memory_type(target).getAddressSpace() == LangAS::opencl_global && !masks;
    first +=
        check_place(place, update, _ck_reads | _ck_writes | (is_followed ? _ck_stores_followed_value : 0),
                    is_result ? Fate{_ck_value_decides, "goes into a result", false} : dropped, "0", true);
  } else {
    first += use_of(place, target, update, fate);
    if (masks && garbage.empty() && !garbage_variable(place.variable).empty())
      first += fmt::format("{} |= {}u, ", garbage_variable(place.variable), parts_of(place, target));
  }
  const std::string name = text(target);
  const QualType type = cast<CompoundAssignOperator>(update).getComputationResultType();
  const Fate result = place.is_in_memory ? Fate{_ck_value_decides, "goes into a result", false} : fate;
  std::string checked;
  if (place.is_in_memory || !target->HasSideEffects(*unit_->ast, false)) {
    checked = type->isRealFloatingType() && target->getType()->isIntegerType() &&
                      !target->getType()->isBooleanType()
                  ? checked_conversion(update, fmt::format("{} {} ({})", name, symbol_of(update), operand),
                                       type, target->getType(), 'z', result)
                  : checked_operation(update, symbol_of(update), type, name, value, operand, result);
  }
  const std::string step = checked.empty()
                               ? fmt::format("{} {} {}", name, update.getOpcodeStr().str(), operand)
                               : name + " = " + checked;
  const std::string last =
      garbage.empty() ? "" : fmt::format(", {} = {}, {}", garbage, is_followed ? "_ck->garbage" : "0", name);
  replace(&update, "((" + first + step + last + "))");
}

void Rewriter::increment(const UnaryOperator& step, Fate fate) {
  const Expr* target = step.getSubExpr();
  const Place place = place_of(target);
  const bool is_result = memory_type(target).getAddressSpace() == LangAS::opencl_global && fate.how == 0;
  std::string first =
      place.is_in_memory
          ? check_place(place, step, _ck_reads | _ck_writes,
                        is_result ? Fate{_ck_value_decides, "goes into a result", false} : fate, "0", true)
          : use_of(place, target, step, fate);
  if (place.is_in_memory || !target->HasSideEffects(*unit_->ast, false)) {
    const std::string checked = checked_operation(step, step.isIncrementOp() ? '+' : '-', target->getType(),
                                                  text(target), nullptr, "1", fate);
    if (!checked.empty()) first += checked + ", ";
  }
  if (!first.empty()) replace(&step, "((" + first + text(&step) + "))");
}

void Rewriter::binary(const BinaryOperator& operation, Fate fate) {
  if (operation.isCompoundAssignmentOp()) return update(operation);
  if (operation.isAssignmentOp()) return assignment(operation, fate);
  const Expr* left = operation.getLHS();
  const Expr* right = operation.getRHS();
  if (operation.isLogicalOp() && !left->getType()->isVectorType()) {
    condition(left, operation);
    return expression(right, fate);
  }
  if (operation.getOpcode() == BO_And) {
    // An unknown mask may wipe garbage out, and a doubt must not become an accusation.
    Expr::EvalResult mask;
    const bool keeps_bits = right->EvaluateAsInt(mask, *unit_->ast) && mask.Val.getInt() != 0;
    fate = keeps_bits && fate.how != 0 ? Fate{fate.how | _ck_value_is_masked, fate.effect, false} : dropped;
  }
  if (operation.getType()->isPointerType() && operation.isAdditiveOp()) fate = indexes;
  expression(left, operation.isCommaOp() ? dropped : fate);
  expression(right, fate);
  if (std::string_view("+-*/%").find(symbol_of(operation)) == std::string_view::npos ||
      left->getType()->isPointerType() || !lane_of(operation.getType())->isIntegerType()) {
    return;
  }
  std::string checked = checked_operation(operation, symbol_of(operation), operation.getType(), text(left),
                                          right, text(right), fate);
  if (!checked.empty()) replace(&operation, std::move(checked));
}

void Rewriter::select_lanes(const ExtVectorElementExpr& lanes, Fate fate) {
  const Expr* vector = lanes.getBase();
  expression(vector, followed);
  const unsigned site = add_site(lanes, fate);
  replace(vector,
          fmt::format("(({0} = _ck->garbage, _ck->garbage = 0, {1} = {2}, _ck->garbage = "
                      "_ck_in_lanes(_ck->garbage, {3}u) & _ck_cause, _ck_pass_on(_CK, {4}, {5}, {0}), {1}))",
                      temporary("uint"), temporary(spelling_of(vector->getType())), text(vector),
                      bits_of(lanes), site, fate.how));
}

/// Rewrites a number that is passed to a function, and returns what then holds its garbage.
std::string Rewriter::garbage_argument(const Expr* argument) {
  expression(argument, followed);
  if ((flow_.labels(argument) & may_be_garbage) == 0) return "0";
  std::string garbage = temporary("uint");
  replace(argument, fmt::format("(({0} = _ck->garbage, _ck->garbage = 0, {1} = {2}, {3} = _ck->garbage, "
                                "_ck->garbage = {0}, {1}))",
                                temporary("uint"), temporary(spelling_of(argument->getType())),
                                text(argument), garbage));
  return garbage;
}

void Rewriter::call(const CallExpr& call, Fate fate) {
  const FunctionDecl* callee = flow_.definition_of(call.getDirectCallee());
  if (call.getDirectCallee() == nullptr) return note_gap(call, "the call of a block");
  if (callee == nullptr) return builtin(call, flow_.builtin_name(call), fate);

  const unsigned site = add_site(call, fate);
  std::string more = fmt::format("{}_ck, _ck_calls << 16 | {}", call.getNumArgs() == 0 ? "" : ", ", site);
  if (flow_.has_barrier(callee->getBody())) more += ", _ck_split";
  for (unsigned i = 0; i < call.getNumArgs(); ++i) {
    if (i < callee->getNumParams() && can_follow(*callee->getParamDecl(i)))
      more += ", " + garbage_argument(call.getArg(i));
    expression(call.getArg(i), lost);
    if (i < callee->getNumParams() && callee->getParamDecl(i)->getType()->isPointerType())
      more += ", " + origin_of(call.getArg(i));
  }
  const unsigned closing = unit_->token_at(call.getRParenLoc());
  replace(closing, closing + 1, more + ")");

  // The callee leaves the garbage of its result behind, in place of what was gathered before.
  if (fate.how == 0 && !fate.is_lost && call.getType()->isVoidType()) return;
  const std::string type = spelling_of(call.getType());
  if (!is_named_number(call.getType()) || (flow_.labels(&call) & may_be_garbage) == 0) return;
  replace(&call, fmt::format("(({0} = _ck->garbage, {1} = {2}, _ck_pass_on(_CK, {3}, {4}, {0}), {1}))",
                             temporary("uint"), temporary(type), text(&call), site, fate.how));
}

void Rewriter::expression(const Expr* expression, Fate fate) {
  if (expression == nullptr || !done_.insert(expression).second) return;
  const std::function<bool(const Stmt*)> calls_program = [&](const Stmt* part) {
    return part != nullptr && ((isa<CallExpr>(part) && flow_.builtin_name(*part).empty()) ||
                               llvm::any_of(part->children(), calls_program));
  };
  if (isa<UnaryExprOrTypeTraitExpr>(expression)) {
    if (calls_program(expression))
      replace(expression,
              fmt::format("((size_t){})", expression->EvaluateKnownConstInt(*unit_->ast).getZExtValue()));
    return;
  }
  // A constant has to stay one. But a call needs its new arguments even where it is never made.
  if (!expression->isLValue() && is_named_number(expression->getType()) &&
      expression->isEvaluatable(*unit_->ast) && !calls_program(expression))
    return;

  if (const auto* cast = dyn_cast<CastExpr>(expression)) {
    if (cast->getCastKind() == CK_LValueToRValue) return read(*cast, fate);
    const Expr* value = cast->getSubExpr();
    this->expression(value, cast->getCastKind() == CK_ToVoid ? dropped : fate);
    if (cast->getCastKind() == CK_ArrayToPointerDecay) list_private(*cast, value);
    if (cast->getCastKind() == CK_FloatingToIntegral && is_named_number(value->getType()) &&
        !cast->getType()->isVectorType())
      replace(value, checked_conversion(*cast, text(value), value->getType(), cast->getType(), 'z', fate));
  } else if (const auto* operation = dyn_cast<BinaryOperator>(expression)) {
    binary(*operation, fate);
  } else if (const auto* step = dyn_cast<UnaryOperator>(expression);
             step != nullptr && step->isIncrementDecrementOp()) {
    increment(*step, fate);
  } else if (step != nullptr && step->getOpcode() == UO_Minus) {
    this->expression(step->getSubExpr(), fate);
    std::string checked =
        checked_operation(*step, '-', step->getType(), "0", nullptr, text(step->getSubExpr()), fate);
    if (!checked.empty()) replace(step, std::move(checked));
  } else if (step != nullptr && step->getOpcode() == UO_AddrOf) {
    this->expression(step->getSubExpr(), lost);
    list_private(*step, step->getSubExpr());
  } else if (const auto* lanes = dyn_cast<ExtVectorElementExpr>(expression);
             lanes != nullptr && !lanes->isArrow() && !lanes->getBase()->isLValue() && fate.how != 0 &&
             (flow_.labels(lanes) & may_be_garbage) != 0) {
    select_lanes(*lanes, fate);
  } else if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(expression)) {
    // An array's address goes no further here.
    const Expr* array = subscript->getBase()->IgnoreParenImpCasts();
    this->expression(array->getType()->isArrayType() ? array : subscript->getBase(), lost);
    this->expression(subscript->getIdx(), indexes);
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
    if (choice->getCond()->getType()->isVectorType()) fate = dropped;
    if (choice->getCond()->getType()->isVectorType()) this->expression(choice->getCond(), lost);
    if (!choice->getCond()->getType()->isVectorType()) condition(choice->getCond(), *choice);
    this->expression(choice->getTrueExpr(), fate);
    this->expression(choice->getFalseExpr(), fate);
  } else if (!atomic_operation(*expression).empty()) {
    atomic(*expression, fate);
  } else if (const auto* invocation = dyn_cast<CallExpr>(expression)) {
    call(*invocation, fate);
  } else if (const auto* block = dyn_cast<StmtExpr>(expression)) {
    statement(block->getSubStmt());
  } else {
    if (isa<BlockExpr>(expression)) note_gap(*expression, "the block");
    // Some lanes of a vector may never be looked at.
    if (isa<InitListExpr, ExtVectorElementExpr>(expression) && fate.how != 0) fate = lost;
    for (const Stmt* child : expression->children()) this->expression(dyn_cast_or_null<Expr>(child), fate);
  }
  if (const auto count = garbage_counts_.find(expression); count != garbage_counts_.end())
    replace(expression, fmt::format("(({} = _ck->garbage_met, {}))", count->second, text(expression)));
}

}  // namespace cltally::check
