#include "runtime/device/launcher.h"

#include <utility>

namespace acctune::runtime {
namespace {

// Enough for most reductions, so that the buffers seldom have to grow.
constexpr Bytes kLeastBorrowed{256U << 10U};

codegen::Fault& fault_in(const Buffer& buffer) {
  return *reinterpret_cast<codegen::Fault*>(pointer_to(buffer.address()));
}

}  // namespace

void Launcher::grow(Buffer& buffer, Bytes needed) {
  submit();
  if (buffer.address() != 0) stream_.synchronise();
  buffer = {};
  buffer = Buffer(device_, std::max(needed + Bytes(needed.count() / 8), kLeastBorrowed));
}

void Launcher::reserve(const codegen::KernelCode& code, const codegen::Geometry& geometry) {
  if (geometry.tickets > ticket_.size()) {
    grow(ticket_, geometry.tickets);
    stream_.fill(ticket_.address(), 0, ticket_.size());
  }
  if (geometry.scratch > scratch_.size()) grow(scratch_, geometry.scratch);
  if (!code.fault_sites.empty() && fault_.address() == 0) {
    fault_ = Buffer(device_, Bytes(sizeof(codegen::Fault)), MemoryKind::Mapped);
    fault_in(fault_) = {};
  }
}

void Launcher::launch(Function function, const codegen::KernelCode& code, const codegen::Geometry& geometry,
                      codegen::Arguments arguments, Sample sample) {
  reserve(code, geometry);
  const codegen::LaunchResources resources{scratch_.address(), ticket_.address(), fault_.address(), sample.begin,
                                           sample.end};
  codegen::bind_parameters(code, arguments, geometry, resources, parameters_);
  if (is_replaying_) {
    replay_.add(function, code, geometry.gangs, parameters_);
  } else {
    stream_.launch(function, geometry.gangs, code.threads, parameters_.data());
  }
}

std::optional<codegen::Fault> Launcher::take_fault() {
  if (fault_.address() == 0 || fault_in(fault_).site == 0) return std::nullopt;
  return std::exchange(fault_in(fault_), {});
}

}  // namespace acctune::runtime
