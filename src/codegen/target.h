#pragma once

#include <cstdint>

#include "support/units.h"

namespace acctune::codegen {

enum class TargetKind : std::uint8_t { Cuda, Cpu };

/// What code generation and the cost model know of a device. The defaults describe an H100, for explaining
/// a program on a machine with no GPU; a device fills in its own.
struct Target {
  TargetKind kind = TargetKind::Cuda;
  int architecture = 90;  ///< The compute capability, as in sm_90.
  int processors = 132;   ///< Multiprocessors, or CPU threads.
  int max_threads_per_gang = 1024;
  int max_threads_per_processor = 2048;
  Bytes shared_memory_per_gang{48U << 10U};  ///< What a kernel may declare statically.
  Bytes last_level_cache{50U << 20U};
  // New fields go last: see runtime/capture/encoding.h.
  int max_gangs_per_processor = 32;
  int registers_per_processor = 65536;
  Bytes shared_memory_per_processor{228U << 10U};
};

}  // namespace acctune::codegen
