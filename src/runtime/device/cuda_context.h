#pragma once

#include "runtime/device/cuda_driver.h"
#include "runtime/device/device.h"

namespace acctune::runtime {

/// One GPU's primary context, which the CUDA runtime and cuBLAS use too.
class CudaContext {
 public:
  explicit CudaContext(int device) : device_(device) {
    cuda::check(api_.cuDevicePrimaryCtxRetain(&context_, device), "start the GPU");
  }
  CudaContext(const CudaContext&) = delete;
  CudaContext& operator=(const CudaContext&) = delete;
  ~CudaContext() { api_.cuDevicePrimaryCtxRelease_v2(device_); }

  /// The driver, with this context current. Any thread may call, and the program may have changed its context.
  const cuda::Driver* operator->() const {
    cuda::Handle current = nullptr;
    api_.cuCtxGetCurrent(&current);
    if (current != context_) api_.cuCtxSetCurrent(context_);
    return &api_;
  }

  int device() const { return device_; }
  cuda::Handle handle() const { return context_; }

  /// A cuda::kHostMemory for pinned memory, a cuda::kDeviceMemory, or 0 for memory that the driver does not know.
  int memory_type(const void* address) const {
    int attribute = cuda::kPointerMemoryType;
    int type = 0;
    void* result = &type;
    cuda::check((*this)->cuPointerGetAttributes(1, &attribute, &result, address_of(address)), "classify a pointer");
    return type;
  }

 private:
  const cuda::Driver& api_ = cuda::driver();
  int device_;
  cuda::Handle context_ = nullptr;
};

/// Owns a stream, an event or a module.
class CudaHandle {
 public:
  using Destroy = cuda::Result (*)(cuda::Handle);

  CudaHandle(const CudaContext& context, Destroy cuda::Driver::* destroy) : context_(context), destroy_(destroy) {}
  CudaHandle(const CudaHandle&) = delete;
  CudaHandle& operator=(const CudaHandle&) = delete;
  ~CudaHandle() {
    if (handle_ != nullptr) (context_.operator->()->*destroy_)(handle_);
  }

  cuda::Handle get() const { return handle_; }
  cuda::Handle* out() { return &handle_; }

 private:
  const CudaContext& context_;
  Destroy cuda::Driver::* destroy_;
  cuda::Handle handle_ = nullptr;
};

}  // namespace acctune::runtime
