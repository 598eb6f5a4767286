#include "check/simulate/checks/origins.hpp"

#include <fmt/core.h>

#include <limits>

namespace cltally::check {

Origins& origins() {
  static auto& instance = *new Origins;
  return instance;
}

Origins::Origin* Origins::intern(const Launch& launch, const llvm::Instruction& at,
                                 const llvm::Value* variable, const Item& item, Mark& mark, bool& is_new) {
  Mark& known = marks_of_launch_[{&at, variable}];
  is_new = known == defined;
  if (is_new) {
    const std::string name = variable == nullptr ? at.getOpcodeName() : source_name(*variable);
    const std::string key = launch.key_for(name, fmt::format("garbage {}", line_of(at)));
    if (!marks_.contains(key) && origins_.size() + first_origin > std::numeric_limits<Mark>::max()) {
      journal().add_obstacle("origins",
                             "too many different lines read uninitialised memory to follow them all");
      known = follow_on;
    } else {
      if (marks_.try_emplace(key, first_origin + origins_.size()).second) origins_.emplace_back().key = key;
      known = marks_[key];
    }
  }
  mark = known;
  if (mark < first_origin) return nullptr;
  Origin& origin = origins_[mark - first_origin];
  origin.work_item = launch.global_id(item.serial);
  if (is_new) {
    origin.kernel = launch.kernel;
    origin.replacement = launch.facts.replacement;
    origin.launch = launch.queued->shape;
  }
  return &origin;
}

Mark Origins::note_read(const Launch& launch, const Access& access, std::int64_t offset) {
  Mark mark = defined;
  bool is_new = false;
  Origin* origin = intern(launch, *access.site.instruction, access.variable.value, access.item, mark, is_new);
  if (origin == nullptr) return mark;
  if (is_new) {
    const Buffer* buffer = access.variable.view.buffer.get();
    origin->fault = UnwrittenRead{access.variable.object(), launch.deed(access), 0, "", {}};
    origin->is_tail = buffer == nullptr ? access.variable.space == Space::local &&
                                              access.variable.shadow().any_defined(0, access.variable.size)
                                        : buffer->last_writing_launch != 0;
  }
  std::get<UnwrittenRead>(origin->fault).offset = offset;
  return mark;
}

Mark Origins::note_unset_variable(const Launch& launch, const llvm::Instruction& unset, const Item& item) {
  Mark mark = defined;
  bool is_new = false;
  if (Origin* origin = intern(launch, unset, &unset, item, mark, is_new); origin != nullptr && is_new) {
    Object variable;
    variable.name = source_name(unset);
    variable.space = Space::private_;
    variable.is_scalar = true;
    origin->fault = UnwrittenRead{variable, launch.deed(item, unset, Mode::read), 0, "", {}};
  }
  return mark;
}

Mark Origins::note_arithmetic(const Launch& launch, const llvm::Instruction& instruction, const Item& item,
                              UndefinedArithmetic fault) {
  Mark mark = defined;
  bool is_new = false;
  if (Origin* origin = intern(launch, instruction, nullptr, item, mark, is_new))
    origin->fault = std::move(fault);
  return mark;
}

Finding& Origins::record(Origin& origin, const llvm::Instruction* use, const char* how) {
  Finding& finding = journal().record(origin.key, [&] {
    const auto with_effect = [&](auto fault) {
      fault.deed.who = work_item(origin.work_item);
      fault.effect = how;
      if (use != nullptr) fault.use = quote(*use, "");
      return describe(fault);
    };
    Finding fresh = std::visit(with_effect, origin.fault);
    fresh.kernel = origin.kernel;
    fresh.launch = origin.launch;
    if (fresh.kind == Kind::uninitialized) fresh.replacement = origin.replacement;
    return fresh;
  });
  if (const auto* read = std::get_if<UnwrittenRead>(&origin.fault))
    finding.indices.include(read->object.index_at(read->offset));
  include_work_item(finding, origin.work_item);
  return finding;
}

void Origins::report(Mark mark, const llvm::Instruction* use, const char* how) {
  if (mark < first_origin || origins_[mark - first_origin].caused_by_race) return;
  Origin& origin = origins_[mark - first_origin];
  origin.used = true;
  journal().confirm(origin.key);
  // Stores were counted when they were made.
  if (use != nullptr || !journal().stands(origin.key)) record(origin, use, how);
}

void Origins::report_store(Mark mark, const llvm::Instruction& use, Buffer& buffer, bool is_computed) {
  if (mark < first_origin || origins_[mark - first_origin].caused_by_race) return;
  Origin& origin = origins_[mark - first_origin];
  record(origin, &use, is_computed ? "goes into a result" : "is stored in a buffer").is_warning =
      origin.is_tail && !origin.used;
  simulated_part(buffer).stored_garbage.insert(mark);
}

void Origins::buffer_is_read(Buffer& buffer) {
  for (const Mark mark : std::exchange(simulated_part(buffer).stored_garbage, {})) {
    const Origin& origin = origins_[mark - first_origin];
    if (!origin.used) journal().set_withdrawn(origin.key, true);
  }
}

void Origins::blame_race(Mark mark) {
  if (mark < first_origin) return;
  origins_[mark - first_origin].caused_by_race = true;
  journal().set_withdrawn(origins_[mark - first_origin].key, true);
}

}  // namespace cltally::check
