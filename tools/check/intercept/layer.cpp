// The layer between the program and an engine: every call passes a guard, and then any hook that checks it.
#include "check/intercept/guard.hpp"
#include "check/intercept/journal.hpp"

namespace cltally::check {
namespace {

Engine* the_engine = nullptr;

template <auto entry>
void guard(cl_icd_dispatch& table, const char* name) {
  using ThisGuard = Guard<entry, std::remove_reference_t<decltype(table.*entry)>>;
  if (table.*entry == nullptr) return;
  ThisGuard::name = name;
  ThisGuard::next = std::exchange(table.*entry, &ThisGuard::call);
}

}  // namespace

cl_icd_dispatch& driver() {
  static cl_icd_dispatch table;
  return table;
}

Engine& engine() { return *the_engine; }

void intercept(cl_icd_dispatch& table, Engine& engine) {
  the_engine = &engine;
  driver() = table;
  for (const auto hook :
       {hook_arguments, hook_events, hook_launches, hook_memory, hook_programs, hook_transfers})
    hook(table);
#define CLTALLY_ENTRY(name) guard<&cl_icd_dispatch::name>(table, #name);
#include "check/intercept/entry_points.inc"
#undef CLTALLY_ENTRY
  journal().show_call("");
}

}  // namespace cltally::check
