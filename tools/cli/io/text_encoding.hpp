#pragma once

#include "io/file_content.hpp"

namespace cltally::cli {

/// Drops a byte-order mark, converting UTF-16 and UTF-32 to UTF-8. Throws DataError if the file is not text.
[[nodiscard]] FileContent as_text(FileContent file);

}  // namespace cltally::cli
