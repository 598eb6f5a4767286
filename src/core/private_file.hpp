// Files that no other user can have written. Trouble is reported by the result, never by an exception.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cltally::detail {

/// The folder that the variable `chosen` names, or else cltally's in the first base that is set, or else in
/// that folder of the user's home. Empty if there is none.
std::filesystem::path user_folder(const char* chosen, const char* xdg_base, const char* windows_base,
                                  const char* in_home);

/// Makes the folder if it is missing. False if it is another user's, or anyone may write to it.
bool make_private_folder(const std::filesystem::path& path);
bool may_create_files_in(const std::filesystem::path& folder);

/// Nothing unless it is a regular file of at most `max_bytes` that this user owns and no other may write.
std::optional<std::string> read_private_file(const std::filesystem::path& path, std::uint64_t max_bytes);
/// Replaces the file at once or not at all. Meanwhile the content is in a file named `path` + ".part...".
bool write_private_file(const std::filesystem::path& path, std::string_view content);

}  // namespace cltally::detail
