// The two ways in which a compiled program passes the fields of a launch.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>
#include <span>

#include "acctune/abi.h"

namespace acctune::runtime {
namespace {

using Address = const volatile void*;

long as_long(Address address) { return std::bit_cast<long>(address); }

std::string& last_launch() {
  static std::string text;
  return text;
}

/// An argument with no item stands for an integer here.
int describe(acctune_site* /*site*/, int region, const acctune_item* items, int count,
             const acctune_argument* arguments, const acctune_order* order) {
  std::string& text = last_launch() = fmt::format("region {} on {}", region, order->async);
  for (const acctune_item& item : std::span(items, count)) {
    text += fmt::format("; {} {} {} {} {} {}", item.action, item.flags, item.name, as_long(item.base),
                        as_long(item.pointer), item.element_bytes);
    for (const auto& [lower, length, stride, indirect] : std::span(item.dimensions, item.rank))
      text += fmt::format(" [{} {} {} {}]", lower, length, stride, indirect);
  }
  for (const auto& [address, item, inside, must_be_present] : std::span(arguments, 2)) {
    const long value = item < 0 ? *static_cast<const volatile long*>(address) : as_long(address);
    text += fmt::format("; {} {} {} {}", value, item, as_long(inside), must_be_present);
  }
  return 1;
}

constexpr acctune_order kOrder{.async = 5};
constexpr long kLength = 5'000'000'000;
constexpr std::string_view kExpected =
    "region 7 on 5; 1 2 a[-3 : n] 4096 64 8 [-3 5000000000 8 0]; 5000000000 -1 0 0; 4096 0 4104 1";

TEST(LaunchFields, ComeFromALayoutAndItsValues) {
  EXPECT_EQ(acctune_launch_by_layout(describe, nullptr,
                                     "3 7 #0 1 2 1 2 'a[-3 : n]\0 #1 64 8 1 -3 #2 8 0 &2 -1 0 0 #1 0 4104 1 ",
                                     as_long(&kOrder), 4096L, kLength),
            1);
  EXPECT_EQ(last_launch(), kExpected);
}

TEST(LaunchFields, ComeOneByOneFromAnObjectOfAnEarlierRelease) {
  const auto at = [](long address) { return std::bit_cast<Address>(address); };
  EXPECT_EQ(acctune_launch(describe, nullptr, 7, &kOrder, 1, 2, 1, 2, "a[-3 : n]", at(4096), at(64), 8L, 1, -3L,
                           kLength, 8L, 0, static_cast<Address>(&kLength), -1, at(0), 0, at(4096), 0, at(4104), 1),
            1);
  EXPECT_EQ(last_launch(), kExpected);
}

}  // namespace
}  // namespace acctune::runtime
