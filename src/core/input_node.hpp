// An input is a tree of these. Each stands for a file in kernels/operands that defines its functions.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cltally/view.hpp"

namespace cltally::detail {

using Node = std::shared_ptr<const InputNode>;

/// The indices from `base` to below `base + count`.
struct IndexRange {
  std::uint64_t count;
  std::uint32_t base;
};

struct InputNode {
  struct Part {
    /// The part of input "term" that is called "ids" becomes input "term_ids". Three names have a meaning:
    /// element i is made from element i of "source", or through element i of "ids" from "values".
    const char* name;
    Node node;
  };

  const char* file;
  Type type;
  std::uint64_t size;
  std::vector<Part> parts{};
  /// For a plain array, which the kernel sees as `data`.
  std::optional<AnyArray> array{};
  /// Run-time values and buffers that the file or the expression uses.
  std::vector<Argument> arguments{};
  /// Compile-time values: the file's ${name}.
  std::vector<std::pair<const char*, std::uint64_t>> constants{};
  std::optional<Expression> expression{};
  /// The expression's value counts only as true or false.
  bool is_predicate = false;
  /// For a gather whose ids must be in range.
  std::optional<IndexRange> checked_ids{};
  /// For a zip: what the expression calls the element of each part.
  std::vector<std::string> zipped{};
  /// For a view of the part "viewed". It has all its strides.
  std::optional<Layout> layout{};

  /// Null if there is no such part.
  [[nodiscard]] Node part(std::string_view name) const;
  /// The type of the ids that the elements were gathered through.
  [[nodiscard]] std::optional<Type> id_type() const;
  /// The size of the widest element that loading one of its own passes through.
  [[nodiscard]] std::size_t widest() const;
  /// Whether it is computed from positions alone.
  [[nodiscard]] bool is_positions() const;
  /// False only if every element is sure to be there.
  [[nodiscard]] bool may_have_absent() const;
  /// Whether an element can be absent without that being an error.
  [[nodiscard]] bool leaves_out() const;
};

Node make_node(InputNode node);
Node node_of(const AnyInput& input);
Node predicate_node(const Node& source, Expression expression);
/// `source`, absent wherever `partner`, of the same size, leaves an element out.
Node present_with(const Node& source, const Node& partner);
/// `source` itself if it is not a vector.
Node lane_node(const Node& source, unsigned lane);
Node ones_node(std::uint64_t size);
/// One element, for a program that needs an input only for its type.
Node zero_node(Type type);
/// 1 for each element that is present.
Node presence_node(const Node& source);
Node positions_node(Type type, std::uint64_t size);
/// `values` has rows of `columns` elements, and each id picks a whole row.
Node gather_node(const Node& values, const Node& ids, const GatherOptions& options,
                 std::uint64_t columns = 1);
/// The lanes of all elements, one after another.
Node flat_node(const Node& source);
AnyArray flat_array(const AnyArray& array);
/// Completes a node whose file includes operands/rows.cl.
Node in_rows(InputNode node, std::uint64_t columns);
/// See kernels/operands/quotient.cl.
inline std::uint64_t reciprocal_of(std::uint64_t divisor) { return divisor != 0 ? UINT64_MAX / divisor : 0; }

/// Throws UsageError, naming the argument, unless the type is a scalar integer and the base 0 or 1.
void require_indices(Type type, int base, const std::string& argument);

}  // namespace cltally::detail
