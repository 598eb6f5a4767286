#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include "cltally/error.hpp"
#include "core/access.hpp"
#include "core/input_node.hpp"
#include "core/types.hpp"
#include "core/user_text.hpp"

namespace cltally {
namespace detail {
namespace {

constexpr const char* positions_file = "operands/positions.cl";
constexpr const char* transform_file = "operands/transform.cl";
constexpr const char* truth_file = "operands/truth.cl";
constexpr const char* filter_file = "operands/filter.cl";
constexpr const char* take_file = "operands/take.cl";
constexpr const char* only_where_file = "operands/only_where.cl";
constexpr const char* skip_nan_file = "operands/skip_nan.cl";

/// Stops early, since inputs that share parts can stand for a tree of any size.
bool fits_in(const InputNode& node, std::size_t& room) {
  if (room == 0) return false;
  --room;
  return std::ranges::all_of(node.parts,
                             [&](const auto& part) { return !part.node || fits_in(*part.node, room); });
}

Node expression_node(const Node& source, Type type, Expression expression, bool is_predicate) {
  require_valid(expression);
  std::vector<Argument> arguments = std::move(expression.arguments);
  return make_node({.file = transform_file,
                    .type = type,
                    .size = source->size,
                    .parts = {{"source", source}},
                    .arguments = std::move(arguments),
                    .expression = std::move(expression),
                    .is_predicate = is_predicate});
}

/// Puts a step that takes no notice of positions beneath a view, so that a fold still sees the strides.
Node elementwise(InputNode step, const Node& source) {
  const Node viewed = source->layout ? source->part("viewed") : source;
  step.size = viewed->size;
  step.parts = {{"source", viewed}};
  if (!source->layout) return make_node(std::move(step));
  InputNode view = *source;
  view.type = step.type;
  view.parts = {{"viewed", make_node(std::move(step))}};
  return make_node(std::move(view));
}

Node array_node(const AnyArray& array) {
  const Type type = array.type();
  Node stored = make_node({.file = is_padded(type) ? "operands/struct_array.cl" : "operands/array.cl",
                           .type = type.is_boolean() ? Scalar::u8 : type,
                           .size = array.size(),
                           .array = array});
  if (!type.is_boolean()) return stored;
  return make_node({.file = truth_file, .type = type, .size = array.size(), .parts = {{"source", stored}}});
}

}  // namespace

Node InputNode::part(std::string_view name) const {
  const auto found = std::ranges::find_if(parts, [&](const Part& each) { return each.name == name; });
  return found != parts.end() ? found->node : nullptr;
}

std::optional<Type> InputNode::id_type() const {
  if (const Node ids = part("ids")) return ids->type;
  const Node source = part("source");
  return source ? source->id_type() : std::nullopt;
}

std::size_t InputNode::widest() const {
  std::size_t bytes = is_positions() ? 1 : bits_type(type).size();
  for (const auto& [name, node] : parts) {
    const std::string_view role = name;
    if (role == "source" || role == "ids" || role == "values" || role == "viewed" ||
        role.starts_with("other")) {
      bytes = std::max(bytes, node->widest());
    }
  }
  return bytes;
}

bool InputNode::is_positions() const { return std::string_view(file) == positions_file; }

bool InputNode::may_have_absent() const {
  if (array || is_positions()) return false;
  const std::string_view kind = file;
  const bool only_maps = kind == transform_file || kind == truth_file || !zipped.empty() || layout;
  return !only_maps ||
         std::ranges::any_of(parts, [](const Part& each) { return each.node->may_have_absent(); });
}

bool InputNode::leaves_out() const {
  const std::string_view kind = file;
  if (kind == filter_file || kind == take_file || kind == only_where_file || kind == skip_nan_file)
    return true;
  if (part("ids") && !checked_ids) return true;
  return std::ranges::any_of(parts, [](const Part& each) { return each.node->leaves_out(); });
}

Node present_with(const Node& source, const Node& partner) {
  if (partner == source || !partner->leaves_out()) return source;
  return make_node({.file = "operands/present_with.cl",
                    .type = source->type,
                    .size = source->size,
                    .parts = {{"source", source}, {"partner", partner}}});
}

Node make_node(InputNode node) {
  constexpr std::size_t max_steps = 256;
  if (std::size_t room = max_steps; !fits_in(node, room)) {
    throw UsageError("input: it is built in more than " + std::to_string(max_steps) + " steps");
  }
  return std::make_shared<const InputNode>(std::move(node));
}

Node node_of(const AnyInput& input) { return Access::node(input); }

Node predicate_node(const Node& source, Expression expression) {
  return expression_node(source, Scalar::u8, std::move(expression), true);
}

Node lane_node(const Node& source, unsigned lane) {
  require_numbers(source->type, "values");
  if (source->type.lanes() == 1) return source;
  return make_node({.file = "operands/lane.cl",
                    .type = source->type.scalar(),
                    .size = source->size,
                    .parts = {{"source", source}},
                    .arguments = {{"lane", Value(std::uint32_t{lane})}}});
}

Node ones_node(std::uint64_t size) {
  return make_node({.file = "operands/ones.cl", .type = Scalar::u8, .size = size});
}

Node zero_node(Type type) {
  return make_node({.file = "operands/initial.cl",
                    .type = type,
                    .size = 1,
                    .arguments = {{"value", Value(0).to(bits_type(type))}}});
}

Node presence_node(const Node& source) {
  return elementwise({.file = "operands/presence.cl", .type = Scalar::u8, .size = 0}, source);
}

Node positions_node(Type type, std::uint64_t size) {
  return make_node({.file = positions_file, .type = type, .size = size});
}

Node in_rows(InputNode node, std::uint64_t columns) {
  node.arguments.push_back({"columns", Value(columns)});
  node.arguments.push_back({"reciprocal", Value(reciprocal_of(columns))});
  node.constants.emplace_back("step", std::gcd(columns, std::uint64_t{4}));
  node.constants.emplace_back("is_long", std::max(node.size, columns) >= UINT32_MAX);
  return make_node(std::move(node));
}

Node gather_node(const Node& values, const Node& ids, const GatherOptions& options, std::uint64_t columns) {
  require_indices(ids->type, options.base, "ids");
  const IndexRange range = {values->size / columns, static_cast<std::uint32_t>(options.base)};
  InputNode node = {
      .file = columns == 1 ? "operands/gather.cl" : "operands/gather_rows.cl",
      .type = values->type,
      .size = ids->size * columns,
      .parts = {{"values", values}, {"ids", ids}},
      .arguments = {{"limit", Value(range.count)}, {"base", Value(range.base)}},
      .checked_ids = options.out_of_range == OutOfRange::error ? std::optional(range) : std::nullopt};
  return columns == 1 ? make_node(std::move(node)) : in_rows(std::move(node), columns);
}

AnyArray flat_array(const AnyArray& array) { return Access::flattened(array); }

Node flat_node(const Node& source) {
  require_numbers(source->type, "values");
  const unsigned lanes = source->type.lanes();
  if (lanes == 1) return source;
  if (source->array) return node_of(flat_array(*source->array));
  return make_node({.file = "operands/flat.cl",
                    .type = source->type.scalar(),
                    .size = source->size * lanes,
                    .parts = {{"vectors", source}},
                    .constants = {{"columns", lanes}}});
}

void require_indices(Type type, int base, const std::string& argument) {
  if (type.is_float() || type.lanes() != 1) {
    throw UsageError(argument + ": it must hold integers, not " + type.name());
  }
  if (base != 0 && base != 1) throw UsageError("base: " + std::to_string(base) + " is neither 0 nor 1");
}

}  // namespace detail

using detail::Access;

AnyInput::AnyInput(const AnyArray& array) : node_(detail::array_node(array)) {}

Type AnyInput::type() const noexcept { return node_->type; }
std::uint64_t AnyInput::size() const noexcept { return node_->size; }

void AnyInput::require_type(Type type) const {
  if (type != node_->type)
    throw UsageError("input: it yields " + node_->type.name() + ", not " + type.name());
}

AnyInput gather(const AnyArray& values, const AnyInput& ids, const GatherOptions& options) {
  detail::InputNode node = *detail::gather_node(detail::node_of(values), detail::node_of(ids), options);
  if (!detail::node_of(ids)->array) node.file = "operands/gather_present.cl";
  return Access::make<AnyInput>(detail::make_node(std::move(node)));
}

AnyInput transform(const AnyInput& input, Type type, Expression expression) {
  return Access::make<AnyInput>(
      detail::expression_node(detail::node_of(input), type, std::move(expression), false));
}

AnyInput generate(std::uint64_t size, Type type, Expression expression) {
  // Refused here too, before a count of lanes or columns can wrap the size round.
  detail::require_length(size, "size");
  const detail::Node positions = detail::positions_node(Scalar::u64, size);
  return Access::make<AnyInput>(detail::expression_node(positions, type, std::move(expression), false));
}

AnyInput zip(const std::vector<NamedInput>& inputs, Type type, Expression expression) {
  static constexpr std::array roles = {"source", "other1", "other2", "other3",
                                       "other4", "other5", "other6", "other7"};
  if (inputs.empty() || inputs.size() > roles.size()) {
    throw UsageError("inputs: a zip takes 1 to 8, not " + std::to_string(inputs.size()));
  }
  detail::InputNode node = {.file = "operands/zip.cl", .type = type, .size = inputs[0].input.size()};
  for (const auto& [name, input] : inputs) {
    if (input.size() != node.size) {
      throw UsageError("inputs: " + name + " has " + std::to_string(input.size()) + " elements, but " +
                       inputs[0].name + " has " + std::to_string(node.size));
    }
    node.parts.push_back({roles.at(node.parts.size()), detail::node_of(input)});
    node.zipped.push_back(name);
  }
  detail::require_valid(expression, node.zipped);
  node.arguments = std::exchange(expression.arguments, {});
  node.expression = std::move(expression);
  return Access::make<AnyInput>(detail::make_node(std::move(node)));
}

AnyInput filter(const AnyInput& input, Expression where) {
  detail::InputNode node = *detail::predicate_node(detail::node_of(input), std::move(where));
  node.file = detail::filter_file;
  node.type = input.type();
  return Access::make<AnyInput>(detail::make_node(std::move(node)));
}

AnyInput only_where(const AnyInput& input, const AnyInput& condition) {
  using namespace detail;
  require_indices(condition.type(), 0, "condition");
  require_same_size("condition", condition.size(), "input", input.size());
  return Access::make<AnyInput>(
      make_node({.file = only_where_file,
                 .type = input.type(),
                 .size = input.size(),
                 .parts = {{"source", node_of(input)}, {"other1", node_of(condition)}}}));
}

AnyInput skip_nan(const AnyInput& input) {
  using namespace detail;
  const Type type = input.type();
  require_scalars(type, "input");
  if (!type.is_float()) return input;
  const std::uint64_t infinity = bits_of(Value(std::numeric_limits<double>::infinity()).to(type));
  return Access::make<AnyInput>(
      elementwise({.file = skip_nan_file, .type = type, .size = 0, .constants = {{"infinity", infinity}}},
                  node_of(input)));
}

AnyInput take(const AnyInput& input, const AnyArray& count) {
  detail::require_indices(count.type(), 0, "count");
  if (count.size() != 1)
    throw UsageError("count: it has " + std::to_string(count.size()) + " elements, not 1");
  return Access::make<AnyInput>(detail::make_node({.file = detail::take_file,
                                                   .type = input.type(),
                                                   .size = input.size(),
                                                   .parts = {{"source", detail::node_of(input)}},
                                                   .arguments = {{"count", count}}}));
}

}  // namespace cltally
