// What the tuner and its worker process say to each other. Each request gets one reply.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "database/records.h"
#include "support/units.h"

namespace acctune::search {

/// Compiled code for the captured kernel.
struct Variant {
  std::string schedule;
  std::string binary;  ///< The file that holds it.
};

/// Loads a captured launch, runs the baseline, and keeps what that wrote as the reference.
struct Open {
  std::string profile;
  size_t group = 0;
  Variant baseline;
  std::string comparer;      ///< The file that holds comparer_source(), compiled.
  std::optional<bool> cold;  ///< Whether to empty the cache before each timed launch. Unset: as fits the program.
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

using Request = std::variant<Open, CheckSequential, Measure, Race>;

struct Reply {
  database::Verdict verdict = database::Verdict::Verified;
  std::string detail;
  std::vector<std::vector<Microseconds>> times;  ///< By variant.
  bool cold = false;                             ///< Of Open.
  double rounding = 0;  ///< Of Open: the largest relative difference that a variant's reductions are allowed.
  double coverage = 0;  ///< Of CheckSequential: the share of the iterations that were compared.
};

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(const std::string& bytes);
Reply decode_reply(const std::string& bytes);

}  // namespace acctune::search
