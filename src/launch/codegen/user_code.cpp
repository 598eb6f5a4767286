#include "launch/codegen/user_code.hpp"

#include <algorithm>

#include "core/pitfalls.hpp"
#include "core/reading.hpp"
#include "core/types.hpp"

namespace cltally::detail {
namespace {

std::string quoted(const char* what, const std::string& text) {
  return std::string(what) + " \"" + text + '"';
}

std::string with_definitions(const std::string& words, const std::string& definitions) {
  return definitions.empty() ? words : words + quoted(" with the definitions", definitions);
}

std::string differs(const std::string& host_has) { return " differs from the host's, which has " + host_has; }

}  // namespace

std::string UserCode::name_of(Type type) {
  if (!type.is_struct()) return Type(type.scalar(), type.lanes()).name();
  if (std::ranges::count(structs_, type, &DeclaredStruct::type) == 0) add_struct(type);
  return std::ranges::find(structs_, type, &DeclaredStruct::type)->name;
}

std::string UserCode::visible_name(Type type) {
  return name_of(is_short_float(type) ? Type(Scalar::f32, type.lanes()) : type);
}

void UserCode::add_struct(Type type) {
  const StructLayout& layout = *layout_of(type);
  for (const Field& field : layout.fields) name_of(field.type);

  const std::string owner = "struct" + std::to_string(structs_.size());
  const std::string name = symbol_prefix(owner) + layout.name;
  const Renames renames = rename_symbols(owner, layout.definition);
  add_file("types/struct.cl", renames,
           {{"name", owner},
            {"type", name},
            {"definitions", layout.definition},
            {"bits", bits_type(type).name()}});
  structs_.push_back({type, name, renames});

  const std::string words = quoted("the struct", layout.definition);
  quotations_.push_back({.end = end_of(owner + "_definitions"), .words = words, .is_suspect = true});
  quotations_.push_back({end_of(owner + "_name"), words, " does not declare the typedef " + layout.name});
  for (const Field& field : layout.fields) {
    const std::string place = owner + "_field_" + field.name;
    const std::string extent = field.length != 0 ? '[' + std::to_string(field.length) + ']' : "";
    add_field_check(place, field);
    quotations_.push_back({end_of(place), words,
                           differs(field.type.name() + " " + field.name + extent + " at byte " +
                                   std::to_string(field.offset))});
  }
  add_file("types/struct_size.cl", {},
           {{"name", owner}, {"type", name}, {"size", std::to_string(layout.size)}});
  quotations_.push_back({end_of(owner + "_size"), words, differs(std::to_string(layout.size) + " bytes")});
}

void UserCode::add_field_check(const std::string& place, const Field& field) {
  // On the host a vector of three lanes is one of four.
  const bool is_four = field.type.lanes() == 4 && !field.type.is_struct();
  const Type type = is_short_float(field.type) ? bits_type(field.type) : field.type;
  add_file("types/struct_field.cl", {},
           {{"place", place},
            {"type", structs_.back().name},
            {"field", field.name},
            {"element", field.length != 0 ? field.name + "[0]" : field.name},
            {"offset", std::to_string(field.offset)},
            {"size", std::to_string(type.size() * std::max<std::size_t>(field.length, 1))},
            {"host_type", name_of(type)},
            {"twin_type", is_four ? Type(type.scalar()).name() + "3" : name_of(type)}});
}

std::string UserCode::code_of(const Expression& expression, const std::vector<Variable>& variables) {
  std::string code = as_c(expression, variables);
  if (code.find("cltally_") != std::string::npos) source_.add_file("operands/comparisons.cl");
  return code;
}

void UserCode::add_expression(const std::string& name, const Expression& expression,
                              const std::vector<Variable>& variables, const std::string& result,
                              const std::string& parameters, bool is_truth) {
  const std::string code = code_of(expression, variables);
  add_file("operands/expression.cl", rename_symbols(name, expression.definitions),
           {{"name", name},
            {"definitions", expression.definitions},
            {"result", result},
            {"parameters", parameters},
            {"text", code},
            {"test", is_truth ? " != 0" : ""}});
  const std::string words = quoted("the expression", expression.text);
  quotations_.push_back({.end = end_of(name + "_definitions"),
                         .words = with_definitions(words, expression.definitions),
                         .is_suspect = true});
  quotations_.push_back({.end = source_.text().size(), .words = words, .text = expression.text});
}

void UserCode::add_operator(const Operator& op, Type type) {
  const std::string name = visible_name(type);
  const auto code = [&](const std::string& text) {
    const std::string value = code_of({text, {}, op.definitions}, {{"a", type}, {"b", type}});
    return type.is_boolean() ? '(' + value + "\n) != 0" : value;
  };
  add_file("operands/operator.cl", rename_symbols("operator", op.definitions),
           {{"type", name},
            {"definitions", op.definitions},
            {"text", code(op.text)},
            {"identity", code(op.identity)}});
  const std::string words = quoted("the operator", op.text);
  quotations_.push_back({.end = end_of("operator_definitions"),
                         .words = with_definitions(words, op.definitions),
                         .is_suspect = true});
  quotations_.push_back({.end = end_of("operator_expression"), .words = words, .text = op.text});
  quotations_.push_back({end_of("operator_identity"), quoted("the identity", op.identity)});
}

std::size_t UserCode::end_of(const std::string& place) const {
  const std::string_view resumed = " \"cltally\"\n";
  const std::string& text = source_.text();
  return text.find(resumed, text.rfind("#line 1 \"" + place + '"')) + resumed.size();
}

std::string UserCode::explain(const std::string& log,
                              const std::function<bool(const std::string&)>& compiles) const {
  const std::string reason = " does not compile: " + first_error(log, owners_);
  const auto culprit = std::ranges::partition_point(quotations_, [&](const Quotation& each) {
    Source head;
    head.add_text(std::string_view(source_.text()).substr(0, each.end));
    head.add_file("platform/empty_kernel.cl");
    return compiles(head.text());
  });
  if (culprit != quotations_.end())
    return culprit->words +
           (culprit->meaning.empty() ? reason + advice_on(culprit->text, reason) : culprit->meaning);

  std::set<std::string> suspects;
  for (const Quotation& each : quotations_) {
    if (each.is_suspect) suspects.insert(each.words);
  }
  std::string blamed;
  for (const std::string& suspect : suspects) blamed += (blamed.empty() ? "" : " or ") + suspect;
  return blamed + reason;
}

UserCode::Renames UserCode::rename_symbols(const std::string& owner, const std::string& definitions) {
  owners_.push_back(owner);
  const DeclaredNames declared = names_declared_in(definitions);
  Renames renames;
  // A driver's built-in functions may be macros, which our kernels need back afterwards.
  const auto set_aside = [&](const std::string& name) {
    renames.begin += "#pragma push_macro(\"" + name + "\")\n";
    renames.end += "#undef " + name + "\n#pragma pop_macro(\"" + name + "\")\n";
  };
  for (const std::string& macro : declared.macros) set_aside(macro);
  for (const std::string& symbol : declared.symbols) {
    set_aside(symbol);
    renames.begin.append("#undef ").append(symbol).append("\n#define ").append(symbol).append(" ");
    renames.begin.append(symbol_prefix(owner)).append(symbol) += '\n';
  }
  return renames;
}

void UserCode::add_file(const char* file, const Renames& own, Substitutions substitutions) {
  Renames all;
  for (const DeclaredStruct& each : structs_) {
    all.begin += each.renames.begin;
    all.end += each.renames.end;
  }
  substitutions["renames"] = all.begin + own.begin;
  substitutions["undo_renames"] = all.end + own.end;
  source_.add_file(file, substitutions);
}

}  // namespace cltally::detail
