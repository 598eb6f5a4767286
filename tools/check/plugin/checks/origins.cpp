#include "check/plugin/checks/origins.hpp"

#include <fmt/format.h>

#include <limits>

namespace cltally::check {
namespace {

void explain(Finding& finding, Space space) {
  if (space == Space::global) {
    finding.why =
        "A new buffer holds whatever was in that memory before. It is often zero on the first run only.";
    finding.fix =
        "Give every element a value before the launch, with clEnqueueFillBuffer, clEnqueueWriteBuffer or "
        "CL_MEM_COPY_HOST_PTR. If you do, check the size in bytes.";
  } else if (space == Space::local) {
    finding.why = "Local memory is not cleared: it holds what an earlier work-group left there.";
    finding.fix =
        "Write every element that will be read, also in work-items beyond the end of the data, then call "
        "barrier(CLK_LOCAL_MEM_FENCE).";
  } else {
    finding.why = "A private variable starts with an arbitrary value, not with zero.";
    finding.fix = "Give it a value where it is declared, or on every path that leads to the use.";
  }
}

}  // namespace

Origins& origins() {
  static auto& instance = *new Origins;
  return instance;
}

template <typename Describe>
Mark Origins::intern(const Launch& launch, const llvm::Instruction& read, const llvm::Value& variable,
                     Describe describe) {
  Mark& mark = marks_of_launch_[{&read, &variable}];
  if (mark != defined) return mark;
  const std::string name = source_name(variable);
  const std::string key = launch.key_for(Kind::uninitialized, name, std::to_string(line_of(read)));
  if (const auto known = marks_.find(key); known != marks_.end()) return mark = known->second;
  if (origins_.size() + first_origin > std::numeric_limits<Mark>::max()) {
    journal().add_obstacle("origins",
                           "too many different lines read uninitialised memory to follow them all");
    return mark = follow_on;
  }

  Origin& origin = origins_.emplace_back();
  origin.key = key;
  if (&variable != &read) origin.row_lengths = row_lengths_of(variable);
  origin.draft.kernel = launch.kernel;
  origin.draft.variable = name;
  origin.draft.replacement = launch.facts.replacement;
  origin.draft.cause = "never written";
  describe(origin.draft);
  return mark = marks_[key] = first_origin + origins_.size() - 1;
}

Mark Origins::note_read(const Launch& launch, const Access& access, std::int64_t offset) {
  const Variable& variable = access.variable;
  const Mark mark = intern(launch, *access.site.instruction, *variable.value, [&](Finding& draft) {
    draft.excerpts = {quote(*access.site.instruction, "read here before anything wrote it")};
    draft.in_local_memory = variable.space == Space::local;
    explain(draft, variable.space);
  });
  if (mark < first_origin) return mark;
  Origin& origin = origins_[mark - first_origin];
  origin.length = variable.is_scalar() ? 0 : variable.length();
  origin.index = variable.index_at(offset);
  origin.work_item = launch.global_id(access.item.serial);
  return mark;
}

Mark Origins::note_unset_variable(const Launch& launch, const llvm::Instruction& unset, const Item& item) {
  const Mark mark = intern(launch, unset, unset, [&](Finding& draft) {
    draft.excerpts = {quote(unset, "declared here without a value")};
    explain(draft, Space::private_);
  });
  if (mark >= first_origin) origins_[mark - first_origin].work_item = launch.global_id(item.serial);
  return mark;
}

void Origins::record(Origin& origin, const llvm::Instruction* use, const char* how) {
  Finding& finding = journal().record(origin.key, Kind::uninitialized, [&](Finding& fresh) {
    Finding& draft = origin.draft;
    draft.kind = fresh.kind;
    draft.count = fresh.count;
    draft.sequence = fresh.sequence;
    fresh = draft;
    const std::string id = fmt::format("{}", fmt::join(origin.work_item, ", "));
    const std::string element =
        origin.length == 0
            ? ""
            : fmt::format("{} (of {})", subscripts_for(origin.index, origin.row_lengths), origin.length);
    fresh.summary =
        fmt::format("work-item {} reads {}{} before anything wrote it, and the value {}",
                    origin.work_item.size() == 1 ? id : "(" + id + ")", fresh.variable, element, how);
    if (use != nullptr && line_of(*use) != fresh.line()) {
      fresh.excerpts.push_back(quote(*use, fmt::format("the value {} here", how)));
    }
  });
  finding.indices.include(origin.index);
  include_work_item(finding, origin.work_item);
}

void Origins::report(Mark mark, const llvm::Instruction* use, const char* how) {
  if (mark < first_origin || origins_[mark - first_origin].caused_by_race) return;
  Origin& origin = origins_[mark - first_origin];
  origin.used = true;
  journal().set_withdrawn(origin.key, false);
  // Copies were counted when they were made.
  if (use != nullptr || !journal().stands(origin.key)) record(origin, use, how);
}

void Origins::report_copy(Mark mark, const llvm::Instruction& use, Buffer& buffer) {
  if (mark < first_origin || origins_[mark - first_origin].caused_by_race) return;
  record(origins_[mark - first_origin], &use, "is stored in a buffer");
  buffer.copied_garbage.insert(mark);
}

void Origins::buffer_is_read(Buffer& buffer) {
  for (const Mark mark : buffer.copied_garbage) {
    const Origin& origin = origins_[mark - first_origin];
    if (!origin.used) journal().set_withdrawn(origin.key, true);
  }
  buffer.copied_garbage.clear();
}

void Origins::blame_race(Mark mark) {
  if (mark < first_origin) return;
  origins_[mark - first_origin].caused_by_race = true;
  journal().set_withdrawn(origins_[mark - first_origin].key, true);
}

}  // namespace cltally::check
