#include "frontend/fortran/translate.h"

#include <algorithm>

#include "frontend/fortran/flow/host_flow.h"
#include "frontend/fortran/host/rewrite.h"
#include "frontend/fortran/limits.h"
#include "frontend/fortran/problems.h"
#include "ir/verify.h"
#include "support/files.h"
#include "support/hash.h"

namespace acctune::frontend::fortran {
namespace {

std::vector<ir::SourceFile> files_with_directives(const directive::FortranSource& source) {
  const bool is_fixed = source.layout.form == directive::SourceForm::Fixed;
  std::vector<ir::SourceFile> files;
  const auto add = [&](const std::string& path) {
    if (std::ranges::find(files, path, &ir::SourceFile::path) != files.end()) return;
    // A line marker may name a file that is gone.
    files.push_back({path, std::filesystem::absolute(path).lexically_normal().string(),
                     std::filesystem::is_regular_file(path) ? content_hash(read_file(path)) : "",
                     is_fixed ? ir::Notation::FixedForm : ir::Notation::FreeForm, source.layout.columns});
  };
  add(source.files.at(0));
  for (const directive::FortranStatement& statement : source.statements)
    if (statement.kind == directive::LineKind::Directive) add(statement.begin.file.path());
  return files;
}

/// Another file may call these.
void lower_routines(DeviceCode& device) {
  const Program& program = device.program;
  for (const Unit& unit : program.tree().units) {
    const Symbol* procedure = unit.scope->symbol;
    const Routine* routine =
        procedure != nullptr && !is_internal(*procedure) ? program.routine_of(*procedure) : nullptr;
    if (const Unit* target = routine != nullptr ? program.definition_of(routine->target) : nullptr)
      device.require(*target);
  }
}

}  // namespace

Translation translate(const directive::FortranSource& source, const Options& options) {
  Translation translation{.module = {.language = ir::Language::Fortran, .files = files_with_directives(source)}};
  Directives directives = parse_directives(source, translation.warnings);
  const bool has_directives = !directives.empty();
  check_region_limit(source, directives);
  if (const std::optional<UserError> error = find_too_deep(source)) {
    if (has_directives) throw UserError(*error);
    return translation;
  }
  Checked checked = check_shadow(source, directives, options);
  require_modules(checked.problems, source, options);
  if (!checked.tree) {
    if (has_directives && !checked.problems.empty()) throw error_of(checked.problems.front(), source, options);
    return translation;
  }
  if (has_directives) check_loop_limit(source, *checked.tree);
  const Program program(source, options, std::move(directives), std::move(checked), translation.warnings);

  ir::Module& module = translation.module;
  DeviceCode device(program);
  std::map<const Construct*, Launches> launches;
  for (const Construct& construct : program.constructs())
    if (directive::is_compute(construct.kind()))
      launches.emplace(&construct, lower_region(device, construct, module, translation.notes));
  lower_routines(device);

  Editor editor(program);
  Companion companion(program);
  const std::optional<HostFlow> flow =
      options.summarises ? summarise_host_flow(device, launches, module, editor, companion) : std::nullopt;
  module.functions = std::move(device.functions);
  ir::verify(module);
  rewrite_host(program, launches, editor, companion);
  program.write_module_notes(device.sizes_of_routines);
  // Without a module, the object can be linked without the runtime.
  const bool has_module = has_directives || companion.has_visits() || !module.functions.empty();
  if (!has_module && !flow) return translation;
  if (has_module) translation.companion_source = companion.text(module, device.globals);
  if (flow) {
    for (const auto& [line, lines] : flow->after) editor.insert_after(line, lines);
    translation.companion_source +=
        has_module ? "#define ACCTUNE_THIS_MODULE &acctune_this_module\n" : "#define ACCTUNE_THIS_MODULE 0\n";
    translation.companion_source += flow->companion;
  }
  translation.host_source = editor.render();
  return translation;
}

}  // namespace acctune::frontend::fortran
