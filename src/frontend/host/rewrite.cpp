#include "frontend/host/rewrite.h"

#include "frontend/host/host_data.h"
#include "frontend/host/instances.h"

namespace acctune::frontend {
namespace {

using directive::Kind;
/// The instances of one directive.
using Group = std::vector<const Construct*>;

std::string captures_of(const LambdaExpr* lambda) {
  std::string text;
  for (const LambdaCapture& capture : lambda->implicit_captures()) {
    if (capture.capturesThis()) text += ", this";
    if (!capture.capturesVariable()) continue;
    const ValueDecl* variable = capture.getCapturedVar();
    const std::optional<int> element = index_in_pack(variable);
    if (element.value_or(0) == 0)
      text += fmt::format(", {}{}{}", capture.getCaptureKind() == LCK_ByRef ? "&" : "", variable->getNameAsString(),
                          element ? "..." : "");
  }
  return text;
}

/// Whether the piece is another compiler's pragma that must stay next to its loop.
bool needs_loop(const Piece& piece) {
  SmallVector<StringRef> words;
  llvm::SplitString(piece.pragma, words, " \t(");
  const auto is_about_loops = [](StringRef word) {
    return llvm::is_contained({"for", "simd", "loop", "unroll", "ivdep"}, word);
  };
  return !words.empty() && words[0] != "acc" && std::ranges::any_of(words, is_about_loops);
}

class Rewriter {
 public:
  Rewriter(const DeviceFunctions& device, const Launches& launches) : device_(device), launches_(launches) {}

  std::string rewrite(const ir::Module& module, HostFlow flow, const std::filesystem::path& include_folder) {
    std::vector<Group> groups(program_.transcript().pragmas.size());
    for (const Construct& construct : program_.constructs()) groups[construct.pragma->number].push_back(&construct);
    for (const Pragma& pragma : program_.transcript().pragmas) {
      flow.hooks.edit_up_to(editor_, pragma.piece);
      rewrite_directive(pragma, groups[pragma.number]);
    }
    flow.hooks.edit_up_to(editor_, program_.transcript().pieces.size());
    if (groups.empty()) return flow.prologue + editor_.render();
    spell_out_captures();
    std::set<const FunctionDecl*> launching(flow.with_host_loops.begin(), flow.with_host_loops.end());
    for (const auto& [construct, launch] : launches_) launching.insert(construct->function);
    for (const FunctionDecl* function : launching) drop_register(function);

    const std::filesystem::path headers = std::filesystem::absolute(include_folder) / "acctune";
    std::string text = fmt::format("#include \"{}\"\n", (headers / "rewrite.h").string());
    if (instances_.is_needed()) text += fmt::format("#include \"{}\"\n", (headers / "instances.h").string());
    std::vector<std::string> globals;
    globals.reserve(device_.globals.size());
    for (const Global& global : device_.globals) globals.push_back(global_text(global));
    return text + module_text_.definitions(module) + flow.prologue + editor_.render() + "\n\n#line 1 \"<acctune>\"\n" +
           instances_.registrations() + ModuleText::constructor(globals);
  }

 private:
  std::string add_site(const Construct& construct) {
    return module_text_.add_site(program_.position(construct.pragma->location),
                                 construct.function != nullptr ? construct.function->getNameAsString() : "");
  }

  std::string executable(const Construct& construct, const std::string& site) const {
    return frontend::executable(call_of(*construct.pragma), host_items(program_, construct), site);
  }

  /// One statement that runs the right one of `text_of` for the instance that it is in.
  std::string for_instances(const Group& group, llvm::function_ref<std::string(const Construct&)> text_of) {
    std::vector<std::string> texts;
    std::vector<const FunctionDecl*> functions;
    for (const Construct* construct : group) {
      texts.push_back(text_of(*construct));
      functions.push_back(construct->function);
    }
    if (llvm::all_equal(texts)) return texts[0];
    const Selector selector = instances_.select(functions);
    std::map<std::uint64_t, std::string> chosen;
    std::string text = fmt::format("switch ({}) {{\n", selector.expression);
    for (const auto& [key, statement] : llvm::zip(selector.keys, texts)) {
      const auto [entry, is_new] = chosen.try_emplace(key, statement);
      if (entry->second != statement)
        program_.fail(group[0]->pragma->location, "two instances of this template cannot be told apart",
                      "name every template parameter, and pass named classes or lambdas as their arguments");
      if (is_new) text += fmt::format("  case {:#x}UL: {} break;\n", key, statement);
    }
    return text + fmt::format("  default: acctune_unknown_instance({});\n  }}", add_site(*group[0]));
  }

  std::string open_data(const Pragma& pragma, const Group& group) {
    const std::string site = add_site(*group[0]);
    size_t items = 0;
    size_t dimensions = 0;
    const std::string begin = for_instances(group, [&](const Construct& construct) {
      const std::vector<HostItem> own = host_items(program_, construct);
      items = std::max(items, own.size());
      dimensions = std::max(dimensions, count_dimensions(own));
      return begin_data(call_of(pragma), own, site);
    });
    return data_declarations(call_of(pragma), items, dimensions) + guarded(pragma.directive, begin);
  }

  std::string open_compute(const Pragma& pragma, const Group& group) {
    const std::string launch = for_instances(group, [&](const Construct& construct) {
      return launch_region(call_of(pragma), launches_.at(&construct), add_site(construct));
    });
    std::string text = fmt::format("{{\n  int {0} = 0;\n{1}  if (!{0}) {{\n", local_name("done", pragma),
                                   guarded(pragma.directive, launch));
    if (std::ranges::all_of(group, [&](const Construct* construct) { return launches_.at(construct).saved.empty(); }))
      return text;
    return text +
           fmt::format(
               "  struct acctune_saved* {} __attribute__((__cleanup__(acctune_restore))) = ACCTUNE_NULL;\n  {}\n",
               local_name("saved", pragma), for_instances(group, [&](const Construct& construct) {
                 return save_private_data(call_of(pragma), launches_.at(&construct));
               }));
  }

  /// Puts text around the directive's statement.
  void enclose(const Construct& construct, const std::string& opening, const std::string& closing) {
    size_t first = construct.pragma->piece;
    while (directive::is_loop(construct.kind()) && needs_loop(program_.transcript().pieces[first - 1])) --first;
    editor_.insert_before(first, opening);
    editor_.insert_after(program_.last_piece(construct.body()), closing);
  }

  void rewrite_directive(const Pragma& pragma, const Group& group) {
    const Kind kind = pragma.directive.kind;
    editor_.replace(pragma.piece, "");
    if (group.empty() || !directive::is_for_host(kind)) return;
    const Construct& first = *group[0];
    if (directive::is_compute(kind)) {
      enclose(first, open_compute(pragma, group), " }}");
    } else if (kind == Kind::Data) {
      enclose(first, "{\n" + open_data(pragma, group), " }");
    } else if (kind == Kind::HostData) {
      enclose(first, open_host_data(program_, editor_, first, add_site(first)), " }");
    } else if (kind == Kind::Declare && first.function != nullptr) {
      editor_.replace(pragma.piece, open_data(pragma, group));
    } else if (kind == Kind::Declare) {
      editor_.replace(pragma.piece, fmt::format("__attribute__((__constructor__(102))) static void {}(void) {}",
                                                local_name("declare", pragma), executable(first, add_site(first))));
    } else {
      const std::string site = add_site(first);
      editor_.replace(
          pragma.piece,
          "{\n" +
              guarded(pragma.directive,
                      for_instances(group, [&](const Construct& construct) { return executable(construct, site); })) +
              "}");
    }
  }

  /// Compilers agree on the layout of a closure only if its captures are listed.
  void spell_out_captures() {
    std::map<SourceLocation, std::string> lists;
    for (const LambdaExpr* lambda : program_.lambdas()) {
      if (lambda->getCaptureDefault() == LCD_None || !device_.closures.contains(lambda->getLambdaClass())) continue;
      const std::string captures = captures_of(lambda);
      if (lists.try_emplace(lambda->getBeginLoc(), captures).first->second != captures)
        program_.fail(lambda->getBeginLoc(),
                      "this lambda captures different variables in different instances of its template",
                      "list its captures");
      const size_t default_mode = program_.piece_at(lambda->getCaptureDefaultLoc()).value();
      const bool has_list = lambda->explicit_capture_begin() != lambda->explicit_capture_end();
      editor_.replace(default_mode, "");
      if (has_list) editor_.replace(default_mode + 1, "");
      editor_.replace(program_.piece_at(lambda->getIntroducerRange().getEnd()).value(),
                      StringRef(captures).substr(has_list ? 0 : 2).str() + ']');
    }
  }

  /// The runtime takes scalars by address, which C forbids for a register variable.
  void drop_register(const FunctionDecl* function) {
    const std::optional<size_t> first = program_.piece_at(function->getBeginLoc());
    const std::optional<size_t> last = program_.piece_at(function->getEndLoc());
    for (size_t piece = first.value_or(0); first && last && piece < *last; ++piece) {
      const std::span<const Piece> rest = std::span(program_.transcript().pieces).subspan(piece);
      if (rest[0].token.isNot(tok::kw_register)) continue;
      const bool implies_int =
          rest[1].token.is(tok::identifier) && rest[2].token.isOneOf(tok::comma, tok::semi, tok::equal);
      editor_.replace(piece, implies_int ? "int" : "");
    }
  }

  std::string global_text(const Global& global) const {
    const ASTContext& context = program_.context();
    PrintingPolicy policy = context.getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    std::string name;
    llvm::raw_string_ostream stream(name);
    global.variable->getNameForDiagnostic(stream, policy, /*Qualified=*/true);
    const QualType type = global.variable->getMostRecentDecl()->getType().getNonReferenceType();
    const Item* declared = program_.declared(DataPath::of(global.variable));
    const bool is_copied_in =
        is_read_only(context, type) || (declared != nullptr && declared->kind() == directive::ClauseKind::Deviceptr);
    return fmt::format("{{{}, {}, {}, {}, {:d}}}", string_literal(global.symbol), string_literal(name),
                       address_text(name),
                       type->isIncompleteType() ? 1 : context.getTypeSizeInChars(type).getQuantity(),
                       is_copied_in && !type->isIncompleteType());
  }

  const DeviceFunctions& device_;
  const Launches& launches_;
  const Program& program_ = device_.program();
  Editor editor_{program_};
  Instances instances_{program_, editor_};
  ModuleText module_text_;
};

}  // namespace

std::string rewrite_host(const DeviceFunctions& device, const ir::Module& module, const Launches& launches,
                         HostFlow flow, const std::filesystem::path& include_folder) {
  return Rewriter(device, launches).rewrite(module, std::move(flow), include_folder);
}

}  // namespace acctune::frontend
