// What the tuner and its worker process say to each other. Each request gets one reply.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "database/records.h"
#include "runtime/device/device.h"
#include "search/roofline/roofline.h"

namespace acctune::search {

/// Compiled code for the captured kernel.
struct Variant {
  std::string schedule;
  std::string binary;  ///< The file that holds it.
};

/// Writes the binary into `file`.
struct Compile {
  std::string source;
  codegen::Target target;
  bool fast_math = false;
  std::string file;
  std::vector<std::string> entries;  ///< To give the fingerprints of.
};

struct MeasureLimits {
  runtime::DeviceKind kind{};
  int device = 0;
  int processors = 0;
  std::string probes;  ///< The file that holds probe_source(), compiled.
};

/// Loads a captured launch, runs the baseline, and keeps what that wrote as the reference.
struct Open {
  std::string profile;
  size_t group = 0;
  Variant baseline;
  std::string comparer;  ///< The file that holds comparer_source(), compiled.
  int device = 0;
  double fast_math_tolerance = 0;  ///< The relative error that a variant with fast math is allowed.
  std::optional<bool> cold;        ///< Whether to empty the cache before each timed launch. Unset: as fits the program.
};

/// Compares the reference with sequential execution, for about as long as is allowed.
struct CheckSequential {
  Variant sequential;
  bool sampled = false;  ///< The code runs a range of the outermost loop's iterations, which are independent.
  Microseconds allowed{};
};

/// Verifies a variant and times it, briefly if it is far slower than `rival`.
struct Measure {
  Variant variant;
  Microseconds rival{};
};

/// Times verified variants in turns.
struct Race {
  std::vector<Variant> variants;
  Microseconds allowed{};
};

/// Runs each verified variant over and over for `window`, and reads the GPU's energy counter.
struct MeasureEnergy {
  std::vector<Variant> variants;
  Microseconds window{};
};

using Request = std::variant<Compile, MeasureLimits, Open, CheckSequential, Measure, Race, MeasureEnergy>;

struct Reply {
  database::Verdict verdict = database::Verdict::Verified;
  std::string detail;
  std::vector<std::vector<Microseconds>> times;  ///< By variant.
  bool cold = false;                             ///< Of Open.
  double rounding = 0;         ///< Of Open: the largest relative difference that a variant's reductions are allowed.
  double coverage = 0;         ///< Of CheckSequential: the share of the iterations that were compared.
  double error = 0;            ///< Of Measure with fast math: the largest relative difference from the baseline.
  std::vector<double> joules;  ///< Of MeasureEnergy: for one launch of each variant.
  std::vector<std::string> fingerprints;  ///< Of Compile.
  bool blames_machine = false;            ///< Of Compile: it failed, but not for its source.
  DeviceLimits limits;
};

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(const std::string& bytes);
Reply decode_reply(const std::string& bytes);

}  // namespace acctune::search
