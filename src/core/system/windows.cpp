#ifdef _WIN32
#include <windows.h>
// These need the one above.
#include <aclapi.h>
#include <fcntl.h>
#include <io.h>

#include <array>
#include <cstdlib>

#include "core/system/files.hpp"

namespace cltally::detail {
namespace {

namespace fs = std::filesystem;

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

struct User {
  TOKEN_USER token;
  std::array<char, SECURITY_MAX_SID_SIZE> identifier;
};

PSID this_user() {
  static User user{};
  static const bool is_known = [] {
    HANDLE token = nullptr;
    DWORD size = 0;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
    const bool is_read = GetTokenInformation(token, TokenUser, &user, sizeof user, &size);
    CloseHandle(token);
    return is_read;
  }();
  return is_known ? user.token.User.Sid : nullptr;
}

/// Like root, the system and its administrators can write any file anyway.
bool is_trusted(PSID who) {
  return who != nullptr && this_user() != nullptr &&
         (EqualSid(who, this_user()) || IsWellKnownSid(who, WinLocalSystemSid) ||
          IsWellKnownSid(who, WinBuiltinAdministratorsSid));
}

bool lets_others_write(ACL* rules) {
  constexpr DWORD writing =
      GENERIC_ALL | GENERIC_WRITE | FILE_WRITE_DATA | FILE_APPEND_DATA | WRITE_DAC | WRITE_OWNER;
  if (rules == nullptr) return true;
  void* entry = nullptr;
  for (DWORD k = 0; GetAce(rules, k, &entry); ++k) {
    auto* rule = static_cast<ACCESS_ALLOWED_ACE*>(entry);
    if (rule->Header.AceType == ACCESS_DENIED_ACE_TYPE) continue;
    if (rule->Header.AceType != ACCESS_ALLOWED_ACE_TYPE) return true;
    if ((rule->Mask & writing) != 0 && !is_trusted(&rule->SidStart)) return true;
  }
  return false;
}

/// Others may be let into a folder, because each file in it is judged too.
bool is_private(HANDLE handle, bool is_folder) {
  PSID owner = nullptr;
  ACL* rules = nullptr;
  PSECURITY_DESCRIPTOR security = nullptr;
  if (GetSecurityInfo(handle, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                      nullptr, &rules, nullptr, &security) != ERROR_SUCCESS) {
    return false;
  }
  const bool answer = is_trusted(owner) && (is_folder || !lets_others_write(rules));
  LocalFree(security);
  return answer;
}

bool opens_as_own_folder(const fs::path& path, DWORD access) {
  HANDLE folder = CreateFileW(path.c_str(), READ_CONTROL | access, share_all, nullptr, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (folder == INVALID_HANDLE_VALUE) return false;
  std::error_code ignored;
  const bool answer = fs::is_directory(path, ignored) && is_private(folder, true);
  CloseHandle(folder);
  return answer;
}

File adopt(HANDLE handle, const char* mode) {
  if (handle == INVALID_HANDLE_VALUE) return nullptr;
  const int descriptor = _open_osfhandle(reinterpret_cast<std::intptr_t>(handle), _O_NOINHERIT);
  if (descriptor < 0) return CloseHandle(handle), nullptr;
  File file(_fdopen(descriptor, mode));
  if (!file) _close(descriptor);
  return file;
}

}  // namespace

std::optional<fs::path> path_in_environment(const char* variable) {
  const wchar_t* value = _wgetenv(fs::path(variable).c_str());
  return value != nullptr ? std::optional<fs::path>(value) : std::nullopt;
}

bool is_private_folder(const fs::path& path) { return opens_as_own_folder(path, 0); }

bool is_writable_folder(const fs::path& path) { return opens_as_own_folder(path, FILE_ADD_FILE); }

File open_private(const fs::path& path) {
  HANDLE handle = CreateFileW(path.c_str(), GENERIC_READ, share_all, nullptr, OPEN_EXISTING,
                              FILE_FLAG_OPEN_REPARSE_POINT, nullptr);
  File file = adopt(handle, "rb");
  return file && GetFileType(handle) == FILE_TYPE_DISK && is_private(handle, false) ? std::move(file)
                                                                                    : nullptr;
}

File create_private(const fs::path& path, std::uint64_t /*bytes*/) {
  std::array<DWORD, 32> room{};
  auto* rules = reinterpret_cast<ACL*>(room.data());
  SECURITY_DESCRIPTOR security{};
  // Protected, or it would inherit the folder's rules as well.
  if (this_user() == nullptr || !InitializeAcl(rules, sizeof room, ACL_REVISION) ||
      !AddAccessAllowedAce(rules, ACL_REVISION, FILE_ALL_ACCESS, this_user()) ||
      !InitializeSecurityDescriptor(&security, SECURITY_DESCRIPTOR_REVISION) ||
      !SetSecurityDescriptorDacl(&security, TRUE, rules, FALSE) ||
      !SetSecurityDescriptorControl(&security, SE_DACL_PROTECTED, SE_DACL_PROTECTED)) {
    return nullptr;
  }
  SECURITY_ATTRIBUTES attributes{sizeof attributes, &security, FALSE};
  return adopt(CreateFileW(path.c_str(), GENERIC_WRITE, 0, &attributes, CREATE_NEW, 0, nullptr), "wb");
}

}  // namespace cltally::detail
#endif
