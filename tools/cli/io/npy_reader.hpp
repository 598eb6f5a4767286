#pragma once

#include "io/file_content.hpp"
#include "io/host_array.hpp"

namespace cltally::cli {

/// Every element, in the order of NumPy's ravel(). It shares the file's bytes where they need no rearranging.
/// A long file gets a reader instead of being loaded. Throws DataError.
[[nodiscard]] HostArray read_npy(const FileContent& file);

}  // namespace cltally::cli
