// Statements, rewritten so that all work-items of a work-group always reach the same barriers.
//
// Before a branch that holds a barrier and may diverge, they vote. A jump that may skip a barrier is put off
// until the end of the divergent statement, its meeting point, where they vote on whether to take it. Mostly
// a disagreement is sure to be a fault. Where it is not, the group is split until the meeting point, and the
// barriers in between are guarded: reported instead of run. Guards are kept few, since the time that a CPU's
// compiler takes doubles with each.
#include <fmt/core.h>

#include "check/instrument/rewrite/rewriter.hpp"

namespace cltally::check {
namespace {
using namespace clang;

bool is_loop(const Stmt* statement) { return isa<ForStmt, WhileStmt, DoStmt>(statement); }

const Stmt* body_of(const Stmt* loop) {
  if (const auto* counted = dyn_cast<ForStmt>(loop)) return counted->getBody();
  return isa<WhileStmt>(loop) ? cast<WhileStmt>(loop)->getBody() : cast<DoStmt>(loop)->getBody();
}

bool may_jump(const Stmt* statement, bool is_in_loop = false) {
  if (statement == nullptr) return false;
  if (isa<ReturnStmt, GotoStmt>(statement) || (!is_in_loop && isa<BreakStmt, ContinueStmt>(statement)))
    return true;
  return llvm::any_of(statement->children(),
                      [&](const Stmt* child) { return may_jump(child, is_in_loop || is_loop(statement)); });
}

/// The parts of which a condition chooses one: first for true, then for false.
std::array<const Stmt*, 2> arms_of(const Stmt& statement) {
  if (is_loop(&statement)) return {body_of(&statement), nullptr};
  if (const auto* branch = dyn_cast<IfStmt>(&statement)) return {branch->getThen(), branch->getElse()};
  if (const auto* choice = dyn_cast<ConditionalOperator>(&statement))
    return {choice->getTrueExpr(), choice->getFalseExpr()};
  const auto* logic = dyn_cast<BinaryOperator>(&statement);
  if (logic == nullptr || !logic->isLogicalOp()) return {};
  return logic->getOpcode() == BO_LAnd ? std::array<const Stmt*, 2>{logic->getRHS(), nullptr}
                                       : std::array<const Stmt*, 2>{nullptr, logic->getRHS()};
}

}  // namespace

/// A barrier that whoever runs the statement reaches; else null. A loop is taken to run at least once.
const Stmt* Rewriter::sure_barrier(const Stmt* statement) const {
  if (!flow_.has_barrier(statement) || isa<SwitchStmt>(statement)) return nullptr;
  if (const auto* call = dyn_cast<CallExpr>(statement)) {
    const FunctionDecl* callee = flow_.definition_of(call->getDirectCallee());
    if (callee == nullptr ? is_barrier(flow_.builtin_name(*call))
                          : sure_barrier(callee->getBody()) != nullptr)
      return call;
  }
  const auto [if_true, if_false] = arms_of(*statement);
  const bool chooses = !is_loop(statement) && (if_true != nullptr || if_false != nullptr);
  if (chooses && sure_barrier(if_true) != nullptr && sure_barrier(if_false) != nullptr)
    return sure_barrier(if_true);
  for (const Stmt* child : statement->children()) {
    if (const Stmt* barrier = sure_barrier(child)) return barrier;
    if (chooses || may_jump(child)) break;  // Only a choice's first child, its condition, always runs.
  }
  return nullptr;
}

/// The same for what follows a statement on `path_`, as far as a jump to `target` would skip.
const Stmt* Rewriter::sure_barrier_after(const Stmt* statement, const Frame* target) const {
  for (auto step = llvm::find(path_, statement); step != path_.begin(); --step) {
    const Stmt* parent = *std::prev(step);
    if (isa<SwitchStmt>(parent) || (target != nullptr && target->is_body && target->statement == parent))
      break;
    if (is_loop(parent)) {
      const auto* counted = dyn_cast<ForStmt>(parent);
      const auto* plain = dyn_cast<WhileStmt>(parent);
      const Expr* condition = counted != nullptr ? counted->getCond()
                              : plain != nullptr ? plain->getCond()
                                                 : cast<DoStmt>(parent)->getCond();
      bool is_endless = condition == nullptr;
      if (!is_endless) condition->EvaluateAsBooleanCondition(is_endless, *unit_->ast);
      // On a CPU, all work-items go round a loop with a barrier together, so none can leave even its last
      // round alone.
      return is_endless || device_.is_cpu ? sure_barrier(body_of(parent)) : nullptr;
    }
    const auto* block = dyn_cast<CompoundStmt>(parent);
    if (block == nullptr) continue;
    for (const auto* next = std::next(llvm::find(block->body(), *step)); next != block->body_end(); ++next) {
      if (const Stmt* barrier = sure_barrier(*next)) return barrier;
      if (may_jump(*next)) return nullptr;
    }
  }
  return nullptr;
}

void Rewriter::guard(const Stmt* statement, unsigned from_token) {
  if (statement == nullptr || (from_token != 0 && end_of(statement) <= from_token)) return;
  if (!guarded_.insert(statement).second && from_token == 0 && isa<CallExpr>(statement)) return;
  const auto* call = dyn_cast<CallExpr>(statement);
  if (const FunctionDecl* callee = call == nullptr ? nullptr : flow_.definition_of(call->getDirectCallee()))
    guard(callee->getBody());
  for (const Stmt* child : statement->children())
    guard(child, is_loop(statement) || isa<Expr>(statement) ? 0 : from_token);
}

int Rewriter::target_of(const Stmt& jump) const {
  for (int index = static_cast<int>(frames_.size()) - 1; index >= 0 && isa<BreakStmt, ContinueStmt>(jump);
       --index) {
    const Frame& frame = frames_[index];
    if (isa<ContinueStmt>(jump) ? frame.is_body : !frame.is_body && !isa<IfStmt>(frame.statement))
      return index;
  }
  return whole_function;
}

void Rewriter::note_jump(const Stmt& jump, const FunctionDecl& function) {
  const int target = target_of(jump);
  const Frame* aim = target == whole_function ? nullptr : &frames_[target];
  const std::function<bool(const Stmt*)> has_later_barrier = [&](const Stmt* part) {
    if (!flow_.has_barrier(part) || end_of(part) <= begin_of(&jump)) return false;
    return is_loop(part) || begin_of(part) >= end_of(&jump) ||
           llvm::any_of(part->children(), has_later_barrier);
  };
  const Stmt* region = aim == nullptr ? function.getBody()
                       : aim->is_body ? body_of(aim->statement)
                                      : aim->statement;
  if (aim != nullptr || isa<GotoStmt>(jump) ? !flow_.has_barrier(region) : !has_later_barrier(region)) return;

  for (std::size_t index = target + 1; index < frames_.size(); ++index) {
    const Frame& frame = frames_[index];
    if (frame.is_body || !flow_.diverges(frame.statement)) continue;
    if (isa<GotoStmt>(jump)) return note_gap(jump, "barrier divergence after the goto");
    votes_ = true;
    meeting_points_.emplace(frame.statement, false);
    if (aim != nullptr) meeting_points_.emplace(aim->statement, aim->is_body);
    const Stmt* barrier = sure_barrier_after(frame.statement, aim);
    Exit& exit = exits_[frame.statement];
    if (exit.regions.empty() || barrier == nullptr) exit.barrier = barrier;
    exit.regions.emplace_back(region, end_of(frame.statement));
    if (!flow_.has_barrier(frame.statement))
      break;  // Nobody votes on entering it, so nobody can vote inside.
  }
}

void Rewriter::find_meeting_points(const Stmt* statement, const FunctionDecl& function) {
  if (statement == nullptr) return;
  if (flow_.diverges(statement) && flow_.has_barrier(statement)) {
    votes_ = true;
    const auto [if_true, if_false] = arms_of(*statement);
    if (sure_barrier(if_true) == nullptr && sure_barrier(if_false) == nullptr) {
      meeting_points_.emplace(statement, false);
      // A loop votes again while it is split. An expression has no meeting point, so the rest is at risk too.
      if (is_loop(statement)) guard(statement);
      if (isa<Expr>(statement)) guard(function.getBody(), begin_of(statement));
      for (const Stmt* child : llvm::drop_begin(statement->children())) guard(child);
    }
  }
  if (isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(statement)) note_jump(*statement, function);

  path_.push_back(statement);
  const bool is_frame = is_loop(statement) || isa<IfStmt, SwitchStmt>(statement);
  if (is_frame) frames_.push_back({statement, false});
  for (const Stmt* child : statement->children()) {
    const bool is_body = is_loop(statement) && child == body_of(statement);
    if (is_body) frames_.push_back({statement, true});
    find_meeting_points(child, function);
    if (is_body) frames_.pop_back();
  }
  if (is_frame) frames_.pop_back();
  path_.pop_back();
}

/// `barrier` is the one that the `waiters` are sure to reach, or null.
std::string Rewriter::vote(const Stmt& at, const Stmt* barrier, const char* waiters,
                           const std::string& value) {
  const std::string kept = temporary("long");
  const unsigned site = add_site(at);
  return fmt::format("(({0} = {1}, {2}_ck_vote(_CK, &_ck_split, {3}, {4}, {5}, {0})))", kept, value,
                     guarded_.contains(&at) ? "_ck_split ? " + kept + " : " : "", site,
                     barrier == nullptr ? 0 : add_site(*barrier),
                     barrier == nullptr ? "_ck_none_is_sure" : waiters);
}

void Rewriter::condition(const Expr* condition, const Stmt& of) {
  if (condition == nullptr) return;
  expression(condition, decides);
  if (!flow_.has_barrier(&of) || !flow_.diverges(&of) || (flow_.labels(condition) & varies) == 0) return;
  const auto [if_true, if_false] = arms_of(of);
  const bool true_waits = sure_barrier(if_true) != nullptr;
  replace(condition, vote(*condition, sure_barrier(true_waits ? if_true : if_false),
                          true_waits ? "_ck_true_waits" : "_ck_false_waits",
                          (isa<SwitchStmt>(of) ? "(" : "!!(") + text(condition) + ")"));
}

/// A jump stops at the first meeting point on its way.
std::string Rewriter::jump_to(int target, bool continues) {
  for (int index = static_cast<int>(frames_.size()) - 1; index > target || (index == target && continues);
       --index) {
    Frame& frame = frames_[index];
    if (frame.number == 0) continue;
    if (index != target) frame.leaving.insert(target);
    return fmt::format("{{ {} = {}; goto _ck_meet_{}; }}", pending_jump_, index == target ? 0 : target + 2,
                       frame.number);
  }
  const std::string done = pending_jump_.empty() ? "" : pending_jump_ + " = 0; ";
  if (target != whole_function) return "{ " + done + (continues ? "continue; }" : "break; }");
  return function_ == &kernel_ ? "goto _ck_exit;" : "return " + result_ + ";";
}

void Rewriter::jump(const Stmt& jump) {
  const auto* exit = dyn_cast<ReturnStmt>(&jump);
  const Expr* value = exit == nullptr ? nullptr : exit->getRetValue();
  const bool is_put_off = llvm::any_of(frames_, [](const Frame& frame) { return frame.number != 0; });
  std::string first;
  if (value != nullptr) {
    expression(value,
               value->getType()->isArithmeticType() || value->getType()->isVectorType() ? followed : lost);
    first = "_ck->garbage = 0; ";
    if (!is_put_off && function_ != &kernel_) return replace(&jump, "{ " + first + text(&jump) + "}");
    if (result_.empty() && !value->getType()->isVoidType())
      result_ = temporary(spelling_of(function_->getReturnType()));
    first += (result_.empty() ? "" : result_ + " = ") + text(value) + "; ";
  }
  replace(&jump, "{ " + first + jump_to(target_of(jump), isa<ContinueStmt>(jump)) + " }");
}

/// Closes the innermost frame, which `statement` is the text of.
void Rewriter::leave_frame(const Stmt* statement) {
  const Frame frame = frames_.back();
  frames_.pop_back();
  if (frame.number == 0) return;
  std::string dispatch;
  for (const int target : frame.leaving) {
    const bool continues = target != whole_function && frames_[target].is_body;
    dispatch += fmt::format("if ({} == {}) {}\n", pending_jump_, target + 2, jump_to(target, continues));
  }
  if (!dispatch.empty()) {
    const Stmt* barrier = frame.is_body ? nullptr : exits_[statement].barrier;
    dispatch = fmt::format("if (({} = {})) {{ {} }}", pending_jump_,
                           vote(*statement, barrier, "_ck_false_waits", pending_jump_), dispatch);
  }
  const unsigned begin = begin_of(statement);
  const unsigned end = end_of(statement) + (isa<Expr>(statement) ? 1 : 0);
  replace(begin, end,
          fmt::format("{{ {0} = _ck_split; {1} _ck_meet_{2}: _ck_split = {0}; {3} }}", temporary("uint"),
                      text(begin, end), frame.number, dispatch));
}

void Rewriter::construct(const Stmt& construct) {
  const auto enter = [&](bool is_body) {
    const bool meets = meeting_points_.contains({&construct, is_body});
    if (meets && pending_jump_.empty()) pending_jump_ = temporary("uint", "0");
    frames_.push_back({&construct, is_body, meets ? ++names_made_ : 0});
  };
  enter(false);
  if (const auto* branch = dyn_cast<IfStmt>(&construct)) {
    condition(branch->getCond(), construct);
    statement(branch->getThen());
    statement(branch->getElse());
  } else if (const auto* choice = dyn_cast<SwitchStmt>(&construct)) {
    condition(choice->getCond(), construct);
    statement(choice->getBody());
  } else {
    if (const auto* loop = dyn_cast<ForStmt>(&construct)) {
      statement(loop->getInit());
      condition(loop->getCond(), construct);
      // A counter that steps by one meets its bound before it overflows.
      const auto* step = dyn_cast_or_null<UnaryOperator>(loop->getInc());
      if (step == nullptr || !isa<DeclRefExpr>(step->getSubExpr()) ||
          is_shared(step->getSubExpr()->getType()))
        expression(loop->getInc(), dropped);
    } else {
      condition(isa<WhileStmt>(construct) ? cast<WhileStmt>(construct).getCond()
                                          : cast<DoStmt>(construct).getCond(),
                construct);
    }
    enter(true);
    statement(body_of(&construct));
    leave_frame(body_of(&construct));
  }
  leave_frame(&construct);
}

void Rewriter::statement(const Stmt* statement) {
  if (statement == nullptr) return;
  if (const auto* value = dyn_cast<Expr>(statement)) return expression(value, dropped);
  if (const auto* declarations = dyn_cast<DeclStmt>(statement)) return declare(*declarations);
  if (const auto* code = dyn_cast<GCCAsmStmt>(statement)) return assembly(*code);
  if (const auto* label = dyn_cast<SwitchCase>(statement)) return this->statement(label->getSubStmt());
  if (isa<ReturnStmt, BreakStmt, ContinueStmt>(statement)) return jump(*statement);
  if (is_loop(statement) || isa<IfStmt, SwitchStmt>(statement)) return construct(*statement);
  if (isa<GotoStmt>(statement) && llvm::any_of(frames_, [](const Frame& frame) { return frame.number != 0; }))
    note_gap(*statement, "barrier divergence after the goto");
  if (isa<AttributedStmt>(statement) && unit_->token_numbers.count(statement->getBeginLoc()) != 0) {
    // A hint to unroll must be followed by a loop, which may no longer be so.
    const unsigned hint = unit_->token_at(statement->getBeginLoc());
    if (unit_->tokens[hint].starts_with("__attribute")) replace(hint, begin_of(statement), "");
  }
  for (const Stmt* child : statement->children()) this->statement(child);
}

}  // namespace cltally::check
