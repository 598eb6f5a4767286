#pragma once

#include <string>

namespace cltally::check {

struct ErrorWords {
  std::string name;
  const char* meaning;
  const char* fix;
};

ErrorWords words_for(int status);

}  // namespace cltally::check
