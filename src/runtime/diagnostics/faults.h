// What is said when a kernel goes wrong.
#pragma once

#include "runtime/context.h"

namespace acctune::runtime {

/// Some bytes of an array parameter, in the array's own subscripts if an item has its bounds.
std::string describe_part(const Region& region, size_t parameter, std::span<const Item> items, codegen::ByteRange part);

/// Throws the failed assertion or bad access that a kernel recorded.
[[noreturn]] void fail_with(const codegen::Fault& fault, const Plan& plan, const Region& region,
                            codegen::Arguments arguments, std::span<const Item> items);

/// Throws a GPU's fault again, naming the kernel or the kernels that it may have come from.
[[noreturn]] void fail_with(const DeviceFault& fault, Context& context, const Caller& caller);

/// On the multicore device a kernel's crash is a signal. While this lives, such a signal ends the program with an
/// error that names the kernel; at other times it goes where it went before.
class CrashReporter {
 public:
  CrashReporter(const Device& device, const Plan& plan);
  CrashReporter(const CrashReporter&) = delete;
  CrashReporter& operator=(const CrashReporter&) = delete;
  ~CrashReporter();

 private:
  bool is_active_;
};

}  // namespace acctune::runtime
