#include "check/check.hpp"

#include <iostream>

namespace cltally::check {

int run(const Options& /*options*/) {
  std::cerr << "cltally check: this build has no simulator. Install Oclgrind and build cltally again.\n";
  return 2;
}

}  // namespace cltally::check
