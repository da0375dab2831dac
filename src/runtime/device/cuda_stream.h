#pragma once

#include <functional>
#include <memory>

#include "runtime/device/cuda_context.h"
#include "runtime/device/staging.h"

namespace acctune::runtime {

/// `staging` is called for each large transfer.
std::unique_ptr<Stream> make_cuda_stream(const CudaContext& context, std::function<Staging&()> staging);

std::unique_ptr<Event> make_cuda_event(const CudaContext& context, EventUse use);

}  // namespace acctune::runtime
