# Speeds up a first build by parsing the common headers once for each target.
# It is not the default because clang-tidy cannot read GCC's precompiled headers.
if(CMAKE_CXX_COMPILER_LAUNCHER AND NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  return()  # Clang refuses a cached one whose sources have other dates.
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
cltally_precompile(cltally_check_intercept <fmt/format.h>)
cltally_precompile(cltally_check_rewriter <fmt/format.h> <clang/AST/ASTContext.h> <clang/AST/Attr.h>)
cltally_precompile(cltally_check_plugin <fmt/format.h> <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h>
                   <llvm/IR/Module.h>)
foreach(tests IN ITEMS cltally_tests cltally_fault_tests)
  cltally_precompile(${tests} <gtest/gtest.h> <cltally/cltally.hpp>)
endforeach()
