// Compiled programs on disk. The cache is disposable: any trouble with it counts as a miss.
#pragma once

#include <optional>
#include <string>

namespace cltally::detail::disk_cache {

/// Whether store() is worth a try.
bool writable();
/// `key` is everything that the binary depends on: driver, options and source.
std::optional<std::string> load(const std::string& key);
void store(const std::string& key, const std::string& binary);

}  // namespace cltally::detail::disk_cache
