// Plain structs as CBOR, for the files and messages that pass between the tuner and the processes it starts.
#pragma once

#include <bit>
#include <cstring>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "codegen/target.h"
#include "support/units.h"

template <>
struct nlohmann::adl_serializer<acctune::Bytes> {
  static void to_json(json& encoded, acctune::Bytes bytes) { encoded = bytes.count(); }
  static void from_json(const json& encoded, acctune::Bytes& bytes) {
    bytes = acctune::Bytes(encoded.get<std::uint64_t>());
  }
};

template <>
struct nlohmann::adl_serializer<acctune::Microseconds> {
  static void to_json(json& encoded, acctune::Microseconds time) { encoded = time.count(); }
  static void from_json(const json& encoded, acctune::Microseconds& time) {
    time = acctune::Microseconds(encoded.get<double>());
  }
};

/// As bytes, since a field that was left out would silently make the tuner generate other code than the program.
template <>
struct nlohmann::adl_serializer<acctune::codegen::Target> {
  using Target = acctune::codegen::Target;
  using Raw = std::array<std::uint8_t, sizeof(Target)>;

  static void to_json(json& encoded, const Target& target) {
    Raw bytes;
    std::memcpy(bytes.data(), &target, sizeof target);
    encoded = bytes;
  }
  static void from_json(const json& encoded, Target& target) {
    // The runtime of another release may know fewer fields or more.
    const auto given = encoded.get<std::vector<std::uint8_t>>();
    auto bytes = std::bit_cast<Raw>(Target());
    std::copy_n(given.begin(), std::min(given.size(), bytes.size()), bytes.begin());
    target = std::bit_cast<Target>(bytes);
  }
};

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& encoded, const std::optional<Value>& value) { encoded = value ? json(*value) : json(); }
  static void from_json(const json& encoded, std::optional<Value>& value) {
    value = encoded.is_null() ? std::nullopt : std::optional(encoded.get<Value>());
  }
};

namespace acctune::runtime {

inline std::string to_cbor(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

}  // namespace acctune::runtime
