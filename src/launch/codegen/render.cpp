// From a Program to OpenCL C. The source has, in order: users' text, constants, the Operands struct
// with the macros that fill it, each operand's functions, and the kernel files.
#include "core/types.hpp"
#include "launch/codegen/operand_facts.hpp"
#include "launch/codegen/program.hpp"
#include "launch/codegen/user_code.hpp"
#include "launch/driver_checks.hpp"

namespace cltally::detail {
namespace {

void add_to_list(std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; }

std::string build_options(const DeviceFacts& facts, const Shape& shape) {
  std::string options = "-cl-std=CL1.2 -w";
  if (facts.exact_divide) options += " -cl-fp32-correctly-rounded-divide-sqrt";
  if (facts.flushes_subnormals && !facts.mask.empty()) options += " -cl-denorms-are-zero";
  if (!facts.fp64) options += " -cl-single-precision-constant -DCLTALLY_NO_FP64";
  if (!facts.int64_atomics) options += " -DCLTALLY_NO_INT64_ATOMICS";
  if (facts.simulator) options += " -cl-opt-disable -DCLTALLY_SIMULATED";
  if (facts.compute_capability != 0 && shape.registers != 0) {
    options += " -cl-nv-maxrregcount=" + std::to_string(shape.registers);
  }
  return options;
}

/// What a node's expression calls its elements.
std::vector<Variable> variables_of(const InputNode& node) {
  const InputNode& source = *node.part("source");
  std::vector<Variable> variables;
  for (std::size_t k = 0; k < node.zipped.size(); ++k)
    variables.push_back({node.zipped[k], node.parts[k].node->type});
  if (node.zipped.empty() && !source.is_positions()) variables.push_back({"x", source.type});
  if (const auto id = source.id_type()) variables.push_back({"id", *id});
  return variables;
}

}  // namespace

class Program::Renderer {
 public:
  Renderer(const Program& program, const DeviceFacts& facts) : program_(program), facts_(facts) {}

  std::string render(Path path) {
    source_.add_file("platform/language.cl");
    for (const auto& [name, node] : program_.inputs_) {
      const Substitutions operand = add_input(name, *node);
      add_number_functions(operand, node->type);
      operand_files_.emplace_back("operands/load_tile.cl", operand);
      ++inputs_done_;
    }
    for (const auto& [name, output] : program_.outputs_) add_output(name, output);
    if (program_.operator_) add_operator(program_.operator_->first, program_.operator_->second);

    const Shape& shape = program_.shape_;
    define("GROUP", std::to_string(shape.group));
    define("PACKET", std::to_string(shape.packet));
    define("ROWS", std::to_string(shape.rows));
    define("NVIDIA", std::to_string(path == Path::nvidia ? facts_.compute_capability : 0));
    define("REGISTER_CAP", std::to_string(facts_.compute_capability != 0 ? shape.registers : 0));
    define("INT64_ATOMICS", flag(facts_.int64_atomics));
    define("KEEPS_SUBNORMALS", flag(!facts_.flushes_subnormals));
    define("VOLATILE_IS_ATOMIC", flag(facts_.compute_capability != 0));
    define("DEVICE_HAS_SUB_GROUPS", flag(facts_.sub_groups && path == Path::portable));
    source_.add_text(program_.definitions_);
    for (const auto& [name, value] : program_.constants_) define(name, std::to_string(value));
    // Inputs may all be computed from positions, and OpenCL C has no empty struct.
    if (fields_.empty() && !program_.inputs_.empty()) add_argument_field("unused", {"unused", Value(0U)});
    if (!fields_.empty()) {
      if (path == Path::cpu) {
        operand_files_.emplace_back("cpu/touch_constants.cl", Substitutions{});
        add_field("uchar", "touched", "touch_constants()");
      }
      source_.add_text("typedef struct {\n" + fields_ + "} Operands;\n");
      define("OPERAND_PARAMETERS", parameters_);
      define("OPERANDS", "{" + initialisers_ + "}");
    }
    for (const char* file : {"platform/basics.cl", "types/places.cl", "operands/tile.cl"})
      source_.add_file(file);
    for (const auto& [file, substitutions] : operand_files_) source_.add_file(file, substitutions);
    for (const auto& [file, operand] : program_.files_) {
      source_.add_file(file, operand_names(operand));
    }
    return source_.text();
  }

  [[nodiscard]] const UserCode& user_code() const { return user_code_; }

 private:
  Substitutions describe(const std::string& name, Type type) {
    return operand_facts(name, type, user_code_.name_of(type));
  }

  void define(const std::string& name, const std::string& text) {
    source_.add_text("#define " + name + " " + text + "\n");
  }

  void add_field(const std::string& type, const std::string& name, const std::string& initialiser) {
    fields_ += "  " + type + " " + name + ";\n";
    add_to_list(initialisers_, initialiser);
  }

  void add_array_field(const std::string& pointer, const std::string& name) {
    add_to_list(parameters_, pointer + " " + name + "_buffer, ulong " + name + "_offset");
    add_field(pointer, name, name + "_buffer + " + name + "_offset");
  }

  /// Returns the type of the field.
  std::string add_argument_field(const std::string& field, const Argument& argument) {
    const auto* array = std::get_if<AnyArray>(&argument.value);
    if (array == nullptr) {
      const Type given = std::get<Value>(argument.value).type();
      std::string type = user_code_.visible_name(given);
      add_to_list(parameters_, (given.is_struct() ? bits_type(given).name() : type) + " " + field);
      add_field(type, field, given.is_struct() ? type + "_decode(" + field + ")" : field);
      return type;
    }
    // Without fp16 there are pointers to half, for vload_half, but no half vectors.
    const Type element = is_short_float(array->type()) ? Type(array->type().scalar()) : array->type();
    if (element == Scalar::bf16) source_.add_file("types/bfloat16.cl");
    std::string pointer = "const global " + user_code_.name_of(element) + "*";
    add_to_list(parameters_, "const global uchar* " + field + "_buffer, ulong " + field + "_offset");
    add_field(pointer, field, "(" + pointer + ")(" + field + "_buffer + " + field + "_offset)");
    return pointer;
  }

  void add_part(const std::string& name, const Node& node) {
    const auto earlier = program_.earlier_input(node, inputs_done_);
    if (!earlier) {
      add_input(name, *node);
      return;
    }
    Substitutions operand = describe(name, node->type);
    operand["original"] = program_.inputs_[*earlier].first;
    operand_files_.emplace_back("types/storage.cl", operand);
    operand_files_.emplace_back("operands/alias.cl", operand);
  }

  Substitutions add_input(const std::string& name, const InputNode& node) {
    for (const auto& part : node.parts) add_part(name + "_" + part.name, part.node);
    Substitutions operand = describe(name, node.type);
    if (node.type.is_boolean()) define(operand["NAME"] + "_IS_BOOLEAN", "1");
    for (const auto& [constant, value] : node.constants) operand[constant] = std::to_string(value);
    if (node.array) {
      add_array_field("const global " + operand[is_padded(node.type) ? "type" : "bits"] + "*",
                      name + "_data");
      operand["aligned"] = flag(program_.is_aligned(*node.array));
    }
    for (const auto& part : node.parts) operand["parts"] += "DO(" + name + "_" + part.name + ") ";
    if (node.expression) {
      operand["arguments"] = add_expression(name, node, *node.expression);
    } else {
      for (const Argument& argument : node.arguments)
        add_argument_field(name + "_" + argument.name, argument);
    }
    operand_files_.emplace_back("types/storage.cl", operand);
    operand_files_.emplace_back(node.file, operand);
    return operand;
  }

  /// Writes the user's function, and returns the arguments of a call to it.
  std::string add_expression(const std::string& name, const InputNode& node, const Expression& expression) {
    const InputNode& source = *node.part("source");
    std::string parameters = "const ulong i";
    std::string arguments = "i";
    const auto pass = [&](const std::string& type, const std::string& parameter, const std::string& value) {
      if (!facts_.fp64 && type.find("double") != std::string::npos) require_fp64(expression.text);
      // Const, so that "x = 3" is an error rather than true.
      add_to_list(parameters, type + " const " + parameter);
      add_to_list(arguments, value);
    };
    for (std::size_t k = 0; k < node.zipped.size(); ++k) {
      const std::string part = name + "_" + node.parts[k].name;
      pass(user_code_.visible_name(node.parts[k].node->type), node.zipped[k], "ZIPPED(" + part + ")");
    }
    if (node.zipped.empty() && !source.is_positions()) {
      pass(user_code_.visible_name(source.type), "x", name + "_source_decode(x)");
    }
    if (const auto id = source.id_type()) pass(user_code_.name_of(*id), "id", name + "_source_id(op, i)");
    for (std::size_t k = 0; k < node.arguments.size(); ++k) {
      const std::string field = name + "_argument" + std::to_string(k);
      pass(add_argument_field(field, node.arguments[k]), node.arguments[k].name, "op->" + field);
    }
    if (!facts_.fp64 && node.type.scalar() == Scalar::f64) require_fp64(expression.text);

    const std::string result = user_code_.visible_name(node.is_predicate ? Scalar::u8 : node.type);
    Expression whole = expression;
    whole.arguments = node.arguments;
    user_code_.add_expression(name, whole, variables_of(node), result, parameters,
                              node.is_predicate || node.type.is_boolean());
    return arguments;
  }

  void add_operator(const Operator& op, Type type) {
    if (!facts_.fp64 && type.scalar() == Scalar::f64) require_fp64(op.text);
    user_code_.add_operator(op, type);
  }

  [[noreturn]] void require_fp64(const std::string& text) const {
    throw DeviceError("the expression \"" + text + "\" needs doubles, which " + facts_.device.name +
                      " lacks");
  }

  void add_output(const std::string& name, const Output& output) {
    Substitutions operand = describe(name, output.type());
    add_array_field("global " + operand[is_padded(output.type()) ? "type" : "bits"] + "*", name + "_data");
    operand["stride"] = std::to_string(output.stride());
    operand["aligned"] = flag(program_.is_aligned(output.array));
    operand_files_.emplace_back("types/storage.cl", operand);
    const bool padded = is_padded(output.type());
    operand_files_.emplace_back(padded ? "operands/struct_output.cl" : "operands/store.cl", operand);
    add_number_functions(operand, output.type());
  }

  void add_number_functions(const Substitutions& operand, Type type) {
    if (type.lanes() != 1) return;
    operand_files_.emplace_back(type.is_float() ? "types/float.cl" : "types/integer.cl", operand);
  }

  const Program& program_;
  const DeviceFacts& facts_;
  Source source_;
  UserCode user_code_{source_};
  std::size_t inputs_done_ = 0;
  std::string parameters_;
  std::string fields_;
  std::string initialisers_;
  std::vector<std::pair<const char*, Substitutions>> operand_files_;
};

std::pair<std::string, std::string> Program::render(const DeviceFacts& facts, Path path) const {
  return {Renderer(*this, facts).render(path), build_options(facts, shape_)};
}

std::shared_ptr<Module> Program::build(Context& context, Path path) const {
  require_long_loops(context);
  Renderer renderer(*this, context.facts());
  const std::string source = renderer.render(path);
  const std::string options = build_options(context.facts(), shape_);
  try {
    return context.program(source, options);
  } catch (const BuildFailure& failure) {
    if (renderer.user_code().empty()) {
      throw DeviceError(context.facts().device.name + " cannot compile cltally's kernels:\n" +
                        failure.what());
    }
    throw CompileError(renderer.user_code().explain(failure.what(), [&](const std::string& head) {
      try {
        return static_cast<bool>(context.program(head, options));
      } catch (const BuildFailure&) {
        return false;
      }
    }));
  }
}

}  // namespace cltally::detail
