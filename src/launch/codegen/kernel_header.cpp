#include "cltally/kernel_header.hpp"

#include <algorithm>

#include "core/access.hpp"
#include "core/user_text.hpp"
#include "launch/codegen/operand_facts.hpp"
#include "launch/queue_state.hpp"

namespace cltally {
namespace {

using namespace detail;

std::string functions_for(Type type) {
  Source source;
  source.add_file("header/exact.cl", operand_facts("term", type, type.name()));
  return with_private_names(source.text(), "cltally_private_" + type.name() + "_", {"cltally_", "CLTALLY_"});
}

/// How much of a line is a directive that includes the header, or 0.
std::size_t include_length(std::string_view line) {
  std::string_view rest = line;
  const auto takes = [&](std::string_view word) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
    const bool found = rest.starts_with(word);
    if (found) rest.remove_prefix(word.size());
    return found;
  };
  const bool includes = takes("#") && takes("include") && (takes("<cltally.cl>") || takes("\"cltally.cl\""));
  return includes ? line.size() - rest.size() : 0;
}

}  // namespace

std::string kernel_header(const Queue& queue) {
  const DeviceFacts& facts = Access::state(queue)->context->facts();
  Source source;
  source.add_file("header/cltally.cl",
                  {{"nvidia", flag(queue.path() == Path::nvidia)},
                   // A CPU runs a group's work-items one after another, so one rake is the least work.
                   {"rakes", queue.path() == Path::cpu ? "1" : "16"},
                   {"int64_atomics", flag(facts.int64_atomics)},
                   {"simulated", flag(facts.simulator)}});
  source.add_text(functions_for(Scalar::f32));
  if (facts.fp64) source.add_text(functions_for(Scalar::f64));
  return "#ifndef CLTALLY_HEADER_\n#define CLTALLY_HEADER_ 1\n" + source.text() + "#endif\n";
}

std::string with_kernel_header(const Queue& queue, std::string_view source) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());
  std::string whole = "#line 1 \"cltally.cl\"\n" + kernel_header(queue) + "#line 1 \"input.cl\"\n";
  while (!source.empty()) {
    const std::string_view line = source.substr(0, std::min(source.find('\n'), source.size() - 1) + 1);
    whole += line.substr(include_length(line));
    source.remove_prefix(line.size());
  }
  return whole;
}

}  // namespace cltally
