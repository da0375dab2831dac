#include "ir/type.h"

#include <array>

namespace acctune::ir {
namespace {

struct Traits {
  std::string_view name;
  int size;
};

constexpr std::array<Traits, 15> kTraits{{{"void", 0},
                                          {"bool", 1},
                                          {"i8", 1},
                                          {"i16", 2},
                                          {"i32", 4},
                                          {"i64", 8},
                                          {"u8", 1},
                                          {"u16", 2},
                                          {"u32", 4},
                                          {"u64", 8},
                                          {"f32", 4},
                                          {"f64", 8},
                                          {"c32", 8},
                                          {"c64", 16},
                                          {"ptr", 8}}};

}  // namespace

int size_of(Type type) { return kTraits.at(static_cast<size_t>(type)).size; }

std::string_view to_string(Type type) { return kTraits.at(static_cast<size_t>(type)).name; }

}  // namespace acctune::ir
