// Describes a program: its operands, its constants and its kernel files. A description is cheap to make and
// to look up; only a program that is in no cache is rendered to source.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/input_node.hpp"
#include "core/user_text.hpp"
#include "launch/queue_state.hpp"

namespace cltally::detail {

/// See kernels/operands/tile.cl.
struct Shape {
  unsigned group = 1;
  unsigned packet = 1;
  unsigned rows = 1;
  /// A cap on NVIDIA's registers per work-item, or 0.
  unsigned registers = 0;

  [[nodiscard]] unsigned items() const { return packet * rows; }
  [[nodiscard]] std::uint64_t tile() const { return std::uint64_t{group} * items(); }
};

struct Output {
  AnyArray array;
  /// Of a vector, to write it lane by lane.
  std::optional<unsigned> lane{};

  [[nodiscard]] Type type() const { return lane ? Type(array.type().scalar()) : array.type(); }
  [[nodiscard]] unsigned stride() const { return lane ? array.type().lanes() : 1; }
  [[nodiscard]] std::uint64_t offset() const { return array.offset() * stride() + lane.value_or(0); }
};

/// A kernel's argument that is a struct of 64-bit words.
using Words = std::span<const std::uint64_t>;

/// Gathers a kernel's arguments in order.
class ArgumentWriter {
 public:
  ArgumentWriter();

  void add(const void* bytes, std::size_t size);
  /// Null is allowed.
  void add(const Memory* memory);
  void add(const std::shared_ptr<Memory>& memory) { add(memory.get()); }
  void add(std::uint32_t value) { add(&value, sizeof value); }
  void add(std::uint64_t value) { add(&value, sizeof value); }
  void add(Words words);
  /// A kernel's ulong4.
  void add(const std::array<std::uint64_t, 4>& values) { add(values.data(), sizeof values); }
  void add(bool value) { add(static_cast<std::uint32_t>(value)); }

  [[nodiscard]] bool is_empty() const noexcept { return arguments_.sizes.empty(); }
  [[nodiscard]] const KernelArguments& arguments() const noexcept { return arguments_; }
  /// What they take on the device, each at a multiple of its size.
  [[nodiscard]] std::uint64_t padded_bytes() const noexcept { return padded_bytes_; }

 private:
  KernelArguments arguments_;
  std::uint64_t padded_bytes_ = 0;
};

class Program {
 public:
  explicit Program(Shape shape);

  Program& input(std::string name, Node node);
  /// Throws UsageError for a struct whose size is no power of two, since kernels cannot point at its bits.
  Program& output(std::string name, Output output);
  /// Takes any type, for kernels that write through the output's _store and _store_row alone.
  Program& stored_output(std::string name, Output output);
  /// See kernels/operands/operator.cl.
  Program& user_operator(const Operator& op, Type type);
  Program& define(std::string_view name, std::string_view text);
  Program& define(std::string_view name, std::uint64_t value) { return define(name, std::to_string(value)); }
  struct Constant {
    /// A string literal.
    const char* name;
    std::uint64_t value;
  };
  /// Much quicker than one by one, which matters in a short call.
  Program& define(std::initializer_list<Constant> constants);
  /// Files come in this order, after the operands. `operand` stands for the file's ${name}.
  Program& file(const char* path, const char* operand = "");

  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
  /// Equal for programs with equal source.
  [[nodiscard]] const std::string& key() const noexcept { return key_; }
  /// Sets the arguments that OPERAND_PARAMETERS declares.
  void bind_operands(ArgumentWriter& arguments) const;
  /// Throws CompileError if an expression is at fault.
  [[nodiscard]] std::shared_ptr<Module> build(Context& context, Path path) const;
  /// The source and the compiler's options.
  [[nodiscard]] std::pair<std::string, std::string> render(const DeviceFacts& facts, Path path) const;

 private:
  class Renderer;

  /// Whether whole packets of an array can be moved as vectors.
  [[nodiscard]] bool is_aligned(const AnyArray& array) const;
  void add_to_key(const InputNode& node);
  /// Which of the first `count` inputs is this very node. A part that is one shares that input's arguments.
  [[nodiscard]] std::optional<std::size_t> earlier_input(const Node& node, std::size_t count) const;
  void bind_input(ArgumentWriter& arguments, const InputNode& node, std::size_t position) const;

  Shape shape_;
  std::string key_;
  std::string definitions_;
  std::vector<Constant> constants_;
  std::vector<std::pair<std::string, Node>> inputs_;
  std::vector<std::pair<std::string, Output>> outputs_;
  std::optional<std::pair<Operator, Type>> operator_;
  std::vector<std::pair<const char*, const char*>> files_;
};

}  // namespace cltally::detail
