// What C's handles hold, and C's arguments as C++'s.
#pragma once

#include <optional>
#include <variant>

#include "boundary.hpp"
#include "cltally/cltally.h"
#include "cltally/histogram.hpp"
#include "cltally/scatter.hpp"
#include "cltally/segments.hpp"
#include "cltally/summary.hpp"

namespace cltally::detail::c_api {

/// A result that is on the host already, read as a Future is.
template <class T>
struct Ready {
  [[nodiscard]] const T& get() const { return value; }
  void wait() const {}
  [[nodiscard]] Event event() const { return {}; }

  T value;
};

using AnyFuture = std::variant<Future<Value>, Future<std::optional<Value>>, FutureExtremum<Value>,
                               Future<Summary<Value>>, Ready<Value>, Ready<std::optional<Extremum<Value>>>>;

}  // namespace cltally::detail::c_api

struct cltally_queue {
  cltally::Queue held;
};

struct cltally_array {
  std::variant<cltally::AnyArray, cltally::AnyInput> held;
};

struct cltally_edges {
  cltally::Edges held;
};

struct cltally_future {
  cltally::detail::c_api::AnyFuture held;
};

struct cltally_selection {
  cltally::Selection held;
};

namespace cltally::detail::c_api {

Type type_from(cltally_type code, const char* argument = "type");
std::optional<Type> optional_type(cltally_type code);
cltally_type code_of(Type type);
std::optional<Value> optional_value(const cltally_value& value, const char* argument);
/// Refuses host memory of `bytes` unless it holds `size` elements.
void require_room(std::size_t bytes, Type type, std::uint64_t size);

inline const Queue& queue_of(const cltally_queue* queue) { return required(queue, "queue").held; }

AnyInput input_of(const cltally_array* array, const char* argument);
const AnyArray& stored(const cltally_array* array, const char* argument);
std::optional<AnyInput> optional_input(const cltally_array* array);
std::optional<AnyArray> optional_stored(const cltally_array* array, const char* argument);

Expression expression_of(const cltally_expression* expression, const char* argument);
Operator operator_of(const cltally_operator* op, const char* argument);
Layout layout_from(const cltally_layout& layout);
Segments segments_of(const cltally_segments* segments);
Reduction reduction_of(cltally_reduction op, const char* argument);
ScatterOptions scatter_options_of(const cltally_scatter_options& given);
WaitList wait_list_of(const cltally_wait_list& after);
Precision precision_of(cltally_precision precision);
OutOfRange out_of_range_of(cltally_out_of_range choice);

inline std::optional<std::uint64_t> optional_count(std::uint64_t count, int is_given) {
  return count != 0 || is_given != 0 ? std::optional(count) : std::nullopt;
}

inline std::uint64_t one_by_default(std::uint64_t count) { return count != 0 ? count : 1; }

}  // namespace cltally::detail::c_api
