// The driver's graphs, as far as capturing a stream makes them.
#include "machine.h"

using namespace stand_in;

Result cuStreamBeginCapture_v2(Handle stream, int) {
  return with_stream(stream, [](Stream& captured) {
    // The driver allows a blocking stream too, but then fails other threads' calls on the null stream.
    if (captured.capture || captured.is_blocking) return kInvalidValue;
    captured.capture = std::make_unique<Graph>();
    return kSuccess;
  });
}

Result cuStreamEndCapture(Handle stream, Handle* graph) {
  return with_stream(stream, [&](Stream& captured) {
    *graph = captured.capture.release();
    return *graph != nullptr ? kSuccess : kInvalidValue;
  });
}

Result cuGraphInstantiateWithFlags(Handle* ready, Handle graph, unsigned long long) {
  *ready = new Graph(*static_cast<const Graph*>(graph));
  return kSuccess;
}

Result cuGraphLaunch(Handle ready, Handle stream) {
  return with_stream(stream, [&](Stream& target) {
    ++machine().counts["graphs"];
    for (const std::function<void()>& operation : *static_cast<const Graph*>(ready)) target.enqueue(operation);
    return kSuccess;
  });
}

Result cuGraphDestroy(Handle graph) {
  delete static_cast<Graph*>(graph);
  return kSuccess;
}

Result cuGraphExecDestroy(Handle ready) { return cuGraphDestroy(ready); }
