#include "runtime/device/cuda_stream.h"

#include <limits>
#include <utility>

#include <fmt/core.h>

#include "runtime/device/pieces.h"

namespace acctune::runtime {
namespace {

using cuda::check;

bool is_ready(cuda::Result result) {
  if (result == cuda::kNotReady) return false;
  check(result, "ask the GPU how far it is");
  return true;
}

class CudaEvent final : public Event {
 public:
  CudaEvent(const CudaContext& context, EventUse use) : api_(context) {
    check(api_->cuEventCreate(event_.out(), use == EventUse::Timing ? 0 : cuda::kEventDisableTiming),
          "create a CUDA event");
  }

  static cuda::Handle of(Event& event) { return static_cast<CudaEvent&>(event).event_.get(); }

  bool has_passed() override { return is_ready(api_->cuEventQuery(event_.get())); }
  void synchronise() override { check(api_->cuEventSynchronize(event_.get()), "wait for the GPU"); }

  Microseconds since(Event& start) override {
    float milliseconds = 0;
    check(api_->cuEventElapsedTime(&milliseconds, of(start), event_.get()), "read the GPU's clock");
    return Microseconds(1e3 * milliseconds);
  }

 private:
  const CudaContext& api_;
  CudaHandle event_{api_, &cuda::Driver::cuEventDestroy_v2};
};

class CudaGraph final : public Graph {
 public:
  CudaGraph(const CudaContext& context, const cuda::Handle& stream, Stream& recorder,
            const std::function<void(Stream&)>& add)
      : api_(context), stream_(stream) {
    CudaHandle graph{api_, &cuda::Driver::cuGraphDestroy};
    check(api_->cuStreamBeginCapture_v2(recorder.native(), cuda::kCaptureThreadLocal), "begin a CUDA graph");
    add(recorder);
    check(api_->cuStreamEndCapture(recorder.native(), graph.out()), "end a CUDA graph");
    check(api_->cuGraphInstantiateWithFlags(ready_.out(), graph.get(), 0), "instantiate a CUDA graph");
  }

  void launch() const override { check(api_->cuGraphLaunch(ready_.get(), stream_), "launch a CUDA graph"); }

 private:
  const CudaContext& api_;
  const cuda::Handle& stream_;  ///< Its owner may adopt another.
  CudaHandle ready_{api_, &cuda::Driver::cuGraphExecDestroy};
};

class CudaStream final : public Stream {
 public:
  CudaStream(const CudaContext& context, std::function<Staging&()> staging, unsigned flags)
      : api_(context), staging_(std::move(staging)) {
    check(api_->cuStreamCreate(own_.out(), flags), "create a CUDA stream");
    stream_ = own_.get();
  }

  void upload(DeviceAddress to, const void* from, Bytes bytes) override {
    if (needs_staging(from, bytes)) {
      gather(one_run(to, bytes), reading(from));
    } else if (bytes.count() != 0) {
      check(api_->cuMemcpyHtoDAsync_v2(to, from, bytes.count(), stream_), "copy to the GPU");
    }
  }

  void download(void* to, DeviceAddress from, Bytes bytes) override {
    if (needs_staging(to, bytes)) {
      scatter(one_run(from, bytes), writing(to));
    } else if (bytes.count() != 0) {
      check(api_->cuMemcpyDtoHAsync_v2(to, from, bytes.count(), stream_), "copy from the GPU");
    }
  }

  void gather(const DeviceRuns& to, const PieceFunction& fill) override {
    const auto enqueue = [this](std::byte* packed, const DeviceRuns& runs) { upload_runs(runs, packed); };
    if (total_bytes(to) >= kLargeTransfer) {
      staging_().upload(*this, to, fill, enqueue);
      return;
    }
    std::vector<std::byte> packed(total_bytes(to));
    fill(0, packed);
    copy_and_wait(to, packed, enqueue);
  }

  void scatter(const DeviceRuns& from, const PieceFunction& consume) override {
    const auto enqueue = [this](std::byte* packed, const DeviceRuns& runs) { download_runs(packed, runs); };
    if (total_bytes(from) >= kLargeTransfer) {
      staging_().download(*this, from, consume, enqueue);
      return;
    }
    std::vector<std::byte> packed(total_bytes(from));
    copy_and_wait(from, packed, enqueue);
    consume(0, packed);
  }

  void copy(DeviceAddress to, DeviceAddress from, Bytes bytes) override {
    if (bytes.count() != 0) check(api_->cuMemcpyDtoDAsync_v2(to, from, bytes.count(), stream_), "copy on the GPU");
  }

  void fill(DeviceAddress to, std::uint8_t value, Bytes bytes) override {
    if (bytes.count() != 0) check(api_->cuMemsetD8Async(to, value, bytes.count(), stream_), "fill GPU memory");
  }

  void launch(Function function, std::int64_t gangs, int threads, void** parameters) override {
    if (gangs > std::numeric_limits<std::int32_t>::max()) {
      throw UserError(fmt::format("cannot launch a kernel with {} gangs: the limit is 2147483647", gangs));
    }
    check(api_->cuLaunchKernel(function.handle, gangs, 1, 1, threads, 1, 1, 0, stream_, parameters, nullptr),
          "launch a kernel");
  }

  std::unique_ptr<Graph> capture(const std::function<void(Stream&)>& add) override {
    // While a blocking stream is captured, any other thread's call on the null stream fails.
    CudaStream recorder(api_, staging_, cuda::kStreamNonBlocking);
    return std::make_unique<CudaGraph>(api_, stream_, recorder, add);
  }

  void record(Event& event) override { check(api_->cuEventRecord(CudaEvent::of(event), stream_), "record an event"); }
  void wait(Event& event) override { check(api_->cuStreamWaitEvent(stream_, CudaEvent::of(event), 0), "join queues"); }
  bool is_idle() override { return is_ready(api_->cuStreamQuery(stream_)); }
  void synchronise() override { check(api_->cuStreamSynchronize(stream_), "wait for the GPU"); }

  void* native() override { return stream_; }

  void adopt(void* native) override {
    synchronise();
    stream_ = native;
  }

 private:
  bool needs_staging(const void* host, Bytes bytes) const {
    return bytes.count() >= kLargeTransfer && api_.memory_type(host) == 0;
  }

  void copy_and_wait(const DeviceRuns& runs, std::span<std::byte> packed, const Staging::Enqueue& enqueue) {
    Pieces pieces(runs, kLargeTransfer);
    while (const auto piece = pieces.next()) enqueue(&packed[piece->offset], piece->runs);
    synchronise();
  }

  static cuda::CopySide side(std::byte* packed, const DeviceRuns& runs) {
    return {.memory_type = cuda::kHostMemory, .host = packed, .pitch = runs.width};
  }
  static cuda::CopySide side(const DeviceRuns& runs) {
    return {.memory_type = cuda::kDeviceMemory, .device = runs.first, .pitch = runs.pitch};
  }

  /// The driver refuses a 2D copy whose runs lie further apart than the device's limit.
  bool is_one_copy(const DeviceRuns& runs) const {
    int widest = 0;
    if (runs.count > 1) check(api_->cuDeviceGetAttribute(&widest, cuda::kMaxPitch, api_.device()), "describe the GPU");
    return runs.count > 1 && std::cmp_less_equal(runs.pitch, widest);
  }

  void upload_runs(const DeviceRuns& to, std::byte* packed) {
    const cuda::Copy2d copy{side(packed, to), side(to), to.width, to.count};
    if (is_one_copy(to)) {
      check(api_->cuMemcpy2DAsync_v2(&copy, stream_), "copy to the GPU");
      return;
    }
    for (size_t run = 0; run < to.count; ++run)
      check(api_->cuMemcpyHtoDAsync_v2(to.first + run * to.pitch, packed + run * to.width, to.width, stream_),
            "copy to the GPU");
  }

  void download_runs(std::byte* packed, const DeviceRuns& from) {
    const cuda::Copy2d copy{side(from), side(packed, from), from.width, from.count};
    if (is_one_copy(from)) {
      check(api_->cuMemcpy2DAsync_v2(&copy, stream_), "copy from the GPU");
      return;
    }
    for (size_t run = 0; run < from.count; ++run)
      check(api_->cuMemcpyDtoHAsync_v2(packed + run * from.width, from.first + run * from.pitch, from.width, stream_),
            "copy from the GPU");
  }

  const CudaContext& api_;
  std::function<Staging&()> staging_;
  CudaHandle own_{api_, &cuda::Driver::cuStreamDestroy_v2};
  cuda::Handle stream_ = nullptr;
};

}  // namespace

std::unique_ptr<Stream> make_cuda_stream(const CudaContext& context, std::function<Staging&()> staging) {
  // With no flags it is ordered against the null stream, where a program's own cuBLAS calls go by default.
  return std::make_unique<CudaStream>(context, std::move(staging), 0);
}

std::unique_ptr<Event> make_cuda_event(const CudaContext& context, EventUse use) {
  return std::make_unique<CudaEvent>(context, use);
}

}  // namespace acctune::runtime
