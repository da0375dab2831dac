// What follows from a GPU's architecture alone, and what NVRTC copes with.
#pragma once

namespace acctune::codegen {

constexpr int kWarp = 32;
constexpr int kRegistersPerProcessor = 65536;

/// NVRTC's time grows faster than the code: minutes, for a stencil interleaved 32 times and unrolled 16.
constexpr int kMostAccessesInLoop = 512;
/// How far it unrolls a loop of its own accord.
constexpr int kCompilersUnroll = 4;

struct ProcessorLimits {
  int gangs = 0;
  int shared_kilobytes = 0;
};

/// From the table of compute capabilities in the CUDA programming guide.
constexpr ProcessorLimits limits_of(int architecture) {
  switch (architecture) {
    case 70: return {32, 96};
    case 75: return {16, 64};
    case 80: return {32, 164};
    case 86: return {16, 100};
    case 87: return {16, 164};
    case 89:
    case 120:
    case 121: return {24, 100};
    default: return {32, 228};
  }
}

}  // namespace acctune::codegen
