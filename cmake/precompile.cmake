# Speeds up a first build by parsing other projects' headers once for each target.
# It is not the default because ccache and clang-tidy cannot use GCC's precompiled headers.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  return()
endif()

function(cltally_precompile target)
  if(TARGET ${target})
    target_precompile_headers(${target} PRIVATE <algorithm> <cmath> <filesystem> <functional> <map> <memory> <mutex>
                              <optional> <ranges> <string> <variant> <vector> ${ARGN})
  endif()
endfunction()

cltally_precompile(cltally)
cltally_precompile(cltally_cli <fmt/format.h>)
cltally_precompile(cltally_cli_io <fmt/format.h>)
cltally_precompile(cltally_check <fmt/format.h>)
cltally_precompile(cltally_check_plugin <fmt/format.h> <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h>
                   <llvm/IR/Module.h>)
