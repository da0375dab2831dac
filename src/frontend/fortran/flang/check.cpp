#include "frontend/fortran/flang/check.h"

#include <flang/Parser/parsing.h>
#include <flang/Semantics/semantics.h>

#include "frontend/fortran/flang/converter.h"
#include "frontend/fortran/flang/crash_guard.h"
#include "frontend/fortran/flang/tree_reader.h"

namespace acctune::frontend::fortran {
namespace {

Fortran::common::IntrinsicTypeDefaultKinds default_kinds(const Options& options) {
  Fortran::common::IntrinsicTypeDefaultKinds kinds;
  if (options.default_real_8) kinds.set_defaultRealKind(8).set_doublePrecisionKind(options.default_double_8 ? 8 : 16);
  if (options.default_integer_8) kinds.set_defaultIntegerKind(8).set_sizeIntegerKind(8).set_defaultLogicalKind(8);
  return kinds;
}

parser::Options parser_options(bool is_fixed_form, const Options& options) {
  using Fortran::common::LanguageFeature;
  parser::Options made;
  made.isFixedForm = is_fixed_form;
  made.fixedFormColumns = 1'000'000;
  made.features.Enable(LanguageFeature::BackslashEscapes, options.backslash);
  made.features.Enable(LanguageFeature::ImplicitNoneTypeAlways, options.implicit_none);
  made.features.Enable(LanguageFeature::DefaultSave, !options.automatic);
  made.features.Enable(LanguageFeature::XOROperator);
  made.searchDirectories.assign(options.module_folders.begin(), options.module_folders.end());
  made.searchDirectories.push_back(options.module_output);
  made.intrinsicModuleDirectories = {options.intrinsic_folder};
  return made;
}

/// One run of Flang, with everything that the run refers to.
class Run {
 public:
  Run(bool is_fixed_form, const Options& options)
      : kinds_(default_kinds(options)), options_(parser_options(is_fixed_form, options)) {
    context_.set_searchDirectories(options_.searchDirectories)
        .set_intrinsicModuleDirectories(options_.intrinsicModuleDirectories)
        .set_moduleDirectory(options.module_output)
        .set_moduleFileSuffix(kModuleEnding);
  }

  void check(const std::filesystem::path& file, Checked& checked) {
    file_ = parsing_.Prescan(file, options_);
    if (file_ != nullptr && !parsing_.messages().AnyFatalError()) parsing_.Parse(llvm::nulls());
    add_problems(parsing_.messages(), checked);
    std::optional<parser::Program>& program = parsing_.parseTree();
    if (!checked.problems.empty()) return;
    if (!program || !parsing_.consumedWholeFile()) {
      checked.problems.push_back({line_of(parsing_.finalRestingPlace()), "this statement does not parse"});
      return;
    }
    semantics::Semantics(context_, *program).Perform();
    add_problems(context_.messages(), checked);
    // Wrong labels or constructs stop Flang before it has looked at any name.
    const auto& units = context_.globalScope().children();
    if (std::all_of(units.begin(), units.end(), [](const semantics::Scope& unit) { return unit.IsTopLevel(); })) return;

    auto tree = std::make_unique<Tree>();
    Converter converter(*tree);
    converter.line_of = [&](const char* place) { return line_of(place); };
    converter.is_faulty = [&](const semantics::Symbol& symbol) { return context_.HasError(symbol); };
    TreeReader(context_, converter).read_units(program->v);
    converter.list_names(context_.globalScope());
    checked.tree = std::move(tree);
  }

  int current_line() const { return context_.location() ? line_of(context_.location()->begin()) : 0; }

 private:
  int line_of(const std::optional<parser::ProvenanceRange>& range) const {
    const auto position = range ? sources_.GetSourcePosition(range->start()) : std::nullopt;
    return position && &*position->sourceFile == file_ ? position->trueLineNumber : 0;
  }
  int line_of(const char* place) const {
    return place != nullptr ? line_of(cooked_.GetProvenanceRange(parser::CharBlock(place))) : 0;
  }

  void add_problems(parser::Messages& messages, Checked& checked) const {
    for (const parser::Message& message : messages.messages()) {
      if (message.IsFatal())
        checked.problems.push_back({line_of(message.GetProvenanceRange(cooked_)), message.ToString()});
    }
  }

  Fortran::common::IntrinsicTypeDefaultKinds kinds_;
  parser::Options options_;
  Fortran::common::LangOptions language_;
  parser::AllSources sources_;
  parser::AllCookedSources cooked_{sources_};
  parser::Parsing parsing_{cooked_};
  semantics::SemanticsContext context_{kinds_, options_.features, language_, cooked_};
  const parser::SourceFile* file_ = nullptr;
};

}  // namespace

Checked check(const std::filesystem::path& file, bool is_fixed_form, const Options& options) {
  // Flang's symbols last as long as the process and refer to their run, which a crash may also leave half made.
  static auto& runs = *new std::deque<Run>;
  Run& run = runs.emplace_back(is_fixed_form, options);
  Checked checked;
  if (const std::optional<std::string> crash = run_guarded([&] { run.check(file, checked); })) {
    checked.problems = {{run.current_line(), "Flang, which reads Fortran for acctune, crashed here: " + *crash}};
    checked.has_crashed = true;
  }
  return checked;
}

}  // namespace acctune::frontend::fortran
