#pragma once

#include <chrono>
#include <compare>
#include <cstdint>

namespace acctune {

using Microseconds = std::chrono::duration<double, std::micro>;

class Bytes {
 public:
  constexpr Bytes() = default;
  constexpr explicit Bytes(std::uint64_t count) : count_(count) {}

  constexpr std::uint64_t count() const { return count_; }
  constexpr auto operator<=>(const Bytes&) const = default;
  constexpr Bytes& operator+=(Bytes other) { return *this = *this + other; }
  constexpr Bytes& operator-=(Bytes other) { return *this = *this - other; }
  friend constexpr Bytes operator+(Bytes left, Bytes right) { return Bytes(left.count_ + right.count_); }
  friend constexpr Bytes operator-(Bytes left, Bytes right) { return Bytes(left.count_ - right.count_); }
  friend constexpr Bytes operator*(Bytes bytes, std::uint64_t times) { return Bytes(bytes.count_ * times); }

 private:
  std::uint64_t count_ = 0;
};

template <class Integer>
constexpr Integer divide_up(Integer count, Integer step) {
  return (count + step - 1) / step;
}

template <class Integer>
constexpr Integer round_up(Integer count, Integer step) {
  return divide_up(count, step) * step;
}

}  // namespace acctune
