#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>
#include <vector>

#include "system/system.hpp"

namespace cltally::cli::system {
namespace {

namespace fs = std::filesystem;

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

std::atomic<const wchar_t*> unfinished_file{nullptr};

BOOL WINAPI remove_unfinished_file(DWORD /*event*/) {
  if (const wchar_t* path = unfinished_file.load()) DeleteFileW(path);
  return FALSE;  // The next handler ends the process.
}

bool fail() {
  const std::error_condition error = std::system_category().default_error_condition(GetLastError());
  errno = error.category() == std::generic_category() ? error.value() : EIO;
  return false;
}

HANDLE handle_of(std::FILE* file) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file))); }

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

/// A file or a folder. Null on failure.
Handle open_existing(const fs::path& path, DWORD access) {
  HANDLE handle = CreateFileW(path.c_str(), access, share_all, nullptr, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return {handle != INVALID_HANDLE_VALUE ? handle : nullptr, CloseHandle};
}

}  // namespace

void prepare_standard_streams() {
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
  if (DWORD mode = 0; GetConsoleMode(handle_of(stderr), &mode))
    SetConsoleMode(handle_of(stderr), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  // The console outlives the program.
  static const UINT code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] {
    std::fflush(nullptr);
    SetConsoleOutputCP(code_page);
  });
}

bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode);
}

std::optional<std::size_t> terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(handle_of(stdout), &screen)) return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

bool terminal_shows_utf8() { return true; }

bool is_standard_input(const fs::path& path) {
  BY_HANDLE_FILE_INFORMATION input{};
  BY_HANDLE_FILE_INFORMATION named{};
  return GetFileInformationByHandle(handle_of(stdin), &input) &&
         GetFileInformationByHandle(open_existing(path, 0).get(), &named) &&
         input.dwVolumeSerialNumber == named.dwVolumeSerialNumber &&
         input.nFileIndexHigh == named.nFileIndexHigh && input.nFileIndexLow == named.nFileIndexLow;
}

std::uint64_t memory_bytes() {
  MEMORYSTATUSEX memory{};
  memory.dwLength = sizeof memory;
  GlobalMemoryStatusEx(&memory);
  return memory.ullTotalPhys;
}

std::optional<Mapping> map(std::FILE* file) {
  LARGE_INTEGER size{};
  if (GetFileType(handle_of(file)) != FILE_TYPE_DISK || !GetFileSizeEx(handle_of(file), &size) ||
      _telli64(_fileno(file)) != 0) {
    return std::nullopt;
  }
  const Handle mapping(CreateFileMappingW(handle_of(file), nullptr, PAGE_READONLY, 0, 0, nullptr),
                       CloseHandle);
  const void* start = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0) : nullptr;
  if (start == nullptr) return std::nullopt;
  return Mapping{{start, UnmapViewOfFile}, static_cast<std::size_t>(size.QuadPart)};
}

std::int64_t read_at(std::FILE* file, std::uint64_t offset, std::span<char> destination) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  const auto wanted = static_cast<DWORD>(std::min<std::size_t>(destination.size(), MAXDWORD));
  DWORD count = 0;
  const bool is_read = ReadFile(handle_of(file), destination.data(), wanted, &count, &place) ||
                       GetLastError() == ERROR_HANDLE_EOF || fail();
  return is_read ? std::int64_t{count} : -1;
}

fs::path behind_links(fs::path path) {
  constexpr DWORD longest = 32768;
  const Handle file = open_existing(path, 0);
  std::wstring name(longest, L'\0');
  name.resize(file ? GetFinalPathNameByHandleW(file.get(), name.data(), longest, 0) : 0);
  return name.empty() ? std::move(path) : fs::path(name);
}

// For a folder, this right is that of adding files.
bool may_write(const fs::path& path) { return open_existing(path, FILE_WRITE_DATA) || fail(); }

std::FILE* create(const fs::path& path, const fs::path& model) {
  DWORD size = 0;
  GetFileSecurityW(model.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> security(size);
  const bool has_model =
      GetFileSecurityW(model.c_str(), DACL_SECURITY_INFORMATION, security.data(), size, &size);
  SECURITY_ATTRIBUTES attributes{sizeof attributes, has_model ? security.data() : nullptr, FALSE};
  HANDLE handle =
      CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_DELETE, &attributes, CREATE_NEW, 0, nullptr);
  if (handle == INVALID_HANDLE_VALUE) return fail(), nullptr;
  return _fdopen(_open_osfhandle(reinterpret_cast<std::intptr_t>(handle), _O_NOINHERIT), "wb");
}

std::FILE* create_nameless(const fs::path& /*folder*/, const fs::path& /*model*/) { return nullptr; }

bool give_name(std::FILE* /*nameless*/, const fs::path& /*path*/) { return false; }

bool flush_to_disk(std::FILE* file) { return FlushFileBuffers(handle_of(file)) || fail(); }

void remove_if_interrupted(const wchar_t* path) {
  unfinished_file = path;
  if (path != nullptr) SetConsoleCtrlHandler(remove_unfinished_file, TRUE);
}

}  // namespace cltally::cli::system
#endif
