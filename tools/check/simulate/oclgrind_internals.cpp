#include "check/simulate/oclgrind_internals.hpp"

#include <oclgrind/Context.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkItem.h>

#include <memory>

namespace cltally::check {
namespace {
using oclgrind::Context;
using oclgrind::TypedValue;
using oclgrind::WorkItem;

// An explicit instantiation may name a private member. Each defines `member_of` for the member's type.
template <typename Member>
struct Of {};
oclgrind::PluginList& member_of(Context& owner, Of<oclgrind::PluginList>);
oclgrind::MemoryPool& member_of(WorkItem& owner, Of<oclgrind::MemoryPool>);
oclgrind::TypedValueMap& member_of(WorkItem& owner, Of<oclgrind::TypedValueMap>);
std::vector<TypedValue>& member_of(WorkItem& owner, Of<std::vector<TypedValue>>);

template <typename Owner, typename Member, Member Owner::*member>
struct Expose {
  friend Member& member_of(Owner& owner, Of<Member> /*which*/) { return owner.*member; }
};
template struct Expose<Context, oclgrind::PluginList, &Context::m_plugins>;
template struct Expose<WorkItem, oclgrind::MemoryPool, &WorkItem::m_pool>;
template struct Expose<WorkItem, oclgrind::TypedValueMap, &WorkItem::m_phiTemps>;
template struct Expose<WorkItem, std::vector<TypedValue>, &WorkItem::m_values>;

}  // namespace

void remove_built_in_plugins(Context& context) {
  member_of(context, Of<oclgrind::PluginList>()).remove_if([](const oclgrind::PluginEntry& entry) {
    const auto [plugin, is_built_in] = entry;
    if (is_built_in) delete plugin;
    return is_built_in;
  });
}

void free_old_results(const WorkItem& item) {
  auto& owner = const_cast<WorkItem&>(item);
  const auto move_to = [&owner](oclgrind::MemoryPool& pool) {
    for (TypedValue& value : member_of(owner, Of<std::vector<TypedValue>>())) {
      if (value.data != nullptr) value = pool.clone(value);
    }
    for (auto& [phi, value] : member_of(owner, Of<oclgrind::TypedValueMap>())) value = pool.clone(value);
  };
  // A pool can be neither emptied nor moved, so the values wait in another while it is made anew.
  oclgrind::MemoryPool& pool = member_of(owner, Of<oclgrind::MemoryPool>());
  oclgrind::MemoryPool waiting_room;
  move_to(waiting_room);
  std::destroy_at(&pool);
  std::construct_at(&pool);
  move_to(pool);
}

}  // namespace cltally::check
