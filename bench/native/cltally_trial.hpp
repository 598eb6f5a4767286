// What cltally's jobs share: their inputs, the trial that runs a call, and the reading of its result.
#pragma once

#include <cltally/cltally.hpp>
#include <cstring>
#include <optional>
#include <vector>

#include "contestant.hpp"

namespace bench {

using cltally::AnyArray;
using cltally::Queue;

/// Each returns null if the job is of another kind.
std::unique_ptr<Trial> prepare_segments(const Queue& queue, const Task& task);
std::unique_ptr<Trial> prepare_rearranging(const Queue& queue, const Task& task);
std::unique_ptr<Trial> prepare_append(const Queue& queue, const Task& task);
std::unique_ptr<Trial> prepare_user_code(const Queue& queue, const Task& task);

inline void check(cl_int status, const std::string& call) {
  if (status != CL_SUCCESS) throw std::runtime_error(call + ": " + std::to_string(status));
}

inline AnyArray upload_values(const Queue& queue, const Task& task) {
  const auto type = with_type(task.type, [](auto zero) { return cltally::type_of<decltype(zero)>(); });
  return AnyArray::copy(queue, type, task.values, task.size);
}

inline AnyArray upload_index(const Queue& queue, const Task& task) {
  return AnyArray::copy(queue, cltally::Scalar::i32, task.index, task.size / task.columns);
}

/// A task counts a struct in 32-bit words.
inline std::uint64_t length_of(cltally::Type type) { return type.is_struct() ? type.size() / 4 : 1; }

inline std::uint64_t read_result(const AnyArray& array, void* out) {
  array.read(out);
  return array.size() * length_of(array.type());
}

inline std::uint64_t read_result(const cltally::Selection& selection, void* out) {
  if (selection.needed() != selection.count()) throw std::runtime_error("more matches than elements");
  return read_result(selection.kept(), out);
}

inline std::uint64_t read_result(const cltally::Future<cltally::Value>& total, void* out) {
  const cltally::Value value = total.get();
  std::memcpy(out, value.data(), value.type().size());
  return length_of(value.type());
}

inline std::uint64_t read_result(const cltally::FutureExtremum<cltally::Value>& extremum, void* out) {
  const auto found = extremum.get();
  if (!found) return 0;
  std::memcpy(out, &found->position, sizeof found->position);
  return 1;
}

/// For two results of 32-bit elements.
template <class Result>
std::uint64_t read_both(const Result& first, const Result& second, void* out) {
  const std::uint64_t length = read_result(first, out);
  return length + read_result(second, static_cast<std::int32_t*>(out) + length);
}

inline std::uint64_t read_result(const cltally::Partitioned& sides, void* out) {
  return read_both(sides.matching, sides.rest, out);
}

inline std::uint64_t read_result(const cltally::SortedPairs<AnyArray, AnyArray>& sorted, void* out) {
  return read_both(sorted.keys, sorted.values, out);
}

struct TwoColumns {
  cltally::Selection selection;
};

inline std::uint64_t read_result(const TwoColumns& runs, void* out) {
  if (runs.selection.needed() != runs.selection.count()) throw std::runtime_error("more runs than elements");
  return read_both(runs.selection.kept(0), runs.selection.kept(1), out);
}

template <class Call>
class CltallyTrial final : public Trial {
 public:
  CltallyTrial(Queue queue, std::vector<AnyArray> outputs, Call call)
      : queue_(std::move(queue)), outputs_(std::move(outputs)), call_(std::move(call)) {}

  void call() override { result_.emplace(call_()); }
  void wait() override { queue_.finish(); }

  void poison() override {
    for (const AnyArray& out : outputs_) {
      const std::size_t element = out.type().size();
      const std::vector<unsigned char> pattern(element, poison_byte);
      check(clEnqueueFillBuffer(queue_.native(), out.native(), pattern.data(), element,
                                out.offset() * element, out.size() * element, 0, nullptr, nullptr),
            "clEnqueueFillBuffer");
    }
  }

  std::uint64_t fetch(void* out) override { return result_ ? read_result(*result_, out) : 0; }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return static_cast<std::int64_t>(queue_.usage().peak_scratch_bytes);
  }

 private:
  Queue queue_;
  std::vector<AnyArray> outputs_;
  Call call_;
  std::optional<std::invoke_result_t<Call>> result_;
};

template <class Call>
std::unique_ptr<Trial> trial(const Queue& queue, std::vector<AnyArray> outputs, Call call) {
  return std::make_unique<CltallyTrial<Call>>(queue, std::move(outputs), std::move(call));
}

}  // namespace bench
