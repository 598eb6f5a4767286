#include "arguments.hpp"

#include <algorithm>
#include <mutex>

namespace cltally::detail::c_api {
namespace {

// The codes of vectors lie below this, and those of structs follow it in order of first use.
constexpr cltally_type first_struct = 1U << 16;

struct Structs {
  std::mutex mutex;
  std::vector<Type> known;
};

Structs& structs() {
  // Never destroyed, because C code may call from an atexit handler.
  static auto* const all = new Structs;
  return *all;
}

Argument argument_of(const cltally_argument& argument) {
  std::string name = text_of(argument.name, "an argument's name");
  const std::optional<Value> value = optional_value(argument.value, name.c_str());
  if (value.has_value() == (argument.array != nullptr)) refuse(name.c_str(), "give an array or a value");
  if (value) return {std::move(name), *value};
  const AnyArray& array = stored(argument.array, name.c_str());
  return {std::move(name), array};
}

}  // namespace

Type type_from(cltally_type code, const char* argument) {
  if (code == CLTALLY_BOOL) return Type::boolean();
  const cltally_type scalar = code % 256;
  if (code >= first_struct) {
    const std::scoped_lock lock(structs().mutex);
    if (code - first_struct < structs().known.size()) return structs().known[code - first_struct];
  } else if (scalar >= CLTALLY_INT8 && scalar <= CLTALLY_DOUBLE) {
    return {static_cast<Scalar>(scalar - CLTALLY_INT8), code / 256 + 1};
  } else if (scalar == CLTALLY_BFLOAT16) {
    return {Scalar::bf16, code / 256 + 1};
  }
  refuse(argument, std::to_string(code) + " is not a cltally_type");
}

std::optional<Type> optional_type(cltally_type code) {
  return code != CLTALLY_DEFAULT_TYPE ? std::optional(type_from(code)) : std::nullopt;
}

cltally_type code_of(Type type) {
  if (type.is_boolean()) return CLTALLY_BOOL;
  if (type.scalar() == Scalar::bf16) return CLTALLY_VECTOR(CLTALLY_BFLOAT16, type.lanes());
  if (!type.is_struct()) return CLTALLY_VECTOR(CLTALLY_INT8 + static_cast<int>(type.scalar()), type.lanes());
  const std::scoped_lock lock(structs().mutex);
  std::vector<Type>& known = structs().known;
  const auto position =
      static_cast<cltally_type>(std::find(known.begin(), known.end(), type) - known.begin());
  if (position == known.size()) known.push_back(type);
  return first_struct + position;
}

std::optional<Value> optional_value(const cltally_value& value, const char* argument) {
  if (value.type == CLTALLY_DEFAULT_TYPE && value.data == nullptr) return std::nullopt;
  if (value.data == nullptr) refuse(argument, "its data is null");
  return Value(type_from(value.type, argument), value.data);
}

void require_room(std::size_t bytes, Type type, std::uint64_t size) {
  if (size <= bytes / type.size()) return;
  refuse("bytes", std::to_string(bytes) + " are too few for " + std::to_string(size) + " " + type.name() +
                      " elements");
}

AnyInput input_of(const cltally_array* array, const char* argument) {
  return std::visit([](const auto& held) { return AnyInput(held); }, required(array, argument).held);
}

const AnyArray& stored(const cltally_array* array, const char* argument) {
  const auto* found = std::get_if<AnyArray>(&required(array, argument).held);
  if (found == nullptr) refuse(argument, "it is computed as it is read, but a stored array is needed");
  return *found;
}

std::optional<AnyInput> optional_input(const cltally_array* array) {
  return array != nullptr ? std::optional(input_of(array, "input")) : std::nullopt;
}

std::optional<AnyArray> optional_stored(const cltally_array* array, const char* argument) {
  return array != nullptr ? std::optional(stored(array, argument)) : std::nullopt;
}

Expression expression_of(const cltally_expression* expression, const char* argument) {
  const cltally_expression& given = required(expression, argument);
  if (given.text == nullptr) refuse(argument, "its text is null");
  std::vector<Argument> arguments;
  for (const cltally_argument& each : list_of(given.arguments, given.argument_count, "arguments")) {
    arguments.push_back(argument_of(each));
  }
  return {given.text, std::move(arguments), text_or_empty(given.definitions)};
}

Operator operator_of(const cltally_operator* op, const char* argument) {
  const cltally_operator& given = required(op, argument);
  if (given.text == nullptr) refuse(argument, "its text is null");
  if (given.identity == nullptr) refuse(argument, "its identity is null");
  return {given.text, given.identity, text_or_empty(given.definitions)};
}

Layout layout_from(const cltally_layout& layout) {
  Layout ours = {vector_of(layout.shape, layout.rank, "shape"), {}, layout.first};
  if (layout.strides != nullptr) ours.strides.assign(layout.strides, layout.strides + layout.rank);
  return ours;
}

WaitList wait_list_of(const cltally_wait_list& after) {
  const auto events = list_of(after.events, after.count, "after");
  return {events.begin(), events.end()};
}

Precision precision_of(cltally_precision precision) {
  return one_of(precision, "precision", {Precision::exact, Precision::fast});
}

OutOfRange out_of_range_of(cltally_out_of_range choice) {
  return one_of(choice, "out_of_range", {OutOfRange::error, OutOfRange::drop});
}

}  // namespace cltally::detail::c_api
