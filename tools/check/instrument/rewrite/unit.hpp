#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseMap.h>

#include <string>
#include <vector>

#include "check/instrument/plan.hpp"

namespace cltally::check {

/// One part of a program, parsed. Its tokens are those that are left after preprocessing, so that the
/// rewriter need not care which macro or header an expression came from.
struct Unit {
  clang::ASTContext* ast = nullptr;
  std::vector<std::string> tokens;
  llvm::DenseMap<clang::SourceLocation, unsigned> token_numbers;
  std::set<std::string> extensions;  ///< Enabled by a pragma.

  unsigned token_at(clang::SourceLocation place) const { return token_numbers.lookup(place); }
};

Excerpt quote(const clang::SourceManager& sources, clang::SourceLocation place);

KernelPlan rewrite_kernel(const std::vector<const Unit*>& units, const clang::FunctionDecl& kernel,
                          const DeviceFacts& device);

}  // namespace cltally::check
