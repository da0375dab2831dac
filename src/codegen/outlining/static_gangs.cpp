// gang(static:) says which gang runs which iteration. A program can tell only where its gangs are redundant.
#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;

/// for (chunk = gang * size; chunk < trips; chunk += gangs * size) for (each iteration of the chunk) body
ir::Block deal_out(ir::Procedure& code, ir::Stmt stmt, int outer_id) {
  ir::Loop written = std::move(*stmt.as<ir::Loop>());
  const std::string name = code[written.counter].name;
  ir::Block out;
  const Expr trips = define(code, out, name + "_trips", iterations_of(written));
  written.start = define(code, out, name + "_start", written.start);
  const Expr gangs = ir::intrinsic(ir::Type::Int64, std::string(kGangCount));
  const Expr& asked = written.clauses.static_chunk;
  const Expr size = define(code, out, name + "_chunk_size",
                           at_least_one(asked ? ir::cast(ir::Type::Int64, asked) : (trips + gangs - 1) / gangs));
  const Expr first = define(code, out, name + "_own", ir::intrinsic(ir::Type::Int64, std::string(kOwnGang)) * size);
  const Expr stride = define(code, out, name + "_stride", gangs * size);

  const Expr chunk = code.read(code.add({.name = name + "_chunk", .type = ir::Type::Int64}));
  const Expr number = code.read(code.add({.name = name + "_number", .type = ir::Type::Int64}));
  ir::Loop outer = counting_loop(chunk, first, trips, stride);
  ir::Loop inner = counting_loop(number, chunk, ir::binary(Op::Min, chunk + size, trips), int64(1));
  inner.body = {{ir::Declare{written.counter}}, {ir::Assign{written.counter, counter_at(written, number)}}};
  append(inner.body, std::move(written.body));
  inner.promise = written.promise;
  inner.reductions = written.reductions;
  inner.clauses.levels = {false, written.clauses.levels.worker, written.clauses.levels.vector};
  inner.id = written.id;
  // No clause could say a schedule of these two.
  inner.site = outer.site = {.position = written.site.position};
  outer.promise = ir::Promise::Seq;
  outer.clauses.static_gangs = true;
  outer.id = outer_id;
  outer.body.push_back({std::move(inner), stmt.position});
  out.push_back({std::move(outer), stmt.position});
  return out;
}

bool is_static(const ir::Stmt& stmt) {
  const auto* loop = stmt.as<ir::Loop>();
  return loop != nullptr && loop->clauses.static_gangs && invites_gangs(*loop) && loop->declares_counter;
}

}  // namespace

void deal_out_static_loops(ir::Region& region) {
  int loops = 0;
  int static_loops = 0;
  ir::walk(region.code.body, [&](const ir::Stmt& stmt) {
    loops += static_cast<int>(stmt.is<ir::Loop>());
    static_loops += static_cast<int>(is_static(stmt));
  });
  if (static_loops < 2 && !region.sizes.gangs) return;
  ir::edit_blocks(region.code.body, [&](ir::Block& block) {
    ir::Block dealt;
    for (ir::Stmt& stmt : block)
      append(dealt, is_static(stmt) ? deal_out(region.code, std::move(stmt), loops++) : ir::Block{std::move(stmt)});
    block = std::move(dealt);
  });
}

}  // namespace acctune::codegen
