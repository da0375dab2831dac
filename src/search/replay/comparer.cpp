#include "search/replay/comparer.h"

#include <algorithm>
#include <array>
#include <limits>

namespace acctune::search {
namespace {

constexpr int kThreads = 256;

// Memory is read in aligned 8-byte words, and only a word that differs is looked into. The bytes of the first and
// last words that lie outside the block are masked off.
constexpr std::string_view kCommonText = R"(
typedef unsigned long long Word;
enum { kBits, kFloat, kDouble, kMixed };
struct Job { Word actual, expected, before, size, kind; double single, twice, scale; Word* tally; };

DEVICE bool is_near(double value, double wanted, double bound, double scale, double& error) {
  if (value == wanted || (value != value && wanted != wanted)) return true;
  const double size = wanted < 0 ? -wanted : wanted, gap = value < wanted ? wanted - value : value - wanted;
  const double unit = size < scale ? scale : size;
  if (!(gap <= 1.7e308 && gap <= bound * unit)) return false;
  if (gap > error * unit) error = gap / unit;
  return true;
}
DEVICE double as_double(Word bits) { union { Word bits; double value; } pun; pun.bits = bits; return pun.value; }
DEVICE Word bits_of(double value) { union { Word bits; double value; } pun; pun.value = value; return pun.bits; }
DEVICE double as_float(Word bits) { union { unsigned bits; float value; } pun; pun.bits = (unsigned)bits; return pun.value; }

// How many of the word's values differ. `first` becomes the byte of the first one.
DEVICE int count_in_word(const Job& job, Word index, Word actual, Word expected, Word& first, double& error) {
  const Word lead = job.actual % 8;
  const Word written = job.before == 0 ? ~0ULL : actual ^ ((const Word*)(job.before - lead))[index];
  Word relevant = 0;
  for (int byte = 0; byte < 8; ++byte) {
    const Word mask = 0xffULL << 8 * byte;
    if (index * 8 + byte - lead < job.size && (written & mask) != 0) relevant |= mask;
  }
  const Word differing = (actual ^ expected) & relevant;
  if (differing == 0) return 0;
  if ((job.kind == kDouble || job.kind == kMixed) && is_near(as_double(actual), as_double(expected), job.twice, job.scale, error)) return 0;
  int count = 1;
  first = 0;
  if (job.kind == kFloat || job.kind == kMixed) {
    const bool low = (unsigned)differing != 0 && !is_near(as_float(actual), as_float(expected), job.single, job.scale, error);
    const bool high = differing >> 32 != 0 && !is_near(as_float(actual >> 32), as_float(expected >> 32), job.single, job.scale, error);
    count = low + high;
    first = low ? 0 : 4;
  }
  while (job.kind == kBits && (differing >> 8 * first & 0xff) == 0) ++first;
  first += index * 8 - lead;
  return count;
}

DEVICE void compare_words(const Job& job, Word begin, Word end, Word step, Word& count, Word& first, double& error) {
  const Word* actual = (const Word*)(job.actual - job.actual % 8);
  const Word* expected = (const Word*)(job.expected - job.actual % 8);
  for (Word index = begin; index < end; index += step) {
    const Word value = actual[index], wanted = expected[index];
    if (value == wanted) continue;
    Word where = 0;
    const int found = count_in_word(job, index, value, wanted, where, error);
    count += found;
    if (found != 0 && where < first) first = where;
  }
}
)";

constexpr std::string_view kCudaText = R"(
extern "C" __global__ void acctune_compare(Job job) {
  Word count = 0, first = ~0ULL;
  double error = 0;
  compare_words(job, (Word)blockIdx.x * blockDim.x + threadIdx.x, (job.actual % 8 + job.size + 7) / 8,
                (Word)gridDim.x * blockDim.x, count, first, error);
  if (error > 0) atomicMax(job.tally + 2, bits_of(error));
  if (count == 0) return;
  atomicAdd(job.tally, count);
  atomicMin(job.tally + 1, first);
}
)";

constexpr std::string_view kCpuText = R"(
extern "C" void acctune_compare(void** parameters, long gangs) {
  const Job job = *(const Job*)parameters[0];
  const Word words = (job.actual % 8 + job.size + 7) / 8;
  Word count = 0, first = ~0ULL;
  double error = 0;
#pragma omp parallel for reduction(+ : count) reduction(min : first) reduction(max : error) if (gangs > 1)
  for (long gang = 0; gang < gangs; ++gang) compare_words(job, words * gang / gangs, words * (gang + 1) / gangs, 1, count, first, error);
  job.tally[0] = count;
  job.tally[1] = first;
  job.tally[2] = bits_of(error);
}
)";

/// As in the text above.
struct Job {
  DeviceAddress actual;
  DeviceAddress expected;
  DeviceAddress before;
  std::uint64_t size;
  std::uint64_t kind;
  double single;
  double twice;
  double scale;
  DeviceAddress tally;
};

std::uint64_t kind_of(ir::Type type) {
  constexpr std::array kKinds = {ir::Type::Float32, ir::Type::Float64, ir::Type::Void};
  const auto* found = std::ranges::find(kKinds, type);
  return found == kKinds.end() ? 0 : found - kKinds.begin() + 1;
}

}  // namespace

std::string comparer_source(const codegen::Target& target) {
  const bool is_cuda = target.kind == codegen::TargetKind::Cuda;
  return std::string(is_cuda ? "#define DEVICE static __device__ inline" : "#define DEVICE static inline")
      .append(kCommonText)
      .append(is_cuda ? kCudaText : kCpuText);
}

Comparer::Comparer(runtime::Device& device, runtime::Stream& stream, const std::string& binary)
    : target_(device.info().target),
      stream_(stream),
      program_(device.load(binary)),
      function_(program_->function("acctune_compare")),
      tally_(device, Bytes(sizeof(Differences))) {}

void Comparer::launch(DeviceAddress actual, DeviceAddress expected, DeviceAddress before, Bytes size, Leeway leeway) {
  constexpr std::int64_t kBytesPerGang = 256 << 10;
  constexpr std::int64_t kGangsPerProcessor = 8;
  const std::int64_t gangs = std::clamp(static_cast<std::int64_t>(size.count()) / kBytesPerGang, std::int64_t{1},
                                        kGangsPerProcessor * target_.processors);
  Job job{actual,        expected,     before,       size.count(),    kind_of(leeway.type),
          leeway.single, leeway.twice, leeway.scale, tally_.address()};
  void* parameter = &job;
  stream_.launch(function_, gangs, kThreads, &parameter);
}

Differences Comparer::compare(DeviceAddress actual, DeviceAddress expected, DeviceAddress before, Bytes size,
                              const Leeway& leeway) {
  const Differences none{0, std::numeric_limits<std::uint64_t>::max()};
  Differences found;
  stream_.upload(tally_.address(), &none, tally_.size());
  launch(actual, expected, before, size, leeway);
  stream_.download(&found, tally_.address(), tally_.size());
  stream_.synchronise();
  return found;
}

void Comparer::read_through(DeviceAddress address, Bytes size) { launch(address, address, 0, size, {}); }

}  // namespace acctune::search
