// From source text to a binary that Device::load takes: by NVRTC, which needs no GPU, or by the host's C++ compiler.
// Everything here is safe from many threads, and uses no cache.
#pragma once

#include <span>
#include <string>

#include "codegen/generate.h"
#include "support/error.h"

namespace acctune::runtime {

/// The compiler refused the text; the message holds its log. A compiler that is missing is a plain UserError.
class CompileError : public UserError {
 public:
  using UserError::UserError;
};

struct Compiled {
  std::string binary;
  std::string log;
};

/// `source` is a whole translation unit. For the CPU it may use OpenMP.
Compiled compile(const std::string& source, const codegen::Target& target, bool fast_math = false);

/// One binary for all the kernels, which must have distinct entries, and all use fast math or none.
Compiled compile(std::span<const codegen::KernelCode* const> kernels, const codegen::Target& target);

/// NVRTC's log of one kernel, with what the assembler says of it.
std::string assembler_log(const codegen::KernelCode& code, const codegen::Target& target);

/// Changes when the target's compiler or its options do. It neither loads nor runs the compiler.
std::string compiler_identity(const codegen::Target& target);

/// Such as "13.0 (/usr/local/cuda/lib64/libnvrtc.so.13)". Throws a UserError that says how to get NVRTC.
std::string nvrtc_version();

/// The command that compiles kernels for the multicore device: ACCTUNE_CXX, or else g++.
std::string host_compiler();

}  // namespace acctune::runtime
