#include "check/simulate/code/source.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>

#include <utility>

namespace cltally::check {
namespace {
using llvm::StringRef;

/// Applies `#line 12 "name"` or `# 12 "name"`, and says whether `text` was such a directive.
bool follow_directive(StringRef text, StringRef& file, unsigned& line) {
  text = text.ltrim();
  if (!text.consume_front("#")) return false;
  text = text.ltrim();
  text.consume_front("line");
  text = text.ltrim();
  if (text.consumeInteger(10, line)) return false;
  if (text.contains('"')) file = text.split('"').second.split('"').first;
  return true;
}

llvm::Optional<StringRef> find_line(StringRef source, StringRef wanted_file, unsigned wanted_line) {
  llvm::Optional<StringRef> unnamed_match;
  StringRef file;
  unsigned line = 1;
  while (!source.empty()) {
    StringRef text;
    std::tie(text, source) = source.split('\n');
    if (follow_directive(text, file, line)) continue;
    if (line++ != wanted_line) continue;
    if (file.empty()) {
      unnamed_match = text;
    } else if (file.endswith(wanted_file)) {
      return text;
    }
  }
  return unnamed_match;
}

/// The source is embedded in the debug information, so it is there for cached binaries and headers too.
Excerpt quote_from(const llvm::DIScope& scope, const llvm::DISubprogram& function, unsigned line,
                   unsigned column, std::string label) {
  StringRef source = scope.getSource().getValueOr("");
  if (source.empty() && function.getUnit() != nullptr)
    source = function.getUnit()->getSource().getValueOr("");
  const StringRef text = find_line(source, scope.getFilename(), line).getValueOr("").rtrim();
  if (column == 0) column = text.size() - text.ltrim().size() + 1;
  return {shown_file(scope.getFilename()), line, column, text.str(), std::move(label)};
}

}  // namespace

std::string shown_file(std::string_view compilers_name) {
  StringRef name = compilers_name;
  name.consume_front("/remapped/");  // Where Oclgrind keeps the headers given to clCompileProgram.
  return name == "input.cl" || name == "<stdin>" ? "" : name.str();
}

Excerpt quote(const llvm::Instruction& instruction, std::string label) {
  const llvm::DILocation* place = instruction.getDebugLoc().get();
  if (place == nullptr || place->getLine() == 0) {
    return quote_signature(*instruction.getFunction(), std::move(label));
  }
  return quote_from(*place->getScope(), *place->getScope()->getSubprogram(), place->getLine(),
                    place->getColumn(), std::move(label));
}

std::vector<Excerpt> inlined_calls(const llvm::Instruction& instruction) {
  std::vector<Excerpt> calls;
  const llvm::DILocation* place = instruction.getDebugLoc().get();
  while (place != nullptr && (place = place->getInlinedAt()) != nullptr) {
    calls.push_back(quote_from(*place->getScope(), *place->getScope()->getSubprogram(), place->getLine(),
                               place->getColumn(), ""));
  }
  return calls;
}

Excerpt quote_signature(const llvm::Function& function, std::string label) {
  const llvm::DISubprogram* description = function.getSubprogram();
  if (description == nullptr) return {};
  return quote_from(*description, *description, description->getLine(), 0, std::move(label));
}

void embed_source_everywhere(llvm::Module& module) {
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  for (llvm::DISubprogram* function : finder.subprograms()) {
    if (function->getUnit() == nullptr || function->getFile() == nullptr || function->getSource()) continue;
    constexpr unsigned file_operand = 0;
    function->replaceOperandWith(file_operand, llvm::DIFile::get(module.getContext(), function->getFilename(),
                                                                 function->getDirectory(), llvm::None,
                                                                 function->getUnit()->getSource()));
  }
}

unsigned line_of(const llvm::Instruction& instruction) {
  return instruction.getDebugLoc() ? instruction.getDebugLoc().getLine() : 0;
}

}  // namespace cltally::check
