#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ir/build.h"
#include "ir/host_flow.h"
#include "ir/nesting.h"
#include "ir/print.h"
#include "ir/schedule.h"
#include "ir/serialise.h"
#include "ir/verify.h"
#include "support/error.h"

namespace acctune::ir {
namespace {

/// for (i = 0; i < n; i++) x[i] = 0.5;
Module fill_module() {
  Module module;
  Region& region = module.regions.emplace_back();
  Procedure& code = region.code;
  const VariableId n = code.add({.name = "n", .type = Type::Int32});
  const VariableId x = code.add({.name = "x", .type = Type::Pointer});
  const VariableId i = code.add({.name = "i", .type = Type::Int32});
  region.parameters = {{n, Passing::Value}, {x, Passing::Array}};
  Loop loop{.counter = i,
            .start = constant(Type::Int32, 0),
            .limit = code.read(n),
            .step = constant(Type::Int32, 1),
            .promise = Promise::Independent};
  loop.body.push_back(
      {Store{element(code.read(x), {code.read(i), constant(Type::Int64, 8)}), real_constant(Type::Float64, 0.5)},
       {FileName("fill.c"), 3, 5}});
  code.body.push_back({loop});
  return module;
}

TEST(Serialise, KeepsAModuleWhole) {
  const Module read = deserialise(serialise(fill_module()));
  EXPECT_EQ(to_string(read), to_string(fill_module()));
  EXPECT_EQ(acctune::to_string(read.regions[0].code.body[0].as<Loop>()->body[0].position), "fill.c:3:5");
}

TEST(Serialise, RefusesEveryTruncation) {
  const std::string bytes = serialise(fill_module());
  for (size_t length = 0; length < bytes.size(); ++length)
    EXPECT_THROW(deserialise(bytes.substr(0, length)), UserError) << length;
}

TEST(Serialise, RefusesARealForAnInteger) {
  std::string bytes = serialise(fill_module());
  bytes.replace(1, 1, "\xf9\x3c\x01");  // The version, as the CBOR for 1.001.
  EXPECT_THROW(deserialise(bytes), UserError);
}

/// if (1) {} else if (1) {} else ...
Module chain_of_branches(size_t arms) {
  Block rest;
  for (size_t arm = 0; arm < arms; ++arm) {
    Stmt branch{If{constant(Type::Bool, 1), {}, std::move(rest)}};
    rest = Block();
    rest.push_back(std::move(branch));
  }
  Module module;
  module.regions.emplace_back().code.body = std::move(rest);
  return module;
}

TEST(Serialise, WritesNoDeeperThanItReads) {
  constexpr size_t kMostArms = kMostNestedArrays / 4;
  const std::string bytes = serialise(chain_of_branches(kMostArms - 5));
  EXPECT_EQ(serialise(deserialise(bytes)), bytes);
  EXPECT_THROW(serialise(chain_of_branches(kMostArms)), UserError);
}

TEST(Serialise, RefusesWhatNestsWithoutEnd) {
  // Arrays, arrays and strings of open length, maps and tags.
  for (const char opening : {'\x81', '\x9f', '\x7f', '\x5f', '\xa1', '\xc6'}) {
    const std::string bytes(1'000'000, opening);
    EXPECT_THROW(deserialise(bytes), UserError);
    EXPECT_THROW(host::deserialise(bytes), UserError);
  }
  const auto nested = [](size_t depth) { return std::string(depth, '\x81') + '\0'; };
  EXPECT_FALSE(nests_too_deeply(nested(kMostNestedArrays)));
  EXPECT_THAT([&] { deserialise(nested(kMostNestedArrays + 1)); },
              testing::ThrowsMessage<UserError>(testing::HasSubstr("nested more than 20000 deep")));
}

TEST(Verify, FindsAVariableOutOfScope) {
  Module module = fill_module();
  EXPECT_NO_THROW(verify(module));
  module.regions[0].parameters.pop_back();
  EXPECT_THROW(verify(module), InternalError);
}

TEST(Build, FoldsAsTheDevicesCompute) {
  EXPECT_EQ(as_integer(constant(Type::UInt8, 200) + 100), 44);
  EXPECT_EQ(as_integer(constant(Type::Int32, -7) / 2), -3);
  EXPECT_EQ(as_integer(constant(Type::Int32, 1) / 0), std::nullopt);
  EXPECT_THROW(constant(Type::Int32, 1) + constant(Type::Int64, 1), InternalError);
}

TEST(TripCount, CountsDownwardAndInclusiveLoops) {
  const auto trips = [](int start, Op comparison, int limit, int step) {
    return as_integer(trip_count({.start = constant(Type::Int32, start),
                                  .comparison = comparison,
                                  .limit = constant(Type::Int32, limit),
                                  .step = constant(Type::Int32, step)}));
  };
  EXPECT_EQ(trips(2, Op::LessEqual, 11, 3), 4);
  EXPECT_EQ(trips(10, Op::Greater, 3, -7), 1);
  EXPECT_LE(trips(5, Op::Less, 5, 2), 0);
  EXPECT_EQ(
      as_integer(trip_count(
          {.start = constant(Type::Int64, -3), .limit = constant(Type::UInt64, 9), .step = constant(Type::Int32, 1)})),
      0);
}

TEST(ScheduleText, ReadsWhatTheDatabaseStores) {
  for (const char* text : {"seq", "0 gang worker(4) work(2), 1*2 gang vector(64); 3 unroll(4); gangs(264)",
                           "0 gang vector(16) work(8) width(4); 1 stage(16); resident(2); fold",
                           "0 gang work(8) march; 1 vector(32) split(4); combine(256); preload(32); fold; fast-math"})
    EXPECT_EQ(to_string(parse_schedule(text)), text);
  for (const char* text : {"", "0 gang vector(", "0 vector(-1)", "0 vector(99999999999)", "0; "})
    EXPECT_THROW(parse_schedule(text), UserError) << text;
}

}  // namespace
}  // namespace acctune::ir
