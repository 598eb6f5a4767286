// Boost.Compute's select, partition, unique and sorts, of 32-bit integers.
#pragma once

#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/partition_copy.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/algorithm/unique_copy.hpp>
#include <boost/compute/lambda.hpp>

#include "boost_trial.hpp"

namespace bench {

class Rearranging : public BoostTrial<std::int32_t> {
 public:
  Rearranging(const compute::command_queue& queue, const Task& task)
      : BoostTrial(queue, task.is("unique") ? task.index : task.values, task.size, task.size) {}
};

class Select final : public Rearranging {
 public:
  using Rearranging::Rearranging;

  void call() override {
    length_ =
        compute::copy_if(in_.begin(), in_.end(), out_.begin(), compute::lambda::_1 < 0, queue_).get_index();
  }
};

class Unique final : public Rearranging {
 public:
  using Rearranging::Rearranging;

  void call() override {
    length_ = compute::unique_copy(in_.begin(), in_.end(), out_.begin(), queue_).get_index();
  }
};

/// The sorts work in place, so a call first copies its input.
class Sort final : public Rearranging {
 public:
  using Rearranging::Rearranging;

  void call() override {
    compute::copy(in_.begin(), in_.end(), out_.begin(), queue_);
    compute::sort(out_.begin(), out_.end(), queue_);
  }
};

class WithTwoOutputs : public Rearranging {
 public:
  WithTwoOutputs(const compute::command_queue& queue, const Task& task)
      : Rearranging(queue, task), other_(queue, task.size), other_length_(task.size) {}

  void poison() override {
    out_.poison();
    other_.poison();
  }

  std::uint64_t fetch(void* out) override {
    return out_.read(out, length_) + other_.read(out, other_length_, length_);
  }

 protected:
  BoostArray<std::int32_t> other_;
  std::uint64_t other_length_;
};

class Partition final : public WithTwoOutputs {
 public:
  using WithTwoOutputs::WithTwoOutputs;

  void call() override {
    const auto ends = compute::partition_copy(in_.begin(), in_.end(), out_.begin(), other_.begin(),
                                              compute::lambda::_1 < 0, queue_);
    length_ = ends.first.get_index();
    other_length_ = ends.second.get_index();
  }
};

class SortPairs final : public WithTwoOutputs {
 public:
  SortPairs(const compute::command_queue& queue, const Task& task)
      : WithTwoOutputs(queue, task), values_(queue, task.size, task.index) {}

  void call() override {
    compute::copy(in_.begin(), in_.end(), out_.begin(), queue_);
    compute::copy(values_.begin(), values_.end(), other_.begin(), queue_);
    compute::sort_by_key(out_.begin(), out_.end(), other_.begin(), queue_);
  }

 private:
  BoostArray<std::int32_t> values_;
};

/// Returns null if the job is of another kind.
inline std::unique_ptr<Trial> prepare_rearranging(const compute::command_queue& queue, const Task& task) {
  if (task.is("select")) return std::make_unique<Select>(queue, task);
  if (task.is("partition")) return std::make_unique<Partition>(queue, task);
  if (task.is("unique")) return std::make_unique<Unique>(queue, task);
  if (task.is("sort")) return std::make_unique<Sort>(queue, task);
  if (task.is("sort_pairs")) return std::make_unique<SortPairs>(queue, task);
  return nullptr;
}

}  // namespace bench
