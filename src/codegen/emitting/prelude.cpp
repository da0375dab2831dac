#include <string_view>

#include "codegen/emitting/emit.h"

namespace acctune::codegen {
namespace {

constexpr std::string_view kCudaBase = R"(#define ACC_INLINE __device__ __forceinline__
#define ACC_GLOBAL __device__
#define ACC_MATH(name) ::name
namespace acc {
template <class To, class From> ACC_INLINE To bits(From from) {
  To to{};
  memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}
template <class Word> ACC_INLINE Word swap_if(Word* p, Word seen, Word value) { return atomicCAS(p, seen, value); }
ACC_INLINE void fence() { __threadfence(); }
ACC_INLINE int divide(int value, unsigned multiplier, int shift) { return __umulhi(2u * value, multiplier) >> shift; }
ACC_INLINE int on_device(int type) { return type == ACC_NOT_HOST || type == ACC_NVIDIA; }
ACC_INLINE int popcount(unsigned long x) { return __popcll(x); }
ACC_INLINE int clz(unsigned x) { return __clz(x); }
ACC_INLINE int clz(unsigned long x) { return __clzll(x); }
ACC_INLINE int ctz(unsigned long x) { return __ffsll(x) - 1; }
ACC_INLINE int ffs(long x) { return __ffsll(x); }
)";

constexpr std::string_view kCpuBase = R"(#define ACC_INLINE inline __attribute__((always_inline))
#define ACC_GLOBAL
#define ACC_MATH(name) __builtin_##name
namespace acc {
template <class To, class From> ACC_INLINE To bits(From from) {
  To to{};
  __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}
template <class Word> ACC_INLINE Word swap_if(Word* p, Word seen, Word value) {
  return __sync_val_compare_and_swap(p, seen, value);
}
ACC_INLINE void fence() { __sync_synchronize(); }
ACC_INLINE int divide(int value, unsigned multiplier, int shift) { return 1ul * value * multiplier >> (31 + shift); }
ACC_INLINE int on_device(int type) { return type == ACC_NOT_HOST || type == ACC_MULTICORE; }
)";

constexpr std::string_view kCommon = R"(
ACC_INLINE char* aligned(char* p) { return (char*)__builtin_assume_aligned(p, 16); }
ACC_INLINE double infinity() { return bits<double>(0x7ff0000000000000ull); }
ACC_INLINE double not_a_number() { return bits<double>(0x7ff8000000000000ull); }
template <class T> ACC_INLINE T min(T a, T b) { return b < a ? b : a; }
template <class T> ACC_INLINE T max(T a, T b) { return a < b ? b : a; }
ACC_INLINE float min(float a, float b) { return ACC_MATH(fminf)(a, b); }
ACC_INLINE float max(float a, float b) { return ACC_MATH(fmaxf)(a, b); }
ACC_INLINE double min(double a, double b) { return ACC_MATH(fmin)(a, b); }
ACC_INLINE double max(double a, double b) { return ACC_MATH(fmax)(a, b); }

template <int Size> struct Word { using type = unsigned char; };
template <> struct Word<4> { using type = unsigned; };
template <> struct Word<8> { using type = unsigned long long; };
template <int Unit> ACC_INLINE void copy(char* to, const char* from, long bytes) {
  using W = typename Word<Unit>::type;
  const long words = bytes / sizeof(W);
  for (long k = 0; k < words; ++k) ((W*)to)[k] = ((const W*)from)[k];
  for (long k = words * sizeof(W); k < bytes; ++k) to[k] = from[k];
}
template <int Unit> ACC_INLINE void clear(char* to, long bytes) {
  using W = typename Word<Unit>::type;
  const long words = bytes / sizeof(W);
  for (long k = 0; k < words; ++k) ((W*)to)[k] = 0;
  for (long k = words * sizeof(W); k < bytes; ++k) to[k] = 0;
}

static ACC_GLOBAL unsigned wide_atomic_lock;
template <class T, class Update> ACC_INLINE T atomic_update(T* p, Update update) {
  if constexpr (sizeof(T) > 8 || sizeof(T) > alignof(T)) {
    for (;;) {
      if (swap_if(&wide_atomic_lock, 0u, 1u) != 0) continue;
      fence();
      const T old = *p;
      *p = update(old);
      fence();
      swap_if(&wide_atomic_lock, 1u, 0u);
      return old;
    }
  } else {
    // A narrow value is updated within the word that holds it.
    using W = typename Word<sizeof(T) <= 4 ? 4 : 8>::type;
    const int shift = sizeof(T) < 4 ? (unsigned long)p % 4 * 8 : 0;
    W* word = (W*)((char*)p - shift / 8);
    const W mask = ~W(0) >> 8 * (sizeof(W) - sizeof(T)) << shift;
    for (W seen = *(volatile W*)word;;) {
      const T old = bits<T>(W(seen >> shift));
      const W found = swap_if(word, seen, W(seen & ~mask | bits<W>(T(update(old))) << shift));
      if (found == seen) return old;
      seen = found;
    }
  }
}
template <class T> ACC_INLINE T atomic_read(T* p) {
  if constexpr (sizeof(T) > alignof(T)) return atomic_update(p, [](T old) { return old; });
  else return *(volatile T*)p;
}

// The fault lies in host memory, which not every GPU can update atomically.
static ACC_GLOBAL unsigned is_taken;
ACC_INLINE void fail(char* fault, unsigned site, char* address = nullptr) {
  if (swap_if(&is_taken, 0u, 1u) != 0) return;
  if (*(volatile unsigned*)fault == 0) {
    *(char* volatile*)(fault + 8) = address;
    *(volatile unsigned*)fault = site;
  }
  fence();
  swap_if(&is_taken, 1u, 0u);
}
static ACC_GLOBAL long spare[128];
ACC_INLINE char* checked(char* p, int size, char* begin, char* end, char* fault, unsigned site) {
  if (begin >= end || (p >= begin && p + size <= end)) return p;
  fail(fault, site, p);
  return (char*)spare;
}
)";

constexpr std::string_view kCudaThreads = R"(
template <class T> ACC_INLINE T atomic_add(T* p, T value) {
  if constexpr (sizeof(T) == 8 && T(0.5) == 0) return atomicAdd((unsigned long long*)p, (unsigned long long)value);
  else return atomicAdd(p, value);
}
template <class T> ACC_INLINE T atomic_and(T* p, T value) { return atomicAnd(p, value); }
template <class T> ACC_INLINE T atomic_or(T* p, T value) { return atomicOr(p, value); }
template <class T> ACC_INLINE T atomic_xor(T* p, T value) { return atomicXor(p, value); }
template <class T> ACC_INLINE T atomic_exchange(T* p, T value) {
  using W = typename Word<sizeof(T)>::type;
  if constexpr (sizeof(W) > 1 && sizeof(T) == alignof(T)) return bits<T>(atomicExch((W*)p, bits<W>(value)));
  else return atomic_update(p, [&](T) { return value; });
}

ACC_INLINE unsigned thread_index() { return threadIdx.x; }
ACC_INLINE int gang_index() { return blockIdx.x; }
ACC_INLINE int gang_count() { return gridDim.x; }
template <int Number, int Bytes> ACC_INLINE char* shared() {
  static __shared__ __align__(16) char bytes[Bytes];
  return bytes;
}

// Team is the number of threads that call together, and Gang the number in the block.
template <int Team> ACC_INLINE unsigned lanes() {
  if constexpr (Team >= 32) return ~0u;
  else return (1u << Team) - 1 << (threadIdx.x & 32 - Team);
}
template <int Team, int Gang> ACC_INLINE void sync() {
  if constexpr (Team <= 32) __syncwarp(lanes<Team>());
  else if constexpr (Team == Gang) __syncthreads();
  else __barrier_sync_count(1 + threadIdx.x / Team, Team);
}
template <class T, class Move> ACC_INLINE T shuffle(T value, Move move) {
  struct Words { unsigned word[(sizeof(T) + 3) / 4]; };
  Words words = bits<Words>(value);
  for (unsigned& word : words.word) word = move(word);
  return bits<T>(words);
}
template <int Team, int Gang, class T> ACC_INLINE T broadcast(T value) {
  if constexpr (Team <= 32) {
    return shuffle(value, [](unsigned word) { return __shfl_sync(lanes<Team>(), word, threadIdx.x & 32 - Team); });
  } else {
    static __shared__ T first[Gang / Team];
    sync<Team, Gang>();
    if (threadIdx.x % Team == 0) first[threadIdx.x / Team] = value;
    sync<Team, Gang>();
    return first[threadIdx.x / Team];
  }
}

#define ACC_REDUCER(Name, result) struct Name { template <class T> static ACC_INLINE T of(T a, T b) { return T(result); } };
ACC_REDUCER(Add, a + b) ACC_REDUCER(Multiply, a * b) ACC_REDUCER(Min, acc::min(a, b)) ACC_REDUCER(Max, acc::max(a, b))
ACC_REDUCER(BitAnd, a & b) ACC_REDUCER(BitOr, a | b) ACC_REDUCER(BitXor, a ^ b) ACC_REDUCER(And, a && b) ACC_REDUCER(Or, a || b)
// Each run of Inner threads holds one value.
template <int Team, int Gang, int Inner, class Reducer, class T> ACC_INLINE T reduce(T value) {
  #pragma unroll
  for (int distance = Inner; distance < Team && distance < 32; distance *= 2) {
    value = Reducer::of(value, shuffle(value, [&](unsigned word) { return __shfl_xor_sync(lanes<Team>(), word, distance); }));
  }
  if constexpr (Team > 32) {
    static __shared__ T of_warp[Gang / 32];
    constexpr int step = Inner > 32 ? Inner / 32 : 1;
    sync<Team, Gang>();
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
    sync<Team, Gang>();
    const T* own = of_warp + threadIdx.x / Team * (Team / 32);
    value = own[0];
    for (int warp = step; warp < Team / 32; warp += step) value = Reducer::of(value, own[warp]);
  }
  return value;
}

// True in the gang that calls last, which then sees all that the others wrote.
template <int Gang> ACC_INLINE bool finishes_last(char* ticket, int gangs) {
  bool is_last = false;
  sync<Gang, Gang>();
  if (threadIdx.x == 0) {
    fence();
    is_last = atomicAdd((int*)ticket, 1) == gangs - 1;
    if (is_last) {
      *(int*)ticket = 0;
      fence();
    }
  }
  is_last = broadcast<Gang, Gang>(is_last);
  if constexpr (Gang <= 32) sync<Gang, Gang>();
  return is_last;
}
)";

constexpr std::string_view kCpuThreads = R"(
template <class T> ACC_INLINE T atomic_add(T* p, T value) {
  if constexpr (T(0.5) == 0) return __sync_fetch_and_add(p, value);
  else return atomic_update(p, [&](T old) { return old + value; });
}
template <class T> ACC_INLINE T atomic_and(T* p, T value) { return __sync_fetch_and_and(p, value); }
template <class T> ACC_INLINE T atomic_or(T* p, T value) { return __sync_fetch_and_or(p, value); }
template <class T> ACC_INLINE T atomic_xor(T* p, T value) { return __sync_fetch_and_xor(p, value); }
template <class T> ACC_INLINE T atomic_exchange(T* p, T value) { return atomic_update(p, [&](T) { return value; }); }
template <int Gang> ACC_INLINE bool finishes_last(char* ticket, int gangs) {
  if (__sync_fetch_and_add((int*)ticket, 1) != gangs - 1) return false;
  *(int*)ticket = 0;
  return true;
}
)";

constexpr std::string_view kComplex = R"(
#define ACC_REAL(name) \
  ACC_INLINE float name(float x) { return ACC_MATH(name##f)(x); } \
  ACC_INLINE double name(double x) { return ACC_MATH(name)(x); }
#define ACC_REAL2(name) \
  ACC_INLINE float name(float x, float y) { return ACC_MATH(name##f)(x, y); } \
  ACC_INLINE double name(double x, double y) { return ACC_MATH(name)(x, y); }
ACC_REAL(fabs) ACC_REAL(sqrt) ACC_REAL(exp) ACC_REAL(log) ACC_REAL(sin) ACC_REAL(cos) ACC_REAL(sinh) ACC_REAL(cosh)
ACC_REAL2(hypot) ACC_REAL2(atan2) ACC_REAL2(copysign)
template <class T> struct Complex {
  T re, im;
  template <class U> ACC_INLINE explicit operator Complex<U>() const { return {U(re), U(im)}; }
};
#define ACC_COMPLEX template <class T> ACC_INLINE Complex<T>
ACC_COMPLEX complex(T re, T im) { return {re, im}; }
ACC_COMPLEX operator-(Complex<T> a) { return {-a.re, -a.im}; }
ACC_COMPLEX operator+(Complex<T> a, Complex<T> b) { return {a.re + b.re, a.im + b.im}; }
ACC_COMPLEX operator-(Complex<T> a, Complex<T> b) { return {a.re - b.re, a.im - b.im}; }
ACC_COMPLEX operator*(Complex<T> a, Complex<T> b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
// Smith's method, which does not overflow where the quotient does not.
ACC_COMPLEX operator/(Complex<T> a, Complex<T> b) {
  if (acc::fabs(b.re) < acc::fabs(b.im)) {
    const T ratio = b.re / b.im, scale = b.re * ratio + b.im;
    return {(a.re * ratio + a.im) / scale, (a.im * ratio - a.re) / scale};
  }
  const T ratio = b.im / b.re, scale = b.im * ratio + b.re;
  return {(a.im * ratio + a.re) / scale, (a.im - a.re * ratio) / scale};
}
template <class T> ACC_INLINE bool operator==(Complex<T> a, Complex<T> b) { return a.re == b.re && a.im == b.im; }
template <class T> ACC_INLINE bool operator!=(Complex<T> a, Complex<T> b) { return !(a == b); }
template <class T> ACC_INLINE T cabs(Complex<T> z) { return acc::hypot(z.re, z.im); }
template <class T> ACC_INLINE T carg(Complex<T> z) { return acc::atan2(z.im, z.re); }
ACC_COMPLEX cexp(Complex<T> z) { return {acc::exp(z.re) * acc::cos(z.im), acc::exp(z.re) * acc::sin(z.im)}; }
ACC_COMPLEX clog(Complex<T> z) { return {acc::log(cabs(z)), carg(z)}; }
ACC_COMPLEX cpow(Complex<T> z, Complex<T> power) { return z == Complex<T>{} ? Complex<T>{T(power == z), 0} : cexp(power * clog(z)); }
ACC_COMPLEX csqrt(Complex<T> z) {
  const T root = acc::sqrt((cabs(z) + acc::fabs(z.re)) / 2);
  if (root == 0) return {0, z.im};
  if (z.re >= 0) return {root, z.im / (2 * root)};
  return {acc::fabs(z.im) / (2 * root), acc::copysign(root, z.im)};
}
ACC_COMPLEX csin(Complex<T> z) { return {acc::sin(z.re) * acc::cosh(z.im), acc::cos(z.re) * acc::sinh(z.im)}; }
ACC_COMPLEX ccos(Complex<T> z) { return {acc::cos(z.re) * acc::cosh(z.im), -acc::sin(z.re) * acc::sinh(z.im)}; }
ACC_COMPLEX csinh(Complex<T> z) { return {acc::sinh(z.re) * acc::cos(z.im), acc::cosh(z.re) * acc::sin(z.im)}; }
ACC_COMPLEX ccosh(Complex<T> z) { return {acc::cosh(z.re) * acc::cos(z.im), acc::sinh(z.re) * acc::sin(z.im)}; }
ACC_COMPLEX ctan(Complex<T> z) { return csin(z) / ccos(z); }
ACC_COMPLEX ctanh(Complex<T> z) { return csinh(z) / ccosh(z); }
)";

/// The values of acc_device_t in openacc.h.
constexpr std::string_view kDeviceTypes = "enum { ACC_NOT_HOST = 4, ACC_NVIDIA = 5, ACC_MULTICORE = 9 };\n";

}  // namespace

std::string prelude(const Target& target, bool with_complex) {
  const bool is_cuda = target.kind == TargetKind::Cuda;
  std::string text(kDeviceTypes);
  text += is_cuda ? kCudaBase : kCpuBase;
  text += kCommon;
  text += is_cuda ? kCudaThreads : kCpuThreads;
  if (with_complex) text += kComplex;
  return text + "}  // namespace acc\n";
}

}  // namespace acctune::codegen
