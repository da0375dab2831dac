#include "runtime/device/launcher.h"

#include <utility>

namespace acctune::runtime {
namespace {

// Enough for most reductions, so that the scratch memory seldom has to grow.
constexpr Bytes kLeastScratch{256U << 10U};

codegen::Fault& fault_in(const Buffer& buffer) {
  return *reinterpret_cast<codegen::Fault*>(pointer_to(buffer.address()));
}

}  // namespace

void Launcher::reserve(const codegen::KernelCode& code, const codegen::Geometry& geometry) {
  if (ticket_.address() == 0) {
    ticket_ = Buffer(device_, Bytes(sizeof(std::uint32_t)));
    stream_.fill(ticket_.address(), 0, ticket_.size());
  }
  if (geometry.scratch > scratch_.size()) {
    submit();
    if (scratch_.address() != 0) stream_.synchronise();
    scratch_ = {};
    scratch_ = Buffer(device_, std::max(geometry.scratch + Bytes(geometry.scratch.count() / 8), kLeastScratch));
  }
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
