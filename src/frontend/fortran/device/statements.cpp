#include <algorithm>

#include <fmt/format.h>

#include "frontend/fortran/device/lowering.h"
#include "frontend/fortran/editor.h"

namespace acctune::frontend::fortran {
namespace {

using Kind = Stmt::Kind;

/// The keyword that a statement begins with, for messages.
std::string keyword_of(const Program& program, const Stmt& stmt) {
  const std::string& whole = program.statement(stmt.line).text;
  std::string text = normalised(whole.substr(action_offset(whole)));
  if (!stmt.name.empty()) text.erase(0, stmt.name.size() + 1);
  for (const char* words : {"select type", "select rank", "change team", "error stop", "print", "read", "rewind",
                            "assign", "go to", "entry", "pause", "sync"})
    if (text.starts_with(normalised(words))) return words;
  return text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
}

class StatementLowering {
 public:
  explicit StatementLowering(Lowering& lowering) : lowering_(lowering) {}

  void lower(const Stmt& stmt) {
    lowering_.move_to(stmt.line);
    switch (stmt.kind) {
      case Kind::Continue: break;
      case Kind::Assign: lowering_.assign(stmt); break;
      case Kind::PointerAssign:
      case Kind::Nullify: lowering_.assign_pointer(stmt); break;
      case Kind::Call: lowering_.evaluate(stmt.exprs[0]); break;
      case Kind::Where: lowering_.where(stmt); break;
      case Kind::Forall: lowering_.forall(stmt); break;
      case Kind::Do:
      case Kind::While:
      case Kind::Concurrent: lowering_.loop(stmt, nullptr); break;
      case Kind::If:
      case Kind::Select:
      case Kind::Block:
      case Kind::Associate: construct(stmt); break;
      case Kind::Cycle:
      case Kind::Exit: leave(stmt); break;
      case Kind::Goto: jump(stmt.labels[0]); break;
      case Kind::ComputedGoto:
      case Kind::ArithmeticIf: jump_by_value(stmt); break;
      case Kind::Return: return_from_procedure(); break;
      case Kind::Stop:
        builder_.emit(ir::Fail{fmt::format("'{}' was reached", program_.statement(stmt.line).text)});
        break;
      case Kind::Print: print(stmt); break;
      case Kind::Directive: directive(*stmt.construct); break;
      default: refuse(stmt);
    }
  }

 private:
  Frame& frame() const { return lowering_.frames.back(); }

  [[noreturn]] void refuse(const Stmt& stmt) const {
    const std::string keyword = keyword_of(program_, stmt);
    const bool is_output = keyword == "print" || keyword == "write";
    lowering_.refuse(fmt::format("{} '{}' statement", is_output ? "this" : "the", keyword),
                     is_output ? "only 'print *' and 'write (*, *)' or 'write (6, *)' are, without an implied 'do'"
                               : "move it out of the region");
  }

  void directive(const Construct& construct) {
    if (construct.kind() == directive::Kind::Loop) {
      lowering_.place_label(construct.body()[0].line);
      lowering_.loop(construct.body()[0], &construct);
    } else if (construct.kind() == directive::Kind::Atomic) {
      lowering_.atomic(construct);
    } else if (construct.kind() == directive::Kind::Cache) {
      for (const Item& item : construct.items) {
        const bool is_named = !item.path.empty() && lowering_.uses.named.contains(item.path[0]);
        const ir::Expr address = is_named ? lowering_.variable(item.path).expr : ir::Expr();
        if (address.is(ir::Op::Variable) && address->type == ir::Type::Pointer)
          lowering_.cached.push_back(address->variable);
      }
    } else if (directive::is_compute(construct.kind())) {
      lowering_.refuse("a compute construct in a procedure that a region calls");
    } else {
      program_.warn(construct.line, "this directive does nothing when its procedure runs on a device");
      lowering_.statements(construct.body());
    }
  }

  void construct(const Stmt& stmt) {
    frame().enclosing.push_back({&stmt});
    if (stmt.kind == Kind::If) {
      choose(in_order(stmt), [&](const Expr& test) { return lowering_.value(test); });
    } else if (stmt.kind == Kind::Select) {
      select(stmt);
    } else {
      if (stmt.kind == Kind::Block) lowering_.declare_locals(*stmt.scope);
      for (const Expr& name : stmt.exprs) associate(*name.symbol);
      lowering_.statements(stmt.body);
    }
    lowering_.place_label(stmt.end_line);
    if (const std::optional<int> exit = frame().enclosing.back().exit) builder_.emit(ir::Label{*exit});
    frame().enclosing.pop_back();
  }

  /// The name stays tied to what its selector was when the construct began.
  void associate(const Symbol& name) {
    Object object = lowering_.evaluate(name.value);
    if (object.kind == Object::Kind::Memory) {
      object.expr = builder_.snapshot(object.expr);
      object.at = nullptr;
      for (Dimension& dimension : object.dimensions)
        for (ir::Expr* part : {&dimension.lower, &dimension.extent, &dimension.stride})
          *part = *part ? builder_.snapshot(*part) : *part;
    } else if (root_of(name.value) == nullptr) {
      object = object.rank() > 0 ? lowering_.materialise(object)
                                 : Object::of(object.type, builder_.snapshot(lowering_.read(object)));
    }
    lowering_.objects[{&name}] = object;
  }

  /// The default case may stand anywhere.
  static std::vector<const Branch*> in_order(const Stmt& stmt) {
    std::vector<const Branch*> branches;
    branches.reserve(stmt.branches.size());
    for (const Branch& branch : stmt.branches) branches.push_back(&branch);
    std::ranges::sort(branches, {},
                      [](const Branch* branch) { return std::pair(branch->tests.empty(), branch->line); });
    return branches;
  }

  void choose(std::span<const Branch* const> rest, const std::function<ir::Expr(const Expr&)>& holds) {
    if (rest.empty()) return;
    const Branch& first = *rest.front();
    lowering_.move_to(first.line);
    ir::Expr condition = truth(first.tests.empty());
    for (const Expr& test : first.tests) condition = ir::binary(ir::Op::Or, condition, holds(test));
    const auto taken = [&] {
      // The statement of a one-line `if` has that line, but not its label.
      const bool is_one_line = first.body.size() == 1 && first.body[0].line == first.line;
      is_one_line ? lower(first.body[0]) : lowering_.statements(first.body);
    };
    if (first.tests.empty()) {
      taken();
    } else {
      builder_.emit(
          ir::If{condition, builder_.collect(taken), builder_.collect([&] { choose(rest.subspan(1), holds); })});
    }
  }

  void select(const Stmt& stmt) {
    const Object selector = lowering_.evaluate(stmt.exprs[0]);
    const ir::Expr number = selector.length ? ir::Expr() : builder_.snapshot(lowering_.read(selector));
    const auto compare = [&](ir::Op op, const Expr& bound) {
      if (!bound) return truth(true);
      if (number) return ir::binary(op, number, ir::cast(number->type, lowering_.value(bound)));
      return ir::binary(op, lowering_.compare_strings(selector, lowering_.evaluate(bound)),
                        ir::constant(ir::Type::Int32, 0));
    };
    choose(in_order(stmt), [&](const Expr& test) {
      if (test.op != Op::Triplet) return compare(ir::Op::Equal, test);
      return ir::binary(ir::Op::And, compare(ir::Op::GreaterEqual, test[0]), compare(ir::Op::LessEqual, test[1]));
    });
  }

  void leave(const Stmt& stmt) {
    bool is_innermost_loop = true;
    for (Enclosing& around : std::views::reverse(frame().enclosing)) {
      const bool is_meant = stmt.name.empty() ? is_loop(*around.stmt) : around.stmt->name == stmt.name;
      if (is_meant && is_innermost_loop && is_loop(*around.stmt)) {
        stmt.kind == Kind::Exit ? builder_.emit(ir::Break{}) : builder_.emit(ir::Continue{});
        return;
      }
      if (is_meant) {
        std::optional<int>& label = stmt.kind == Kind::Exit ? around.exit : around.cycle;
        if (!label) label = builder_.new_label();
        builder_.emit(ir::Goto{*label});
        return;
      }
      is_innermost_loop = is_innermost_loop && !is_loop(*around.stmt);
    }
    fail_to_leave(stmt.kind == Kind::Exit ? "exit" : "cycle");
  }

  [[noreturn]] void fail_to_leave(std::string_view keyword) const {
    program_.fail(lowering_.line, fmt::format("'{}' cannot leave a compute construct", keyword),
                  "set a flag, and test it after the construct");
  }

  void jump(int label) {
    const auto found = frame().labels.find(label);
    if (found == frame().labels.end()) fail_to_leave("go to");
    builder_.emit(ir::Goto{found->second});
  }

  void jump_by_value(const Stmt& stmt) {
    constexpr std::array kSigns{ir::Op::Less, ir::Op::Equal};
    const ir::Expr value = builder_.snapshot(lowering_.value(stmt.exprs[0]));
    for (size_t index = 0; index < stmt.labels.size(); ++index) {
      ir::Expr is_chosen = truth(true);
      if (stmt.kind == Kind::ComputedGoto) {
        is_chosen = ir::binary(ir::Op::Equal, value, ir::constant(value->type, static_cast<std::int64_t>(index) + 1));
      } else if (index < kSigns.size()) {
        is_chosen = ir::binary(kSigns.at(index), value, ir::constant(value->type, 0));
      }
      lowering_.when(is_chosen, [&] { jump(stmt.labels[index]); });
    }
  }

  void return_from_procedure() {
    if (frame().procedure == nullptr) fail_to_leave("return");
    const Block& body = frame().procedure->body;
    if (body.back().kind == Kind::Return && body.back().line == lowering_.line) return;
    std::optional<int>& end = frame().end;
    if (!end) end = builder_.new_label();
    builder_.emit(ir::Goto{*end});
  }

  void add_output(const Object& item, ir::Print& print) {
    if (item.type.category == Category::Character && item.expr.is(ir::Op::String)) {
      print.format += " %s";
      print.arguments.push_back(item.expr);
      return;
    }
    if (item.rank() > 0 || storage_type(item.type) == ir::Type::Void)
      lowering_.refuse("printing an array, a record or a string variable");
    const ir::Expr value = lowering_.read(item);
    const auto wide = [](ir::Op part, const ir::Expr& number) {
      return ir::cast(ir::Type::Float64, ir::unary(part, number));
    };
    const int digits = item.type.kind == 4 ? 9 : 17;
    if (item.type.category == Category::Logical) {
      print.format += " %c";
      print.arguments.push_back(
          ir::select(value, ir::constant(ir::Type::Int32, 'T'), ir::constant(ir::Type::Int32, 'F')));
    } else if (item.type.category == Category::Integer) {
      print.format += " %ld";
      print.arguments.push_back(int64(value));
    } else if (item.type.category == Category::Real) {
      print.format += fmt::format(" %.{}g", digits);
      print.arguments.push_back(ir::cast(ir::Type::Float64, value));
    } else {
      print.format += fmt::format(" (%.{0}g,%.{0}g)", digits);
      print.arguments.insert(print.arguments.end(),
                             {wide(ir::Op::RealPart, value), wide(ir::Op::ImaginaryPart, value)});
    }
  }

  void print(const Stmt& stmt) {
    ir::Print made;
    for (const Expr& item : stmt.exprs) add_output(lowering_.evaluate(item), made);
    made.format += '\n';
    builder_.emit(std::move(made));
  }

  Lowering& lowering_;
  CodeBuilder& builder_ = lowering_.builder;
  const Program& program_ = lowering_.program;
};

}  // namespace

void Lowering::run_frame(const Block& body, const Unit* procedure, const std::function<void()>& work) {
  std::set<int> defined = {procedure != nullptr ? program.label_at(procedure->end_line) : 0};
  std::set<int> wanted;
  walk(body, [&](const Stmt& stmt) {
    defined.insert({program.label_at(stmt.line), program.label_at(stmt.end_line)});
    wanted.insert(stmt.labels.begin(), stmt.labels.end());
  });
  Frame& frame = frames.emplace_back(Frame{procedure});
  for (const int label : wanted)
    if (defined.contains(label)) frame.labels.emplace(label, builder.new_label());
  work();
  if (frame.end) builder.emit(ir::Label{*frame.end});
  frames.pop_back();
}

void Lowering::statements(const Block& block) {
  for (const Stmt& stmt : block) {
    place_label(stmt.line);
    StatementLowering(*this).lower(stmt);
  }
}

void Lowering::place_label(int labelled_line) {
  const std::map<int, int>& labels = frames.back().labels;
  if (const auto found = labels.find(program.label_at(labelled_line)); found != labels.end())
    builder.emit(ir::Label{found->second});
}

}  // namespace acctune::frontend::fortran
