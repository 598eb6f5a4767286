#include "check/intercept/stack.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <span>

namespace cltally::check {
namespace {

constexpr std::size_t most_frames = 8;

/// CPython's fault handler prints a stack without the interpreter's lock, which this thread may have given
/// up.
std::vector<Frame> python_stack(void* thread) {
  const auto dump = reinterpret_cast<void (*)(int, void*)>(dlsym(RTLD_DEFAULT, "_Py_DumpTraceback"));
  if (thread == nullptr || dump == nullptr) return {};
  std::FILE* file = fdopen(memfd_create("stack", MFD_CLOEXEC), "r");
  if (file == nullptr) return {};
  dump(fileno(file), thread);
  std::rewind(file);

  std::vector<Frame> frames;
  std::array<char, 1200> text{};
  while (frames.size() < most_frames && std::fgets(text.data(), text.size(), file) != nullptr) {
    std::array<char, 512> path{};
    std::array<char, 512> function{};
    unsigned line = 0;
    if (std::sscanf(text.data(), R"( File "%511[^"]", line %u in %511s)", path.data(), &line,
                    function.data()) == 3)
      frames.push_back({.function = function.data(), .file = path.data(), .line = line});
  }
  std::fclose(file);
  return frames;
}

std::vector<Frame> machine_stack(std::span<void* const> addresses) {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&machine_stack), &own);

  std::vector<Frame> frames;
  for (void* address : addresses) {
    Dl_info symbol{};
    link_map* module = nullptr;
    if (dladdr1(address, &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) continue;
    const std::string_view path = module->l_name;
    if (symbol.dli_fbase == own.dli_fbase || path.find("/libOpenCL") != std::string_view::npos) {
      frames.clear();  // What lies within is the engine's.
    } else if (path.find("/libc.so") != std::string_view::npos) {
      if (!frames.empty()) break;  // The start of the process or thread.
    } else {
      std::error_code ignored;
      // A return address belongs to the line after the call.
      frames.push_back({.function = symbol.dli_sname == nullptr ? "" : symbol.dli_sname,
                        .module = std::filesystem::canonical(path.empty() ? "/proc/self/exe" : path, ignored),
                        .offset = reinterpret_cast<std::uintptr_t>(address) - 1 - module->l_addr});
    }
  }
  frames.resize(std::min(frames.size(), most_frames));
  return frames;
}

}  // namespace

Caller Caller::current() {
  static const auto python_thread =
      reinterpret_cast<void* (*)()>(dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState"));
  Caller caller;
  if (python_thread != nullptr) caller.python_thread = python_thread();
  if (caller.python_thread != nullptr) return caller;

  // The layer's own frames would fill the room.
  std::array<void*, 48> all{};
  backtrace(all.data(), all.size());
  auto* start = std::find(all.begin(), all.end(), entry_address());
  if (start == all.end()) start = all.begin();
  std::copy_n(start, std::min<std::size_t>(all.end() - start, caller.addresses.size()),
              caller.addresses.begin());
  return caller;
}

bool is_called_by(std::string_view library) {
  std::array<void*, 32> addresses{};
  backtrace(addresses.data(), addresses.size());
  const std::vector<Frame> frames = machine_stack(addresses);
  return !frames.empty() && frames.front().module.find(library) != std::string::npos;
}

void*& entry_address() {
  static thread_local void* address = nullptr;
  return address;
}

std::vector<Frame> Caller::stack() const {
  return python_thread != nullptr ? python_stack(python_thread) : machine_stack(addresses);
}

std::size_t Caller::hash() const {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(addresses.data()), sizeof addresses});
}

}  // namespace cltally::check
