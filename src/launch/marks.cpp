// A lineage may hold the last reference to a buffer, even to this one, so none is released under the lock.
#include "launch/marks.hpp"

namespace cltally::detail {

void Marks::find(ByteRange range, std::vector<std::shared_ptr<Lineage>>& found) const {
  if (empty() || range.first == range.end) return;
  const std::scoped_lock lock(mutex_);
  for (auto at = marks_.upper_bound(range.first); at != marks_.end() && at->second.first < range.end; ++at)
    found.push_back(at->second.writer);
}

void Marks::assign(ByteRange range, const std::shared_ptr<Lineage>& writer) {
  if ((empty() && !writer) || range.first == range.end) return;
  std::vector<std::shared_ptr<Lineage>> replaced;
  const std::scoped_lock lock(mutex_);
  for (auto at = marks_.upper_bound(range.first); at != marks_.end() && at->second.first < range.end;) {
    Mark& mark = at->second;
    if (mark.first < range.first) marks_.emplace(range.first, mark);
    if (at->first > range.end) {
      mark.first = range.end;
      break;
    }
    replaced.push_back(std::move(mark.writer));
    at = marks_.erase(at);
  }
  if (writer) marks_.emplace(range.end, Mark{range.first, writer});
  empty_ = marks_.empty();
}

void Marks::erase(ByteRange range, const Lineage* writer) {
  std::shared_ptr<Lineage> erased;
  const std::scoped_lock lock(mutex_);
  for (auto at = marks_.upper_bound(range.first); at != marks_.end() && at->second.first < range.end;) {
    if (at->second.writer.get() == writer) {
      erased = at->second.writer;
      at = marks_.erase(at);
    } else {
      ++at;
    }
  }
  empty_ = marks_.empty();
}

void Marks::clear() { assign({0, UINT64_MAX}, nullptr); }

}  // namespace cltally::detail
