// An input is a tree of these. Each stands for a file in kernels/operands that defines its functions.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cltally/input.hpp"

namespace cltally::detail {

using Node = std::shared_ptr<const InputNode>;

struct InputNode {
  struct Part {
    /// The part of input "term" that is called "ids" becomes input "term_ids".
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
  std::optional<Expression> expression{};
  /// The expression's value counts only as true or false.
  bool is_predicate = false;
  /// For a gather.
  std::optional<GatherOptions> gather{};

  /// Null if there is no such part.
  [[nodiscard]] const InputNode* part(std::string_view name) const;
  /// The type of the ids that the elements were gathered through.
  [[nodiscard]] std::optional<Type> id_type() const;
  /// The size of the widest element that loading one of its own passes through.
  [[nodiscard]] std::size_t widest() const;
  /// Whether it is computed from positions alone.
  [[nodiscard]] bool is_positions() const;
};

Node node_of(const AnyInput& input);
Node predicate_node(const Node& source, Expression expression);
/// `source` itself if it is not a vector.
Node lane_node(const Node& source, unsigned lane);
Node ones_node(std::uint64_t size);

/// Throws UsageError, naming the argument, unless the type is a scalar integer and the base 0 or 1.
void require_indices(Type type, int base, const std::string& argument);

}  // namespace cltally::detail
