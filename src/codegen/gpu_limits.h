// What holds for every NVIDIA GPU and for NVRTC. What differs between them is in Target.
#pragma once

namespace acctune::codegen {

constexpr int kWarp = 32;
/// So many gangs fit on any multiprocessor.
constexpr int kMostResident = 16;
/// In bytes.
constexpr int kCacheLine = 128;
constexpr int kWidestAccess = 16;
/// Enough for one thread that adds up partial results to hide their latency.
constexpr int kLoadsInFlight = 8;

/// NVRTC's time grows faster than the code: minutes, for a stencil interleaved 32 times and unrolled 16.
constexpr int kMostAccessesInLoop = 512;
/// How far it unrolls a loop of its own accord.
constexpr int kCompilersUnroll = 4;

}  // namespace acctune::codegen
