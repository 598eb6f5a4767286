#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace cltally::check {

/// What a byte holds: a proper value, nothing yet, or garbage. Values from `first_origin` on number the
/// uninitialised read that the garbage came from.
using Mark = std::uint16_t;
inline constexpr Mark defined = 0;
inline constexpr Mark unwritten = 1;
inline constexpr Mark follow_on = 2;  ///< Garbage from a fault that is already reported.
inline constexpr Mark first_origin = 3;

/// One Mark for each byte of an allocation. It takes no memory while all are alike.
class Shadow {
 public:
  void reset(std::size_t size, Mark mark) {
    size_ = size;
    uniform_ = mark;
    marks_.clear();
  }

  Mark at(std::size_t offset) const { return marks_.empty() ? uniform_ : marks_[offset]; }

  bool is_defined(std::size_t offset, std::size_t size) const {
    if (marks_.empty()) return uniform_ == defined;
    return std::all_of(marks_.data() + offset, marks_.data() + offset + size,
                       [](Mark m) { return m == defined; });
  }

  bool any_defined(std::size_t offset, std::size_t size) const {
    if (marks_.empty()) return uniform_ == defined;
    return std::find(marks_.data() + offset, marks_.data() + offset + size, defined) !=
           marks_.data() + offset + size;
  }

  void fill(std::size_t offset, std::size_t size, Mark mark) {
    if (size == size_) return reset(size, mark);
    if (marks_.empty() && mark == uniform_) return;
    if (marks_.empty()) marks_.assign(size_, uniform_);
    std::fill_n(marks_.data() + offset, size, mark);
  }

  void copy(std::size_t offset, const Shadow& source, std::size_t source_offset, std::size_t size) {
    if (source.marks_.empty()) return fill(offset, size, source.uniform_);
    for (std::size_t i = 0; i < size; ++i) fill(offset + i, 1, source.at(source_offset + i));
  }

 private:
  std::size_t size_ = 0;
  Mark uniform_ = defined;
  std::vector<Mark> marks_;
};

}  // namespace cltally::check
