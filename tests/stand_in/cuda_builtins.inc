// CUDA's keywords and built-in functions, for the host compiler. It goes in front of every kernel's text.
// Only CUDA's own overloads exist, so that what NVRTC would refuse is refused here too.
#include "device_calls.h"

#define __global__
#define __device__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// The fibres of a block share one host thread, and the driver scrambles that thread's storage between blocks.
#define __shared__ thread_local

static const stand_in::Index& threadIdx = stand_in::place.thread;
static const stand_in::Index& blockIdx = stand_in::place.block;
static const stand_in::Index& blockDim = stand_in::place.block_size;
static const stand_in::Index& gridDim = stand_in::place.grid_size;

using size_t = decltype(sizeof 0);

// The compiler calls these before each load and store.
#define STAND_IN_HOOK extern "C" __attribute__((visibility("hidden"), no_sanitize_address)) void
#define STAND_IN_HOOKS(bytes, alignment)                                                              \
  STAND_IN_HOOK __asan_load##bytes##_noabort(void* at) { stand_in::check_access(at, bytes, alignment); } \
  STAND_IN_HOOK __asan_store##bytes##_noabort(void* at) { stand_in::check_access(at, bytes, alignment); }
STAND_IN_HOOKS(1, 1)
STAND_IN_HOOKS(2, 2)
STAND_IN_HOOKS(4, 4)
STAND_IN_HOOKS(8, 8)
STAND_IN_HOOKS(16, 8)
STAND_IN_HOOK __asan_loadN_noabort(void* at, long bytes) { stand_in::check_access(at, bytes, 1); }
STAND_IN_HOOK __asan_storeN_noabort(void* at, long bytes) { stand_in::check_access(at, bytes, 1); }
STAND_IN_HOOK __asan_handle_no_return() {}

extern "C" int printf(const char* format, ...);

__attribute__((always_inline)) static inline void* memcpy(void* to, const void* from, size_t bytes) {
  if (!__builtin_constant_p(bytes) || bytes > 16) {
    stand_in::check_access(to, bytes, 1);
    stand_in::check_access(from, bytes, 1);
  }
  return __builtin_memcpy(to, from, bytes);
}

static inline void* memset(void* to, int value, size_t bytes) {
  stand_in::check_access(to, bytes, 1);
  return __builtin_memset(to, value, bytes);
}

static inline void __syncthreads() { stand_in::barrier(0, blockDim.x); }
static inline void __syncwarp(unsigned mask = ~0U) { stand_in::sync_warp(mask); }
static inline void __threadfence() {}
static inline void __threadfence_system() {}
static inline void __barrier_sync_count(unsigned id, unsigned threads) {
  stand_in::barrier(id, threads % 32 == 0 ? threads : 0);
}

namespace stand_in {

template <class Value>
Value shuffled(unsigned mask, Value value, unsigned lane) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  bits = shuffle(mask, bits, lane);
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

static inline unsigned lane() { return threadIdx.x % 32; }
static inline unsigned lane_in_group(unsigned source, unsigned width) { return lane() / width * width + source % width; }
static inline unsigned partner_lane(unsigned bits, unsigned width) {
  return (lane() ^ bits % 32) / width > lane() / width ? lane() : lane() ^ bits % 32;
}

template <unsigned long... Numbers>
struct Sequence {};

template <auto Entry>
struct Caller;

template <class... Parameters, void (*Entry)(Parameters...)>
struct Caller<Entry> {
  static constexpr unsigned long kSizes[] = {sizeof(Parameters)..., 0};

  template <unsigned long... Numbers>
  static void unpack([[maybe_unused]] void** parameters, Sequence<Numbers...>) {
    Entry(*static_cast<Parameters*>(parameters[Numbers])...);
  }
  static void call(void** parameters) { unpack(parameters, Sequence<__integer_pack(sizeof...(Parameters))...>()); }
};

}  // namespace stand_in

extern "C" void* stand_in_touch_shared_memory() {
  static thread_local char anchor;
  return &anchor;
}

#define STAND_IN_SHUFFLES(Type)                                                              \
  static inline Type __shfl_sync(unsigned mask, Type value, int source, int width = 32) {    \
    return stand_in::shuffled(mask, value, stand_in::lane_in_group(source, width));          \
  }                                                                                          \
  static inline Type __shfl_xor_sync(unsigned mask, Type value, int bits, int width = 32) {  \
    return stand_in::shuffled(mask, value, stand_in::partner_lane(bits, width));             \
  }
STAND_IN_SHUFFLES(int)
STAND_IN_SHUFFLES(unsigned)
STAND_IN_SHUFFLES(long)
STAND_IN_SHUFFLES(unsigned long)
STAND_IN_SHUFFLES(long long)
STAND_IN_SHUFFLES(unsigned long long)
STAND_IN_SHUFFLES(float)
STAND_IN_SHUFFLES(double)

// No other thread runs between a read and a write here.
#define STAND_IN_ATOMIC(name, Type, updated)        \
  static inline Type name(Type* cell, Type value) { \
    const Type old = *cell;                         \
    *cell = updated;                                \
    return old;                                     \
  }
#define STAND_IN_ATOMICS(Type)                                \
  STAND_IN_ATOMIC(atomicMin, Type, value < old ? value : old) \
  STAND_IN_ATOMIC(atomicMax, Type, value > old ? value : old) \
  STAND_IN_ATOMIC(atomicAnd, Type, old & value)               \
  STAND_IN_ATOMIC(atomicOr, Type, old | value)                \
  STAND_IN_ATOMIC(atomicXor, Type, old ^ value)
#define STAND_IN_SWAPS(Type)                                           \
  static inline Type atomicCAS(Type* cell, Type expected, Type value) { \
    stand_in::maybe_yield();                                           \
    const Type old = *cell;                                            \
    if (old == expected) *cell = value;                                \
    return old;                                                        \
  }
STAND_IN_ATOMICS(int)
STAND_IN_ATOMICS(unsigned)
STAND_IN_ATOMICS(long long)
STAND_IN_ATOMICS(unsigned long long)
STAND_IN_ATOMIC(atomicAdd, int, unsigned(old) + unsigned(value))
STAND_IN_ATOMIC(atomicAdd, unsigned, old + value)
STAND_IN_ATOMIC(atomicAdd, unsigned long long, old + value)
STAND_IN_ATOMIC(atomicAdd, float, old + value)
STAND_IN_ATOMIC(atomicAdd, double, old + value)
STAND_IN_ATOMIC(atomicExch, int, value)
STAND_IN_ATOMIC(atomicExch, unsigned, value)
STAND_IN_ATOMIC(atomicExch, unsigned long long, value)
STAND_IN_ATOMIC(atomicExch, float, value)
STAND_IN_SWAPS(int)
STAND_IN_SWAPS(unsigned)
STAND_IN_SWAPS(unsigned short)
STAND_IN_SWAPS(unsigned long long)

static inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
static inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}
static inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
static inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
static inline int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(bits); }
static inline int __clzll(long long bits) { return bits == 0 ? 64 : __builtin_clzll(bits); }
static inline int __ffs(int bits) { return __builtin_ffs(bits); }
static inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }

// <cmath> would take longer to read than most kernels take to compile.
#define STAND_IN_UNARY(name)        \
  extern "C" double name(double);   \
  extern "C" float name##f(float);  \
  static inline float name(float x) { return name##f(x); }
#define STAND_IN_BINARY(name)              \
  extern "C" double name(double, double);  \
  extern "C" float name##f(float, float);  \
  static inline float name(float x, float y) { return name##f(x, y); }
STAND_IN_UNARY(sqrt) STAND_IN_UNARY(fabs) STAND_IN_UNARY(floor) STAND_IN_UNARY(ceil) STAND_IN_UNARY(trunc)
STAND_IN_UNARY(round) STAND_IN_UNARY(rint) STAND_IN_UNARY(nearbyint) STAND_IN_UNARY(logb) STAND_IN_UNARY(exp)
STAND_IN_UNARY(exp2) STAND_IN_UNARY(exp10) STAND_IN_UNARY(expm1) STAND_IN_UNARY(log) STAND_IN_UNARY(log2)
STAND_IN_UNARY(log10) STAND_IN_UNARY(log1p) STAND_IN_UNARY(cbrt) STAND_IN_UNARY(sin) STAND_IN_UNARY(cos)
STAND_IN_UNARY(tan) STAND_IN_UNARY(asin) STAND_IN_UNARY(acos) STAND_IN_UNARY(atan) STAND_IN_UNARY(sinh)
STAND_IN_UNARY(cosh) STAND_IN_UNARY(tanh) STAND_IN_UNARY(asinh) STAND_IN_UNARY(acosh) STAND_IN_UNARY(atanh)
STAND_IN_UNARY(erf) STAND_IN_UNARY(erfc) STAND_IN_UNARY(tgamma) STAND_IN_UNARY(lgamma) STAND_IN_UNARY(j0)
STAND_IN_UNARY(j1) STAND_IN_UNARY(y0) STAND_IN_UNARY(y1)
STAND_IN_BINARY(fmin) STAND_IN_BINARY(fmax) STAND_IN_BINARY(fmod) STAND_IN_BINARY(remainder)
STAND_IN_BINARY(copysign) STAND_IN_BINARY(fdim) STAND_IN_BINARY(nextafter) STAND_IN_BINARY(pow)
STAND_IN_BINARY(atan2) STAND_IN_BINARY(hypot)

#define STAND_IN_REAL(Real, f)                                       \
  extern "C" {                                                       \
  Real fma##f(Real, Real, Real);                                     \
  Real ldexp##f(Real, int);                                          \
  Real scalbn##f(Real, int);                                         \
  Real jn##f(int, Real);                                             \
  Real yn##f(int, Real);                                             \
  int ilogb##f(Real);                                                \
  long lround##f(Real);                                              \
  long lrint##f(Real);                                               \
  long long llround##f(Real);                                        \
  long long llrint##f(Real);                                         \
  }                                                                  \
  static inline Real rsqrt##f(Real x) { return 1 / sqrt##f(x); }     \
  static inline bool isnan(Real x) { return __builtin_isnan(x); }    \
  static inline bool isinf(Real x) { return __builtin_isinf(x); }    \
  static inline bool isfinite(Real x) { return __builtin_isfinite(x); } \
  static inline bool signbit(Real x) { return __builtin_signbit(x); }
STAND_IN_REAL(double, )
STAND_IN_REAL(float, f)
static inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
static inline float rsqrt(float x) { return rsqrtf(x); }

extern "C" int abs(int);
extern "C" long labs(long);
extern "C" long long llabs(long long);
