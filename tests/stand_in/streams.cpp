// The driver's streams and events.
#include "machine.h"

using namespace stand_in;

namespace {

struct Event {
  Gpu* gpu = nullptr;
  bool is_timed = false;
  Stream* stream = nullptr;  ///< Null until it is recorded.
  std::uint64_t position = 0;
  std::shared_ptr<std::uint64_t> ticks;

  bool has_passed() const { return stream == nullptr || stream->done >= position; }
};

Event& event_of(Handle handle) { return *static_cast<Event*>(handle); }

/// A stream moves on by one operation each time that it is found busy, so polling ends.
Result poll(Stream* stream, bool is_ready) {
  if (is_ready) return kSuccess;
  stream->run_until(stream->done + 1);
  return kNotReady;
}

}  // namespace

Result cuStreamCreate(Handle* stream, unsigned flags) {
  return with_gpu([&](Gpu& gpu) {
    *stream = &gpu.streams.emplace_back(gpu);
    gpu.streams.back().is_blocking = flags != kStreamNonBlocking;
    return kSuccess;
  });
}

Result cuStreamDestroy_v2(Handle stream) { return cuStreamSynchronize(stream); }

Result cuStreamQuery(Handle handle) {
  return with_stream(handle, [](Stream& stream) { return poll(&stream, stream.work.empty()); });
}

Result cuStreamSynchronize(Handle handle) {
  return with_stream(handle, [](Stream& stream) {
    stream.finish();
    return kSuccess;
  });
}

Result cuStreamWaitEvent(Handle handle, Handle event, unsigned) {
  return with_stream(handle, [awaited = event_of(event)](Stream& stream) {
    if (!awaited.has_passed()) stream.enqueue([=] { awaited.stream->run_until(awaited.position); });
    return kSuccess;
  });
}

Result cuEventCreate(Handle* event, unsigned flags) {
  return with_gpu([&](Gpu& gpu) {
    *event = new Event{.gpu = &gpu, .is_timed = (flags & kEventDisableTiming) == 0};
    return kSuccess;
  });
}

Result cuEventDestroy_v2(Handle event) {
  delete &event_of(event);
  return kSuccess;
}

Result cuEventRecord(Handle event_handle, Handle stream_handle) {
  return with_stream(stream_handle, [&](Stream& stream) {
    Event& event = event_of(event_handle);
    if (event.gpu != &stream.gpu) return kInvalidHandle;
    event.ticks = std::make_shared<std::uint64_t>();
    stream.enqueue([ticks = event.ticks, gpu = event.gpu] { *ticks = gpu->ticks; });
    event.stream = &stream;
    event.position = stream.submitted;
    return kSuccess;
  });
}

Result cuEventQuery(Handle event) {
  return with_gpu([&](Gpu&) { return poll(event_of(event).stream, event_of(event).has_passed()); });
}

Result cuEventSynchronize(Handle handle) {
  return with_gpu([&](Gpu&) {
    const Event& event = event_of(handle);
    if (!event.has_passed()) event.stream->run_until(event.position);
    return kSuccess;
  });
}

Result cuEventElapsedTime(float* milliseconds, Handle start, Handle end) {
  return with_gpu([&](Gpu&) {
    for (const Event* event : {&event_of(start), &event_of(end)}) {
      if (!event->is_timed || event->stream == nullptr) return kInvalidHandle;
      if (!event->has_passed()) return kNotReady;
    }
    *milliseconds = 1e-6F * static_cast<float>(*event_of(end).ticks - *event_of(start).ticks);
    return kSuccess;
  });
}
