#include "fuzz/parsers.h"

#include <functional>
#include <stdexcept>

#include <fmt/core.h>

#include "database/exchange.h"
#include "directive/parse.h"
#include "directive/print.h"
#include "ir/build.h"
#include "ir/host_flow.h"
#include "ir/print.h"
#include "ir/schedule.h"
#include "ir/serialise.h"
#include "ir/verify.h"
#include "support/files.h"

namespace acctune::test {
namespace {

/// `reprint` parses and prints.
template <class Reprint>
bool check_round_trip(std::string_view bytes, const Reprint& reprint) {
  std::string printed;
  try {
    printed = reprint(bytes);
  } catch (const UserError&) {
    return false;
  }
  if (const std::string again = reprint(printed); again != printed)
    throw std::logic_error(fmt::format("'{}' is read back as '{}'", printed, again));
  return true;
}

bool check_directive(std::string_view bytes) {
  bool is_accepted = false;
  for (const directive::Dialect dialect : {directive::Dialect::C, directive::Dialect::Fortran}) {
    directive::parse_unexpanded(bytes, dialect);
    const auto reprint = [&](std::string_view text) {
      const auto locate = [&](size_t offset) {
        if (offset > text.size()) throw std::logic_error("a diagnostic points past the directive");
        return Position();
      };
      std::vector<Diagnostic> warnings;
      return to_string(directive::parse(text, dialect, locate, warnings), dialect);
    };
    is_accepted = check_round_trip(bytes, reprint) || is_accepted;
  }
  return is_accepted;
}

ir::Module sample_module() {
  using ir::Type;
  ir::Region region;
  ir::Procedure& code = region.code;
  const ir::Expr array = code.read(code.add({"a", Type::Pointer, Type::Float64}));
  const ir::Expr limit = code.read(code.add({"n", Type::Int64}));
  const ir::Expr counter = code.read(code.add({"i", Type::Int64}));
  region.parameters = {{array->variable, ir::Passing::Array}, {limit->variable, ir::Passing::Value}};
  const ir::Expr element = ir::element(array, {counter, ir::constant(Type::Int64, 8)});
  const ir::Expr is_odd = ir::binary(ir::Op::Equal, counter % 2, ir::constant(Type::Int64, 1));
  ir::Loop loop{.counter = counter->variable,
                .start = ir::constant(Type::Int64, 0),
                .limit = limit,
                .step = ir::constant(Type::Int64, 1)};
  loop.body = {{ir::If{is_odd, {{ir::Store{element, ir::load(Type::Float64, element) * 2}}}, {{ir::Continue{}}}}}};
  code.body.push_back({std::move(loop)});
  return {.regions = {std::move(region)}};
}

ir::host::Summary sample_summary() {
  using namespace ir::host;
  Function main{.symbol = "main", .locals = {0}, .body = {.kind = Kind::Block}};
  main.body.children.push_back(
      {.accesses = {{.address = 1, .bytes = 8}}, .calls = {{.symbol = "f", .arguments = {1}, .texts = {"p"}}}});
  return {.variables = {{"p"}},
          .terms = {{Form::Address}, {Form::Load, ir::Type::Pointer, 0}},
          .functions = {std::move(main)}};
}

/// The export of an empty database after `fill`. It is rolled back, which spares a new file for each.
std::string exported_after(const std::function<void(const database::Database&)>& fill) {
  static const TemporaryFolder folder;
  static const database::Database empty(folder.path() / "empty.db", database::Database::IfMissing::Create);
  struct RollBack : std::exception {
    std::string exported;
    explicit RollBack(std::string text) : exported(std::move(text)) {}
  };
  try {
    empty.transaction([&] {
      fill(empty);
      throw RollBack(export_json(empty));
    });
  } catch (const RollBack& done) {
    return done.exported;
  }
  throw std::logic_error("a transaction swallowed an exception");
}

void add_sample_records(const database::Database& records) {
  const database::Key key{"abc123", {"Card", "sm_90"}, {4096, ir::kUnknownTrips}};
  records.add_trials(key, std::vector<database::Trial>{{"seq", database::Verdict::Verified, Microseconds(2), "", "1"}});
  records.add_winner({key, "a.c:3", "0 gang", Microseconds(1.5), "seq", Microseconds(2), Microseconds(3), 100});
}

}  // namespace

FuzzedParser directive_parser() {
  return {check_directive,
          {"parallel loop gang(static:*, num:n) vector(32) collapse(force:2) reduction(+:s, t[0:2]) private(x)",
           "data copyin(readonly: a[0:n][i ? 1 : 2:m], s->p[:n]) create(zero: ns::b) if(n > 0)",
           "enter data create(a) async(1) wait(devnum: 0: queues: 1, 2)",
           "kernels loop tile(8, *) device_type(nvidia) independent", "routine(f) seq bind(\"g\") nohost",
           "update self(a%b(1:n, :), /common/) if_present", "end parallel loop", "atomic capture", "cache(a[i-1:3])",
           "set device_type(nvidia) device_num(1)", "wait(1) async"}};
}

FuzzedParser schedule_parser() {
  const auto check = [](std::string_view bytes) {
    return check_round_trip(bytes, [](std::string_view text) { return to_string(ir::parse_schedule(text)); });
  };
  return {check,
          {"0 gang worker(4) work(2), 1*2 gang vector(64); 3 unroll(4); gangs(264)", "0 gang vector(128); 1 stage(16)",
           "0 gang work(4) march, 1 vector(32) work(4) width(4) shift(1); resident(2); fold", "seq"}};
}

FuzzedParser module_parser() {
  const auto check = [](std::string_view bytes) {
    return check_round_trip(bytes, [](std::string_view stored) {
      const ir::Module module = ir::deserialise(stored);
      try {
        verify(module);
      } catch (const InternalError& malformed) {
        throw UserError(malformed.what());
      }
      to_string(module);
      return serialise(module);
    });
  };
  return {check, {serialise(sample_module())}};
}

FuzzedParser summary_parser() {
  const auto check = [](std::string_view bytes) {
    return check_round_trip(bytes, [](std::string_view stored) { return serialise(ir::host::deserialise(stored)); });
  };
  return {check, {serialise(sample_summary())}};
}

FuzzedParser import_parser() {
  const auto check = [](std::string_view bytes) {
    return check_round_trip(bytes, [](std::string_view text) {
      return exported_after([&](const database::Database& records) { import_json(records, text, "text"); });
    });
  };
  return {check, {exported_after(add_sample_records)}};
}

}  // namespace acctune::test
