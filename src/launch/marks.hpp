// Which call last wrote each part of a buffer, kept only while that call may have an error to report.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace cltally::detail {

struct Lineage;

struct ByteRange {
  std::uint64_t first;
  std::uint64_t end;
};

class Marks {
 public:
  [[nodiscard]] bool empty() const noexcept { return empty_; }
  /// Appends those that overlap the range.
  void find(ByteRange range, std::vector<std::shared_ptr<Lineage>>& found) const;
  /// Replaces what the range had. Null leaves it without a mark.
  void assign(ByteRange range, const std::shared_ptr<Lineage>& writer);
  /// Removes what is left of one writer's mark on the range.
  void erase(ByteRange range, const Lineage* writer);
  void clear();

 private:
  struct Mark {
    std::uint64_t first;
    std::shared_ptr<Lineage> writer;
  };

  mutable std::mutex mutex_;
  /// By their ends. They do not overlap.
  std::map<std::uint64_t, Mark> marks_;
  std::atomic<bool> empty_ = true;
};

}  // namespace cltally::detail
