// Runs Clang's parser over a program, with the macros that the device's own compiler would define.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <fmt/core.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include "check/instrument/rewrite/unit.hpp"

namespace cltally::check {
namespace {
using namespace clang;

constexpr std::string_view folder = "/cltally-check/";
constexpr const char* system_folder = "/cltally-check/system";
constexpr const char* main_file = "/cltally-check/parts/program.cl";

/// Notes the pragmas that matter to the device, and the macros of the device that the program asks about.
class Directives final : public PPCallbacks {
 public:
  Directives(Preprocessor& preprocessor, Unit& unit, std::set<std::string>& asked)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), unit_(unit), asked_(asked) {}

  void If(SourceLocation place, SourceRange condition, ConditionValueKind /*value*/) override {
    scan(place, condition);
  }
  void Elif(SourceLocation place, SourceRange condition, ConditionValueKind /*value*/,
            SourceLocation /*opening*/) override {
    scan(place, condition);
  }
  void Ifdef(SourceLocation place, const Token& name, const MacroDefinition& /*macro*/) override {
    ask(place, name.getIdentifierInfo()->getName());
  }
  void Ifndef(SourceLocation place, const Token& name, const MacroDefinition& macro) override {
    Ifdef(place, name, macro);
  }
  void Defined(const Token& name, const MacroDefinition& macro, SourceRange range) override {
    Ifdef(range.getBegin(), name, macro);
  }

  void PragmaOpenCLExtension(SourceLocation /*place*/, const IdentifierInfo* name,
                             SourceLocation /*state_place*/, unsigned state) override {
    if (state == 1) unit_.extensions.insert(name->getName().str());
  }
  void PragmaDirective(SourceLocation place, PragmaIntroducerKind introducer) override {
    if (introducer != PIK_HashPragma || sources_.isInSystemHeader(place)) return;
    const StringRef line = StringRef(sources_.getCharacterData(place)).split('\n').first;
    if (line.contains("FP_CONTRACT") || line.contains("clang fp") || line.contains(" pack"))
      unit_.tokens.push_back("\n" + line.str() + "\n");
  }

 private:
  void scan(SourceLocation place, SourceRange condition) {
    const char* end = sources_.getCharacterData(sources_.getExpansionLoc(condition.getEnd()));
    const char* begin = sources_.getCharacterData(place);
    const auto in_name = [](char letter) {
      return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
    };
    while (*end != '\n' && *end != '\0') ++end;
    for (StringRef rest(begin, std::max<std::ptrdiff_t>(end - begin, 0));
         !(rest = rest.drop_until(in_name)).empty(); rest = rest.drop_while(in_name)) {
      ask(place, rest.take_while(in_name));
    }
  }

  void ask(SourceLocation place, std::string_view name) {
    if (sources_.isInSystemHeader(sources_.getExpansionLoc(place))) return;
    const std::array prefixes = {"__", "cl_", "cles_", "FP_", "POCL_", "_CL_"};
    if (llvm::none_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); })) return;
    if (name == "__OPENCL_VERSION__" || name == "__OPENCL_C_VERSION__") return;
    const MacroInfo* macro = preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
    if (macro != nullptr) {
      const SourceLocation definition = macro->getDefinitionLoc();
      if (macro->isBuiltinMacro() || sources_.isWrittenInCommandLineFile(definition)) return;
      if (!sources_.isInSystemHeader(definition) && !sources_.isWrittenInBuiltinFile(definition)) return;
    }
    asked_.emplace(name);
  }

  Preprocessor& preprocessor_;
  const SourceManager& sources_;
  Unit& unit_;
  std::set<std::string>& asked_;
};

class Parse final : public ASTFrontendAction {
 public:
  /// `parsed` is called while the syntax tree lives, if there were no errors.
  Parse(Unit& unit, std::set<std::string>& asked, std::vector<Excerpt>& errors, std::function<void()> parsed)
      : unit_(unit), asked_(asked), errors_(errors), parsed_(std::move(parsed)) {}

 private:
  struct Errors final : DiagnosticConsumer {
    explicit Errors(std::vector<Excerpt>& list) : errors(list) {}
    void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
      if (level < DiagnosticsEngine::Error) return;
      llvm::SmallString<128> message;
      diagnostic.FormatDiagnostic(message);
      const bool is_located = diagnostic.hasSourceManager() && diagnostic.getLocation().isValid();
      errors.push_back(is_located ? quote(diagnostic.getSourceManager(), diagnostic.getLocation())
                                  : Excerpt());
      errors.back().label = message.str();
    }
    std::vector<Excerpt>& errors;
  };

  bool BeginInvocation(CompilerInstance& compiler) override {
    compiler.getDiagnostics().setClient(new Errors(errors_));
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<Directives>(preprocessor, unit_, asked_));
    preprocessor.setTokenWatcher([this, &preprocessor](const Token& token) { keep(preprocessor, token); });
    return std::make_unique<ASTConsumer>();
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    unit_.ast = &getCompilerInstance().getASTContext();
    if (errors_.empty()) parsed_();
  }

  /// The use of the built-in constant, such as FLT_MAX, that a token comes from. Its value is the device's
  /// affair.
  static SourceLocation constant_behind(const SourceManager& sources, SourceLocation place) {
    SourceLocation use;
    while (place.isMacroID()) {
      const SrcMgr::ExpansionInfo& expansion = sources.getSLocEntry(sources.getFileID(place)).getExpansion();
      if (expansion.isMacroArgExpansion()) {
        place = sources.getImmediateSpellingLoc(place);
        continue;
      }
      const SourceLocation spelling = sources.getSpellingLoc(place);
      if (expansion.isFunctionMacroExpansion() ||
          !sources.getFilename(spelling).contains("opencl-c-base.h")) {
        // The header's constants may be defined by the compiler's own.
        if (!sources.isWrittenInBuiltinFile(spelling)) break;
      } else {
        use = expansion.getExpansionLocStart();
      }
      place = expansion.getExpansionLocStart();
    }
    return use;
  }

  void keep(Preprocessor& preprocessor, const Token& token) {
    const SourceManager& sources = preprocessor.getSourceManager();
    const SourceLocation place = token.getLocation();
    if (token.isAnnotation() || token.is(tok::eof) ||
        sources.getFilename(sources.getExpansionLoc(place)).contains(system_folder))
      return;
    const SourceLocation constant = constant_behind(sources, place);
    if (constant.isInvalid()) {
      const bool reinterprets = token.is(tok::kw___builtin_astype) && sources.isInSystemMacro(place);
      unit_.tokens.push_back(reinterprets ? "_ck_as" : preprocessor.getSpelling(token));
    } else if (constant != last_constant_) {
      llvm::SmallString<32> name;
      unit_.tokens.push_back(preprocessor.getSpelling(sources.getSpellingLoc(constant), name).str());
    }
    last_constant_ = constant;
    unit_.token_numbers[place] = unit_.tokens.size() - 1;
  }

  Unit& unit_;
  std::set<std::string>& asked_;
  std::vector<Excerpt>& errors_;
  std::function<void()> parsed_;
  SourceLocation last_constant_;
};

struct Options {
  std::vector<std::string> for_parser;
  std::string for_device;  ///< Without those that preprocessing has dealt with.
};

Options split_options(const std::string& text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*, 16> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  Options options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I")) {
      if (word.size() == 2 && i + 1 < words.size()) word += words[++i];
      options.for_parser.push_back(word);
      continue;
    }
    if (word.starts_with("-cl-std=") || word == "-cl-single-precision-constant" ||
        word == "-cl-fast-relaxed-math")
      options.for_parser.push_back(word);
    if (word == "-cl-std=CL1.0" || word == "-cl-std=CL1.1")
      word = "-cl-std=CL1.2";  // The checks are static functions.
    if (word != "-Werror") options.for_device += word + " ";
  }
  return options;
}

/// Every device has these, but Clang 14 declares them only while cl_khr_fp16 is defined.
std::string half_storage_functions() {
  std::string text;
  const auto declare = [&](const std::string& function) {
    text += "__attribute__((overloadable)) " + function + ";\n";
  };
  for (const char* lanes : {"", "2", "3", "4", "8", "16"}) {
    for (const char* aligned : {"", "a"}) {
      for (const std::string_view space : {"global", "local", "", "constant"}) {
        declare(fmt::format("float{0} vload{1}_half{0}(size_t, const {2} half*)", lanes, aligned, space));
        if (space == "constant") continue;
        for (const char* rounding : {"", "_rte", "_rtz", "_rtp", "_rtn"}) {
          for (const char* type : {"float", "double"}) {
            declare(fmt::format("void vstore{1}_half{0}{2}({3}{0}, size_t, {4} half*)", lanes, aligned,
                                rounding, type, space));
          }
        }
      }
    }
  }
  return text;
}

class Instrumenter {
 public:
  Instrumenter(const std::vector<SourcePart>& parts, const DeviceFacts& device)
      : parts_(parts), device_(device) {}

  /// A syntax tree lives only during its parse, so each part is parsed inside the one before.
  void parse_from(std::size_t index) {
    if (index == parts_.size()) return rewrite();
    const Options options = split_options(parts_[index].options);
    plan.options.push_back(options.for_device + "-w");
    std::set<std::string> known;
    if (options.for_device.find("-cl-std=CL3") != std::string::npos) known.insert(generic_pointers);
    // Each answer can open branches that ask about more.
    for (std::size_t answered = ~std::size_t{0}; answered != known.size();) {
      answered = known.size();
      plan.errors.clear();
      Unit unit;
      run(parts_[index], options, definitions_of(known, options),
          std::make_unique<Parse>(unit, known, plan.errors, [&] {
            if (known.size() != answered) return;
            units_.push_back(&unit);
            parse_from(index + 1);
          }));
    }
  }

  ProgramPlan plan;

 private:
  static constexpr const char* generic_pointers = "__opencl_c_generic_address_space";

  /// __SPIR__ is defined only for Clang's header, which then declares every optional function.
  std::string definitions_of(const std::set<std::string>& names, const Options& options) const {
    std::string text = "#undef __SPIR__\n#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ " +
                       std::to_string(device_.version) + "\n";
    std::set<std::string> unknown;
    for (const std::string& name : names) {
      text += "#undef " + name + "\n";
      if (device_.has(name)) text += "#define " + name + " 1\n";
      if (!name.starts_with("cl_")) unknown.insert(name);
    }
    if (names.contains("cl_khr_fp16") && !device_.has("cl_khr_fp16")) text += half_storage_functions();
    return unknown.empty() ? text : text + device_.definitions(unknown, options.for_device);
  }

  void run(const SourcePart& part, const Options& options, const std::string& definitions,
           std::unique_ptr<Parse> action) const {
    const std::string system = system_folder;
    const std::string pragma = "#pragma GCC system_header\n";
    tooling::FileContentMappings files = {{system + "/opencl-c-base.h", pragma + opencl_base_header},
                                          {system + "/device.h", pragma + definitions}};
    for (const auto& [name, text] : part.headers)
      files.emplace_back(std::string(folder) + "parts/" + name, text);
    std::vector<std::string> arguments = {"-xcl",
                                          "-cl-std=CL1.2",
                                          "-cl-no-stdinc",
                                          "-nostdinc",
                                          "-w",
                                          "-fno-caret-diagnostics",
                                          "-D__SPIR__",
                                          "-Xclang",
                                          "-cl-ext=+all",
                                          "-Xclang",
                                          "-fdeclare-opencl-builtins",
                                          "-I.",
                                          "-I" + std::string(folder) + "parts",
                                          "-include",
                                          system + "/opencl-c-base.h",
                                          "-include",
                                          system + "/device.h",
                                          "-Wno-int-conversion",
                                          "-Wno-incompatible-pointer-types"};
    // A CPU's compiler has the host's built-in functions, and NVIDIA's takes PTX. For others, SPIR stands in.
    const std::string bits = device_.address_bits == 32 ? "" : "64";
    if (device_.has("cl_nv_compiler_options")) {
      arguments.insert(arguments.end(), {"--target=nvptx" + bits + "-nvidia-nvcl", "-Dasm=__asm__"});
    } else if (!device_.is_cpu) {
      arguments.push_back("--target=spir" + bits);
    }
    if (definitions.find(std::string("#define ") + generic_pointers) == std::string::npos) {
      arguments.insert(
          arguments.end(),
          {"-Xclang",
           "-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue"});
    }
    arguments.insert(arguments.end(), options.for_parser.begin(), options.for_parser.end());
    tooling::runToolOnCodeWithArgs(std::move(action), part.text, arguments, main_file, "cltally-check",
                                   std::make_shared<PCHContainerOperations>(), files);
  }

  void rewrite() {
    for (const Unit* unit : units_) {
      for (const Decl* declaration : unit->ast->getTranslationUnitDecl()->decls()) {
        const auto* function = dyn_cast<FunctionDecl>(declaration);
        if (function != nullptr && function->doesThisDeclarationHaveABody() &&
            llvm::any_of(function->attrs(), [](const Attr* a) {
              return std::string_view(a->getSpelling()).ends_with("kernel");
            })) {
          KernelPlan& kernel = plan.kernels[function->getNameAsString()];
          try {
            kernel = rewrite_kernel(units_, *function, device_);
          } catch (const std::exception& error) {  // It must not reach the program, nor pass through Clang.
            kernel.gaps = {std::string("the rewriter failed on it: ") + error.what()};
          }
        }
      }
    }
  }

  const std::vector<SourcePart>& parts_;
  const DeviceFacts& device_;
  std::vector<const Unit*> units_;
};

}  // namespace

Excerpt quote(const SourceManager& sources, SourceLocation place) {
  place = sources.getFileLoc(place);
  const PresumedLoc presumed = sources.getPresumedLoc(place);
  if (presumed.isInvalid()) return {};
  const unsigned column = sources.getSpellingColumnNumber(place);
  const char* line = sources.getCharacterData(place) - (column - 1);
  StringRef file = presumed.getFilename();
  if (file == main_file) file = "";
  file.consume_front(std::string(folder) + "parts/");
  return {file.str(), presumed.getLine(), column, StringRef(line, std::strcspn(line, "\n")).rtrim().str(),
          ""};
}

ProgramPlan instrument(const std::vector<SourcePart>& parts, const DeviceFacts& device) {
  Instrumenter instrumenter(parts, device);
  instrumenter.parse_from(0);
  return std::move(instrumenter.plan);
}

}  // namespace cltally::check
