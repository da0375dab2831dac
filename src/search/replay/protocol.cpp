#include "search/replay/protocol.h"

#include "runtime/capture/encoding.h"

namespace acctune::search {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variant, schedule, binary)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Compile, source, target, fast_math, file, entries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MeasureLimits, kind, device, processors, probes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Open, profile, group, baseline, comparer, device, fast_math_tolerance, cold)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckSequential, sequential, sampled, allowed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measure, variant, rival)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Race, variants, allowed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MeasureEnergy, variants, window)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceLimits, copied_bytes, read_bytes, single_operations, double_operations, launch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, verdict, detail, times, cold, rounding, coverage, error, joules, fingerprints,
                                   blames_machine, limits)

namespace {

template <size_t Kind = 0>
Request request_of_kind(size_t kind, const nlohmann::json& content) {
  if constexpr (Kind + 1 < std::variant_size_v<Request>) {
    if (kind != Kind) return request_of_kind<Kind + 1>(kind, content);
  }
  return content.get<std::variant_alternative_t<Kind, Request>>();
}

}  // namespace

std::string encode(const Request& request) {
  return runtime::to_cbor({{"kind", request.index()},
                           {"content", std::visit([](const auto& held) { return nlohmann::json(held); }, request)}});
}

std::string encode(const Reply& reply) { return runtime::to_cbor(reply); }

Request decode_request(const std::string& bytes) {
  const nlohmann::json message = nlohmann::json::from_cbor(bytes);
  return request_of_kind(message.at("kind"), message.at("content"));
}

Reply decode_reply(const std::string& bytes) { return nlohmann::json::from_cbor(bytes); }

}  // namespace acctune::search
