#include "session.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <numeric>
#include <tuple>

#include "cltally/error.hpp"
#include "io/array_loader.hpp"
#include "io/errors.hpp"
#include "system/system.hpp"

namespace cltally::cli {
namespace {

void refuse_overwriting(const std::optional<std::string>& argument, const std::string& output) {
  if (!argument || output == "-") return;
  const std::string input = split_argument(*argument).path;
  std::error_code ignored;
  const std::filesystem::path target = system::as_path(output);
  if (std::filesystem::is_regular_file(target, ignored) &&
      (input == "-" ? system::is_standard_input(target)
                    : std::filesystem::equivalent(system::as_path(input), target, ignored))) {
    throw RunError(fmt::format("-o {} would replace a file that is being read; write to another name",
                               printable(output)));
  }
}

void remove_empty_rows(HostArray& array) { array.remove_rows(std::vector(array.empty_rows)); }

}  // namespace

Session::Session(const Request& request, bool array_is_index) : request_(request), writer_(request.output) {
  for (const auto& argument :
       {std::optional(request.array), request.through, request.weights, request.edges, request.grouped}) {
    refuse_overwriting(argument, request.output);
  }
  ArrayLoader loader(request.text);
  if (request.grouped) {
    std::tie(keys_, values_) = loader.keyed(request.array, *request.grouped);
  } else if (request.weights) {
    HostArray& weighed = array_is_index ? indices_.emplace() : values_;
    std::tie(weighed, weights_) = loader.weighted(request.array, array_is_index, *request.weights);
  } else if (array_is_index) {
    remove_empty_rows(indices_.emplace(loader.indices(request.array)));
  } else if (request.through) {
    values_ = loader.values_to_look_up(request.array);
    remove_empty_rows(indices_.emplace(loader.indices(*request.through)));
  } else {
    values_ = loader.values(request.array);
  }
  if (request.edges) {
    edges_ = loader.values(*request.edges);
    edges_.fetch_all();
    remove_empty_rows(edges_);
  }
  for (const std::string& note : loader.take_notes()) fmt::print(stderr, "cltally: note: {}\n", note);
}

Session::~Session() {
  try {
    if (queue_) queue_->finish();
  } catch (const Error&) {
    // A failed queue runs nothing more, and the command has met or is reporting that failure itself.
  }
}

const Queue& Session::queue() { return queue_ ? *queue_ : queue_.emplace(request_.queue); }

AnyArray Session::on_device(HostArray& array) {
  array.fetch_all();
  return AnyArray::borrow(queue(), array.scalar, array.data, array.size);
}

HostInput Session::values() {
  remove_empty_rows(values_);
  return values_.input();
}

AnyInput Session::gathered_values() {
  return gather(on_device(values_), on_device(indices_.value()),
                {.base = request_.base, .out_of_range = request_.out_of_range});
}

AnyInput Session::values_in_their_rows() {
  const AnyArray values = on_device(values_);
  if (values_.empty_rows.empty()) return values;
  std::vector<std::int64_t> rows(values_.size);
  std::iota(rows.begin(), rows.end(), std::int64_t{0});
  for (const std::uint64_t row : values_.empty_rows) rows[row] = -1;
  return gather(values, to_device(queue(), rows), {.out_of_range = OutOfRange::drop});
}

void Session::write(const AnyArray& result) const {
  result.wait();  // A bad index must surface before anything is written, also if the result is empty.
  writer_.write_array(result.type().scalar(), result.size(),
                      [&](std::uint64_t first, std::uint64_t count, void* destination) {
                        result.slice(first, count).read(destination);
                      });
}

}  // namespace cltally::cli
