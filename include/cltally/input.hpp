// What operations read: an array, or something computed from arrays as it is read, at no extra pass.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "cltally/array.hpp"

namespace cltally {

namespace detail {
struct InputNode;
}

/// A name that an expression may use: an array becomes a `global const` pointer, a value a variable.
struct Argument {
  Argument(std::string identifier, AnyArray array) : name(std::move(identifier)), value(std::move(array)) {}
  Argument(std::string identifier, const Value& scalar) : name(std::move(identifier)), value(scalar) {}

  std::string name;
  std::variant<AnyArray, Value> value;
  /// Whether the value counts as a number written in the text, which in a comparison takes the type of a
  /// float or half beside it. Python's own numbers do.
  bool is_literal = false;
};

/// An OpenCL C expression over the element `x`, its position `i`, its `id` if it was gathered, and the
/// arguments. A half or bfloat16 appears as a float, and `vload_half` or `vload_bfloat16` reads an array
/// of them. `definitions` holds any functions that the expression calls.
struct Expression {
  Expression(const char* expression) : text(expression) {}
  Expression(std::string expression, std::vector<Argument> named = {}, std::string functions = {})
      : text(std::move(expression)), arguments(std::move(named)), definitions(std::move(functions)) {}

  std::string text;
  std::vector<Argument> arguments;
  std::string definitions;
};

/// A name that an expression may use, where only its type matters.
struct Variable {
  std::string name;
  Type type;
  bool is_array = false;
};

/// A type for the expression's value, where the caller names none. It is `input`, that of the elements, if
/// that is a float or can hold the value, and otherwise the value's own. `variables` are its names besides
/// `i` and its arguments. Throws CompileError if the text does not show the type.
[[nodiscard]] Type expression_type(const Expression& expression, Type input,
                                   const std::vector<Variable>& variables);

enum class OutOfRange : std::uint8_t { error, drop };

/// An input whose element type is known at run time. Every array is one.
class AnyInput {
 public:
  AnyInput(const AnyArray& array);

  [[nodiscard]] Type type() const noexcept;
  [[nodiscard]] std::uint64_t size() const noexcept;

 protected:
  void require_type(Type type) const;

 private:
  friend struct detail::Access;
  explicit AnyInput(std::shared_ptr<const detail::InputNode> node) : node_(std::move(node)) {}
  std::shared_ptr<const detail::InputNode> node_;
};

template <Element T>
class Input : public AnyInput {
 public:
  using value_type = T;

  Input(const Array<T>& array) : AnyInput(array) {}
  /// Throws UsageError unless `input` yields T.
  explicit Input(AnyInput input) : AnyInput(std::move(input)) { require_type(type_of<T>()); }
};

/// An Array<T> or an Input<T>. Operations on these give typed results.
template <class In>
concept TypedInput = std::convertible_to<In, AnyInput> && Element<typename In::value_type>;

struct GatherOptions {
  /// The id of the first value: 0 or 1.
  int base = 0;
  /// A dropped element keeps its position and takes no part in the result.
  OutOfRange out_of_range = OutOfRange::error;
};

/// Element i is `values[ids[i] - base]`. The ids may have any integer type and are range-checked.
/// Where an id is absent, so is the element.
[[nodiscard]] AnyInput gather(const AnyArray& values, const AnyInput& ids, const GatherOptions& options = {});

template <Element T>
[[nodiscard]] Input<T> gather(const Array<T>& values, const AnyInput& ids,
                              const GatherOptions& options = {}) {
  return Input<T>(gather(static_cast<const AnyArray&>(values), ids, options));
}

/// Element i is the expression's value for element i of `input`, such as the key "x.z".
[[nodiscard]] AnyInput transform(const AnyInput& input, Type type, Expression expression);

template <Element T>
[[nodiscard]] Input<T> transform(const AnyInput& input, Expression expression) {
  return Input<T>(transform(input, type_of<T>(), std::move(expression)));
}

/// Element i is the expression's value at position `i`. There is no `x`.
[[nodiscard]] AnyInput generate(std::uint64_t size, Type type, Expression expression);

template <Element T>
[[nodiscard]] Input<T> generate(std::uint64_t size, Expression expression) {
  return Input<T>(generate(size, type_of<T>(), std::move(expression)));
}

/// One of the inputs of a zip, and the name by which the expression knows its element.
struct NamedInput {
  std::string name;
  AnyInput input;
};

/// Element i is the expression's value for element i of up to eight inputs of one size. There is no `x`,
/// unless an input has that name. It is absent where any of them is.
[[nodiscard]] AnyInput zip(const std::vector<NamedInput>& inputs, Type type, Expression expression);

template <Element T>
[[nodiscard]] Input<T> zip(const std::vector<NamedInput>& inputs, Expression expression) {
  return Input<T>(zip(inputs, type_of<T>(), std::move(expression)));
}

/// The elements for which `where` is false are absent: they keep their positions and take no part.
[[nodiscard]] AnyInput filter(const AnyInput& input, Expression where);

template <TypedInput In, class T = typename In::value_type>
[[nodiscard]] Input<T> filter(const In& input, Expression where) {
  return Input<T>(filter(AnyInput(input), std::move(where)));
}

/// The same where `condition`, an input of booleans or integers of the same size, is 0 or absent.
[[nodiscard]] AnyInput only_where(const AnyInput& input, const AnyInput& condition);

template <TypedInput In, class T = typename In::value_type>
[[nodiscard]] Input<T> only_where(const In& input, const AnyInput& condition) {
  return Input<T>(only_where(AnyInput(input), condition));
}

/// The same where an element, which must be a scalar, is NaN.
[[nodiscard]] AnyInput skip_nan(const AnyInput& input);

template <TypedInput In, class T = typename In::value_type>
[[nodiscard]] Input<T> skip_nan(const In& input) {
  return Input<T>(skip_nan(AnyInput(input)));
}

/// The elements from position `count[0]` on are absent, and are not read. `count` holds one integer, which
/// stays on the device.
[[nodiscard]] AnyInput take(const AnyInput& input, const AnyArray& count);

template <TypedInput In, class T = typename In::value_type>
[[nodiscard]] Input<T> take(const In& input, const AnyArray& count) {
  return Input<T>(take(AnyInput(input), count));
}

}  // namespace cltally
