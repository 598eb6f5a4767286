#include "launch/codegen/program.hpp"

#include <algorithm>

#include "core/access.hpp"
#include "core/reading.hpp"
#include "core/support.hpp"
#include "core/types.hpp"

namespace cltally::detail {
namespace {

void add_type(std::string& key, Type type) {
  key += static_cast<char>('a' + static_cast<int>(type.scalar()));
  key += static_cast<char>('a' + (type.is_boolean() ? 0 : type.lanes()));
  if (type.is_struct()) key += '{' + std::to_string(reinterpret_cast<std::uintptr_t>(layout_of(type))) + '}';
}

void add_text(std::string& key, std::string_view text) {
  key += text;
  key += '\0';
}

/// Each takes at least 16 bytes of a kernel's arguments, and few devices allow more than 4 KiB.
void require_room(std::size_t operands) {
  constexpr std::size_t max_operands = 256;
  if (operands < max_operands) return;
  throw UsageError("columns: a call takes at most " + std::to_string(max_operands) + " inputs and outputs");
}

void bind_array(ArgumentWriter& arguments, const AnyArray& array, std::uint64_t offset) {
  arguments.add(Access::memory(array));
  arguments.add(offset);
}

}  // namespace

ArgumentWriter::ArgumentWriter() {
  arguments_.bytes.reserve(256);
  arguments_.sizes.reserve(32);
}

void ArgumentWriter::add(const void* bytes, std::size_t size) {
  const auto* first = static_cast<const std::byte*>(bytes);
  arguments_.bytes.insert(arguments_.bytes.end(), first, first + size);
  arguments_.sizes.push_back(static_cast<std::uint32_t>(size));
  padded_bytes_ = round_up(padded_bytes_, size) + size;
}

void ArgumentWriter::add(Words words) {
  const std::uint64_t before = padded_bytes_;
  add(words.data(), words.size_bytes());
  padded_bytes_ = round_up(before, sizeof(std::uint64_t)) + words.size_bytes();
}

void ArgumentWriter::add(const Memory* memory) {
  const void* handle = memory != nullptr ? memory->allocation().handle.get() : nullptr;
  add(&handle, sizeof handle);
}

Program::Program(Shape shape) : shape_(shape) {
  key_.reserve(1024);
  key_.assign(reinterpret_cast<const char*>(&shape_), sizeof shape_);
}

Program& Program::input(std::string name, Node node) {
  require_room(inputs_.size() + outputs_.size());
  add_text(key_, name);
  add_to_key(*node);
  inputs_.emplace_back(std::move(name), std::move(node));
  return *this;
}

Program& Program::output(std::string name, Output output) {
  if (is_padded(output.type())) {
    throw UsageError("values: this operation can write a struct only if its size is a power of two, and " +
                     output.type().name() + " has " + std::to_string(output.type().size()) + " bytes");
  }
  return stored_output(std::move(name), std::move(output));
}

Program& Program::user_operator(const Operator& op, Type type) {
  for (const std::string* text : {&op.text, &op.identity, &op.definitions}) add_text(key_, *text);
  add_type(key_, type);
  operator_.emplace(op, type);
  return *this;
}

Program& Program::stored_output(std::string name, Output output) {
  require_room(inputs_.size() + outputs_.size());
  add_text(key_, name);
  add_type(key_, output.array.type());
  key_ += output.lane ? 'l' : 'w';
  key_ += is_aligned(output.array) ? 'a' : 'u';
  outputs_.emplace_back(std::move(name), std::move(output));
  return *this;
}

Program& Program::define(std::string_view name, std::string_view text) {
  add_text(key_, name);
  add_text(key_, text);
  definitions_.append("#define ").append(name).append(" ").append(text).append("\n");
  return *this;
}

Program& Program::define(std::initializer_list<Constant> constants) {
  key_.append(reinterpret_cast<const char*>(constants.begin()), constants.size() * sizeof(Constant));
  constants_.reserve(32);
  constants_.insert(constants_.end(), constants);
  return *this;
}

Program& Program::file(const char* path, const char* operand) {
  add_text(key_, path);
  add_text(key_, operand);
  files_.emplace_back(path, operand);
  return *this;
}

/// In the order in which Program::Renderer declares them.
void Program::bind_input(ArgumentWriter& arguments, const InputNode& node, std::size_t position) const {
  for (const auto& part : node.parts) {
    if (!earlier_input(part.node, position)) bind_input(arguments, *part.node, position);
  }
  if (node.array) bind_array(arguments, *node.array, node.array->offset());
  for (const Argument& argument : node.arguments) {
    if (const auto* array = std::get_if<AnyArray>(&argument.value)) {
      bind_array(arguments, *array, array->offset() * array->type().size());
    } else {
      const auto& given = std::get<Value>(argument.value);
      const Value value =
          is_short_float(given.type()) ? given.to({Scalar::f32, given.type().lanes()}) : given;
      arguments.add(value.data(), bits_type(value.type()).size());
    }
  }
}

std::optional<std::size_t> Program::earlier_input(const Node& node, std::size_t count) const {
  for (std::size_t k = 0; k < count; ++k) {
    if (inputs_[k].second == node) return k;
  }
  return std::nullopt;
}

void Program::bind_operands(ArgumentWriter& arguments) const {
  for (std::size_t k = 0; k < inputs_.size(); ++k) bind_input(arguments, *inputs_[k].second, k);
  for (const auto& [name, output] : outputs_) bind_array(arguments, output.array, output.offset());
  // The field that the renderer gives to operands that have none.
  if (arguments.is_empty() && !inputs_.empty()) arguments.add(std::uint32_t{0});
}

bool Program::is_aligned(const AnyArray& array) const {
  // A lone work-item runs on a CPU, whose vector loads need no alignment.
  if (shape_.group == 1 || shape_.packet == 1 || array.type().lanes() != 1) return false;
  const std::size_t size = array.type().size();
  return Access::memory(array)->is_aligned(array.offset() * size, shape_.packet * size);
}

void Program::add_to_key(const InputNode& node) {
  add_text(key_, node.file);
  add_type(key_, node.type);
  if (node.array) key_ += is_aligned(*node.array) ? 'a' : 'u';
  if (node.expression) {
    key_ += node.is_predicate ? 'p' : 'v';
    add_text(key_, node.expression->text);
    add_text(key_, node.expression->definitions);
  }
  for (const std::string& name : node.zipped) add_text(key_, name);
  for (const Argument& argument : node.arguments) {
    add_text(key_, argument.name);
    const auto* scalar = std::get_if<Value>(&argument.value);
    key_ += scalar == nullptr ? 'a' : (has_top_bit(*scalar) ? '-' : '+');
    key_ += argument.is_literal ? 'l' : 't';
    add_type(key_, std::visit([](const auto& value) { return value.type(); }, argument.value));
  }
  key_ += '(';
  for (const auto& [name, value] : node.constants) add_text(key_, std::to_string(value));
  for (const auto& part : node.parts) {
    if (const auto earlier = earlier_input(part.node, inputs_.size())) {
      add_text(key_, inputs_[*earlier].first);
    } else {
      add_to_key(*part.node);
    }
  }
  key_ += ')';
}

}  // namespace cltally::detail
