#include "frontend/fortran/host/rewrite.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "acctune/abi.h"
#include "frontend/fortran/host/allocations.h"
#include "frontend/fortran/host/declarations.h"
#include "frontend/fortran/host/host_data.h"
#include "frontend/fortran/items.h"
#include "frontend/fortran/layout.h"

namespace acctune::frontend::fortran {
namespace {

using directive::ClauseKind;
using directive::Kind;

/// Whether a declare directive's item is on the device from the program's start, and not just while its procedure runs.
bool is_static(const Program& program, const Item& item) {
  return program.is_declared(item.symbol()) &&
         (item.construct->unit == nullptr ||
          (item.symbol().common_block != nullptr && item.kind() != ClauseKind::Present));
}

class Rewriter {
 public:
  Rewriter(const Program& program, const std::map<const Construct*, Launches>& launches, Editor& editor,
           Companion& companion)
      : program_(program), launches_(launches), editor_(editor), companion_(companion) {}

  void rewrite() {
    for (const Construct& construct : program_.constructs())
      if (construct.kind() == Kind::Declare) declare_statics(construct);
    for (const Unit& unit : program_.tree().units) rewrite(unit);
    complete_declarations(program_, editor_);
  }

 private:
  /// A data region or a procedure that is open where the rewriter is, with what must happen on every way out.
  struct Open {
    int first_line = 0;
    int last_line = 0;
    Lines ending;
    bool is_block = false;
  };

  void declare_statics(const Construct& declare) {
    std::vector<HostItem> items;
    for (const Item& item : declare.items) {
      // The descriptor goes to the device now, and its data when that is allocated.
      const std::string action = item.symbol().is_indirect() ? "COPYIN" : action_of(item.kind());
      if (!is_static(program_, item) || action.empty()) continue;
      const Global global = global_of(program_, item.symbol());
      HostItem& made = items.emplace_back(named_item(declare.directive, *item.clause, *item.variable, action));
      made.base = static_address(global.linker_name, global.offset);
      made.element_bytes = std::to_string(global.bytes);
    }
    if (!items.empty())
      companion_.at_start(executable({declare.directive}, items, companion_.add_site(declare.line, declare.unit)));
  }

  void rewrite(const Unit& unit) {
    unit_ = &unit;
    const auto first = std::ranges::find_if(unit.body, [](const Stmt& stmt) { return stmt.line > 0; });
    const Symbol* procedure = unit.scope->symbol;
    // In a routine, a declare directive only says what is so already.
    const bool can_declare =
        first != unit.body.end() &&
        (procedure == nullptr || (!procedure->is_pure && program_.routine_of(*procedure) == nullptr));
    const Lines forgetting = forget_locals(program_, unit, companion_);
    if (!forgetting.empty()) open_.push_back({unit.line, unit.body_end - 1, forgetting});
    for (const Construct& construct : program_.constructs()) {
      if (can_declare && construct.unit == &unit && construct.kind() == Kind::Declare)
        editor_.insert_prologue(first->line, open_data(construct, unit.line, unit.body_end - 1));
    }
    rewrite(unit.body);
    // A jump to the label of `end` has ended the regions for itself.
    while (!open_.empty()) editor_.insert_epilogue(unit.body_end - 1, close_region());
  }

  Lines close_region() {
    Lines lines = std::move(open_.back().ending);
    if (open_.back().is_block) lines.emplace_back("end block");
    open_.pop_back();
    return lines;
  }

  void rewrite(const Block& block) {
    for (const Stmt& stmt : block) {
      if (stmt.kind == Stmt::Kind::Directive) {
        rewrite(*stmt.construct);
        continue;
      }
      end_regions_left_by(stmt);
      const std::vector<Enclosure> enclosures = follow_allocations(program_, *unit_, stmt, companion_);
      for (const Enclosure& enclosure : enclosures) editor_.insert_before(stmt.line, enclosure.opening);
      for (const Enclosure& enclosure : std::views::reverse(enclosures))
        editor_.insert_after(stmt.line, enclosure.closing);
      around_.push_back(&stmt);
      rewrite(stmt.body);
      for (const Branch& branch : stmt.branches) rewrite(branch.body);
      around_.pop_back();
      if (is_loop(stmt)) editor_.close_loop(stmt);
    }
  }

  /// The line that a jump goes to, or 0 for any other statement.
  int destination(const Stmt& jump) const {
    if (jump.kind == Stmt::Kind::Return) return unit_->end_line;
    for (int line = unit_->line + 1; jump.kind == Stmt::Kind::Goto && line <= unit_->end_line; ++line)
      if (program_.label_at(line) == jump.labels[0]) return line;
    if (jump.kind != Stmt::Kind::Exit && jump.kind != Stmt::Kind::Cycle) return 0;
    for (const Stmt* outer : std::views::reverse(around_))
      if (jump.name.empty() ? is_loop(*outer) : outer->name == jump.name) return outer->line;
    return 0;
  }

  void end_regions_left_by(const Stmt& stmt) {
    const int line = open_.empty() ? 0 : destination(stmt);
    for (const Open& region : std::views::reverse(open_))
      if (line != 0 && (line < region.first_line || line > region.last_line))
        editor_.insert_before_action(stmt, region.ending);
  }

  void rewrite(const Construct& construct) {
    const Kind kind = construct.kind();
    const int last = last_line(*construct.stmt);
    if (directive::is_compute(kind)) {
      compute(construct, last);
    } else if (kind == Kind::Data) {
      editor_.insert_before(construct.line, open_data(construct, construct.line, last));
      rewrite(construct.body());
      editor_.insert_after(last, close_region());
    } else if (kind == Kind::HostData) {
      editor_.insert_before(construct.line, open_host_data(program_, construct, editor_, companion_));
      rewrite(construct.body());
      editor_.insert_after(last, {"end block", "end block"});
    } else if (!directive::is_for_host(kind)) {
      rewrite(construct.body());
    } else {
      execute(construct);
    }
  }

  void execute(const Construct& construct) {
    const Visit visit = companion_.new_visit();
    HostValues values(construct.scope);
    const directive::Directive directive = in_c(program_, construct, values);
    const std::vector<HostItem> items = host_items(program_, construct, values);
    companion_.define(visit, guarded(directive, executable({directive, visit.number}, items, site_of(construct))));
    editor_.insert_before(construct.line, visit.open(values, values.count()));
    editor_.insert_before(construct.line, {visit.call(), "end block"});
  }

  Lines open_data(const Construct& construct, int first_line, int last_line) {
    const Visit visit = companion_.new_visit();
    const std::string site = site_of(construct);
    HostValues values(construct.scope);
    const directive::Directive directive = in_c(program_, construct, values);
    const DirectiveCall call{directive, visit.number};
    std::vector<HostItem> items;
    std::vector<HostItem> saved;
    for (const Item& item : construct.items) {
      const Symbol& variable = item.symbol();
      const bool is_declared = construct.kind() == Kind::Declare;
      if (action_of(item.kind()).empty() || (is_declared && is_static(program_, item))) continue;
      // A saved variable keeps its value on the device from one call to the next.
      const bool lasts = is_declared && variable.is_saved && !variable.is_indirect() &&
                         follows_allocation(item.kind()) && construct.unit->scope->symbol != nullptr;
      (lasts ? saved : items).push_back(host_item(program_, item, action_of(item.kind()), values));
    }
    // The runtime refers to the items until the region ends, so they lie behind the values.
    const size_t item_words = items.size() * sizeof(acctune_item) / sizeof(long);
    const size_t dimension_words = count_dimensions(items) * sizeof(acctune_dimension) / sizeof(long);
    std::string text = fmt::format(
        "  struct acctune_item* {} = (void*)(v + {});\n  struct acctune_dimension* {} = (void*)(v + {});\n  void* {} = "
        "0;\n",
        call.name("items"), values.count(), call.name("dimensions"), values.count() + item_words, call.name("region"));
    if (!saved.empty())
      text +=
          fmt::format("  static char is_declared;\n  if (!__atomic_test_and_set(&is_declared, __ATOMIC_SEQ_CST)) {}\n",
                      executable(call, saved, site));
    if (!items.empty() || construct.kind() == Kind::Data) text += guarded(directive, begin_data(call, items, site));
    companion_.define(visit, text + fmt::format("  v[0] = (long){};\n", call.name("region")),
                      "  acctune_data_end((void**)v);\n");
    open_.push_back({first_line, last_line, {visit.call_end()}, true});
    Lines lines = visit.open(values, values.count() + static_cast<int>(item_words + dimension_words));
    lines.push_back(visit.call());
    return lines;
  }

  bool is_foreign(int line, std::initializer_list<const char*> words) const {
    if (line < 1 || std::cmp_greater(line, program_.source().statements.size())) return false;
    const directive::FortranStatement& statement = program_.statement(line);
    const std::string text = normalised(statement.text);
    return statement.kind == directive::LineKind::Foreign && std::ranges::any_of(words, [&](const char* word) {
             return std::string_view(text).substr(1).starts_with(word);
           });
  }

  void compute(const Construct& construct, int last) {
    const Launches& launches = launches_.at(&construct);
    const Visit visit = companion_.new_visit();
    HostValues values = launches.values;
    const directive::Directive directive = in_c(program_, construct, values);
    const DirectiveCall call{directive, visit.number};
    std::string launch = launch_region(call, launches.usual, site_of(construct));
    if (launches.strided)
      launch = fmt::format("if ({}) {} else {}", launches.is_usual, launch,
                           launch_region(call, *launches.strided, site_of(construct)));
    std::string text = fmt::format("  int {0} = 0;\n{1}  v[0] = {0};\n", call.name("done"), guarded(directive, launch));
    // After the launch, since the host can do these things.
    for (const auto& [condition, reason] : launches.obstacles)
      text += fmt::format("  if (v[0] && ({})) acctune_fail({}, {}, \"Allocate it with its shape first.\");\n",
                          condition, site_of(construct), string_literal(reason));
    Lines closing = {"end if", "end block"};
    const bool saves = !launches.usual.saved.empty();
    if (saves) {
      text += fmt::format("  struct acctune_saved* {0} = 0;\n  if (!v[0]) {1}\n  v[1] = (long){0};\n",
                          call.name("saved"), save_private_data(call, launches.usual));
      closing.insert(closing.begin(), visit.call_end());
    }
    companion_.define(visit, text, saves ? "  acctune_restore((struct acctune_saved**)(v + 1));\n" : "");

    // Another compiler's directives for the same loop must stay next to it.
    int first = construct.line;
    const bool is_loop = directive::is_loop(construct.kind());
    while (is_loop && is_foreign(first - 1, {"$ompparalleldo", "$ompdo", "$ompsimd", "$omptarget", "$omp&", "gcc$"}))
      --first;
    while (is_loop && is_foreign(last + 1, {"$ompendparalleldo", "$ompenddo", "$ompendsimd", "$ompendtarget"})) ++last;
    editor_.insert_before(first, visit.open(values, values.count()));
    editor_.insert_before(first, {visit.call(), fmt::format("if ({}(1) == 0) then", visit.array)});
    editor_.insert_after(last, closing);
  }

  std::string site_of(const Construct& construct) { return companion_.add_site(construct.line, construct.unit); }

  const Program& program_;
  const std::map<const Construct*, Launches>& launches_;
  Editor& editor_;
  Companion& companion_;
  const Unit* unit_ = nullptr;
  std::vector<Open> open_;
  std::vector<const Stmt*> around_;
};

}  // namespace

void rewrite_host(const Program& program, const std::map<const Construct*, Launches>& launches, Editor& editor,
                  Companion& companion) {
  Rewriter(program, launches, editor, companion).rewrite();
}

}  // namespace acctune::frontend::fortran
