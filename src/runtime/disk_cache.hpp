// Compiled programs on disk. The cache is disposable: any trouble with it counts as a miss.
#pragma once

#include <optional>
#include <string>

namespace cltally::detail::disk_cache {

/// False if there is no folder that only this user can write to.
bool enabled();
/// `key` is everything that the binary depends on: driver, options and source.
std::optional<std::string> load(const std::string& key);
void store(const std::string& key, const std::string& binary);

}  // namespace cltally::detail::disk_cache
