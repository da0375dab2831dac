#pragma once

#include <cstdint>
#include <string_view>

namespace acctune::ir {

/// The type of a value. Arrays and records are not values: they are memory, reached by byte offset.
/// The numbers are stored in embedded IR, so new types go at the end.
enum class Type : std::uint8_t {
  Void,
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float32,
  Float64,
  ComplexFloat32,
  ComplexFloat64,
  Pointer,
};

constexpr bool is_signed(Type type) { return type >= Type::Int8 && type <= Type::Int64; }
constexpr bool is_unsigned(Type type) { return type >= Type::UInt8 && type <= Type::UInt64; }
constexpr bool is_integer(Type type) { return is_signed(type) || is_unsigned(type); }
constexpr bool is_real(Type type) { return type == Type::Float32 || type == Type::Float64; }
constexpr bool is_complex(Type type) { return type == Type::ComplexFloat32 || type == Type::ComplexFloat64; }
constexpr bool is_floating(Type type) { return is_real(type) || is_complex(type); }

/// The type of each half of a complex number; any other type is its own part.
constexpr Type part_type(Type type) {
  if (type == Type::ComplexFloat32) return Type::Float32;
  return type == Type::ComplexFloat64 ? Type::Float64 : type;
}

int size_of(Type type);

/// The type's spelling in printed IR, such as "f64".
std::string_view to_string(Type type);

}  // namespace acctune::ir
