#include "cli/fortran/sources.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include <fmt/core.h>

#include "cli/fortran/dependencies.h"
#include "cli/fortran/module_order.h"
#include "cli/fortran/module_stub.h"
#include "cli/fortran/preprocess.h"
#include "cli/installation.h"
#include "cli/translation.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/shell_words.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;
namespace fortran = frontend::fortran;

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

std::optional<fs::path> find_file(std::span<const fs::path> folders, const std::string& name) {
  for (const fs::path& folder : folders) {
    if (std::error_code absent; fs::is_regular_file(folder / name, absent)) return (folder / name).lexically_normal();
  }
  return std::nullopt;
}

std::string module_file(const std::string& module) {
  return module + (module.find('@') == std::string::npos ? ".mod" : ".smod");
}

/// Holds the hash of the module file that gfortran wrote when Flang wrote its own.
fs::path key_file(fs::path module) { return module.replace_extension(".acctune-key.mod"); }

/// Not if the module is a library's, or has been compiled again without acctune.
bool has_own_counterpart(const fs::path& module) {
  return fs::exists(fs::path(module).replace_extension(fortran::kModuleEnding)) && fs::exists(key_file(module)) &&
         read_file(key_file(module)) == content_hash(read_file(module));
}

bool is_intrinsic(const directive::ModuleUse& use) {
  return use.is_intrinsic || is_among(use.name, {"iso_c_binding", "iso_fortran_env", "ieee_arithmetic",
                                                 "ieee_exceptions", "ieee_features", "omp_lib", "omp_lib_kinds"});
}

const directive::FortranStatement* first_directive(const directive::FortranSource& source) {
  const auto found =
      std::ranges::find(source.statements, directive::LineKind::Directive, &directive::FortranStatement::kind);
  return found != source.statements.end() ? &*found : nullptr;
}

fortran::Translation run_front_end(fortran::Request request) {
  const fs::path program = fortran_front_end();
  if (!fs::exists(program)) {
    throw UserError("this acctune has no Fortran front end", "run scripts/build, without -DACCTUNE_FORTRAN=OFF");
  }
  Words command = {program};
  append(command, to_words(request));
  const Outcome outcome = run({.arguments = command});
  if (!outcome.succeeded() && std::exchange(request.options.summarises, false)) {
    fortran::Translation translation = run_front_end(request);
    translation.warnings.push_back(
        {Severity::Warning,
         {FileName(request.source.string())},
         "acctune failed to summarise this file's host code, so placement cannot see into it",
         outcome.errors});
    return translation;
  }
  if (!outcome.succeeded())
    throw UserError({FileName(request.source.string())}, "the Fortran front end failed on this file", outcome.errors);
  return fortran::decode(read_file(request.reply));
}

}  // namespace

FortranSources::FortranSources(const CompilerArguments& arguments) : arguments_(&arguments) {
  const auto is_wanted = [](const Input& input) { return input.language == ir::Language::Fortran; };
  if (std::ranges::none_of(arguments.inputs, is_wanted)) return;
  compiler_ = host_compiler(arguments, ir::Language::Fortran);
  if (compiler_.find('/') != std::string::npos) compiler_ = fs::absolute(compiler_);
  find_compiler_folders();
  if (!arguments.keeps_modules) fs::create_directory(working_folder_ = scratch_.path() / "modules");

  std::vector<Unit> units;
  std::vector<directive::FortranModules> modules;
  for (size_t input = 0; input < arguments.inputs.size(); ++input) {
    if (is_wanted(arguments.inputs[input])) modules.push_back(units.emplace_back(read(input)).modules);
  }
  for (const size_t index : module_order(modules)) units_.push_back(std::move(units[index]));
}

void FortranSources::find_compiler_folders() {
  std::istringstream lines(run({.arguments = {compiler_, "-###", "-fsyntax-only", "-x", "f95", "/dev/null"}}).errors);
  for (std::string line; std::getline(lines, line);) {
    const Words words = line.starts_with(' ') ? split_command(line) : Words();
    for (size_t index = 1; index < words.size(); ++index) {
      if (is_among(words[index - 1], {"-I", "-fintrinsic-modules-path"})) compiler_folders_.emplace_back(words[index]);
    }
  }
}

FortranSources::Unit FortranSources::read(size_t input) const {
  const fs::path path = arguments_->inputs[input].path;
  Words flags = flags_for(ir::Language::Fortran, compile_flags(*arguments_));
  Unit unit{.input = input,
            .settings = settings_for(arguments_->inputs[input], flags),
            .folder = scratch_.path() / std::to_string(input),
            .text = path};
  fs::create_directory(unit.folder);
  FortranSettings& settings = unit.settings;
  if (settings.is_preprocessed) {
    std::erase(flags, "-P");  // It would drop the line markers.
    flags.insert(flags.begin(), compiler_);
    write_file(unit.text = unit.folder / "preprocessed", preprocess(path, settings, flags));
  }

  std::vector<fs::path>& modules = settings.options.module_folders = {".", folder_of(path)};
  modules.insert(modules.end(), settings.include_folders.begin(), settings.include_folders.end());
  modules.push_back(settings.options.module_output);
  if (!working_folder_.empty()) modules.insert(modules.begin(), settings.options.module_output = working_folder_);
  modules.insert(modules.end(), compiler_folders_.begin(), compiler_folders_.end());
  settings.options.intrinsic_folder = library_folder() / "acctune/flang";
  // Ours has to come before gfortran's, whose openacc_lib.h is for another runtime.
  settings.include_folders.push_back(include_folder());
  settings.include_folders.insert(settings.include_folders.end(), compiler_folders_.begin(), compiler_folders_.end());

  unit.source = read_fortran(read_file(unit.text), path, settings.layout, settings.include_folders);
  unit.modules = modules_of(unit.source);
  // A summary makes the source both Fortran and C, which rules out -S and link-time optimisation.
  const auto is_lto = [](const std::string& flag) { return flag.starts_with("-flto"); };
  settings.options.summarises = arguments_->stage != Stage::Assemble && settings.unsupported_flag.empty() &&
                                (first_directive(unit.source) != nullptr || std::ranges::none_of(flags, is_lto));
  return unit;
}

bool FortranSources::defines(const std::string& module) const {
  return std::ranges::any_of(units_,
                             [&](const Unit& unit) { return std::ranges::count(unit.modules.defined, module) > 0; });
}

void FortranSources::provide(const Unit& user, const directive::ModuleUse& use) {
  if (defines(use.name) || !provided_.insert(use.name).second) return;
  if (is_among(use.name, {"openacc", "openacc_lib"})) {
    Words command = {compiler_, "-fsyntax-only", "-J", scratch_.path(), include_folder() / "openacc.f90"};
    if (user.settings.options.default_integer_8) command.emplace_back("-fdefault-integer-8");
    run_tool(command);
    return;
  }
  if (is_intrinsic(use)) return;
  const fortran::Options& options = user.settings.options;
  const std::optional<fs::path> found = find_file(options.module_folders, module_file(use.name));
  if (!found) {
    std::vector<fs::path> folders = options.module_folders;
    for (const Input& input : arguments_->inputs) folders.push_back(folder_of(input.path));
    fail_for_missing(use, folders);
  }
  if (found->extension() == ".smod" || has_own_counterpart(*found)) return;

  const fs::path stub = user.folder / "stub.f90";
  write_file(stub, fmt::format("use {}\nend\n", use.name));
  const Outcome dump = run({.arguments = {compiler_, "-fsyntax-only", "-fdump-fortran-original", "-I",
                                          fs::absolute(folder_of(*found)), stub},
                            .folder = user.folder});
  if (!dump.succeeded())
    throw UserError(use.position, fmt::format("{} cannot read {}", compiler_, found->string()), dump.errors);
  write_file(stub, module_stub(use.name, dump.output));
  // The stub's file goes where the user's modules do, since those that use it will need it too.
  run_front_end(
      {.source = stub,
       .text = stub,
       .reply = user.folder / "reply",
       .options = {
           .module_output = options.module_output, .intrinsic_folder = options.intrinsic_folder, .summarises = false}});
}

std::vector<size_t> FortranSources::order() const {
  std::vector<size_t> inputs(units_.size());
  std::ranges::transform(units_, inputs.begin(), &Unit::input);
  return inputs;
}

std::map<size_t, frontend::Translation> FortranSources::translate() {
  std::map<size_t, frontend::Translation> translations;
  for (Unit& unit : units_) {
    const FortranSettings& settings = unit.settings;
    if (const fs::path& folder = settings.options.module_output;
        !unit.modules.defined.empty() && !fs::is_directory(folder)) {
      throw UserError(fmt::format("there is no folder {} for module files", folder.string()));
    }
    for (const directive::ModuleUse& use : unit.modules.used) provide(unit, use);
    unit.translation = run_front_end({arguments_->inputs[unit.input].path, unit.text, unit.folder / "reply",
                                      settings.layout, settings.include_folders, settings.options});
    if (const auto* first = first_directive(unit.source); first != nullptr && !settings.unsupported_flag.empty()) {
      throw UserError(first->begin, fmt::format("directives cannot be compiled with {}", settings.unsupported_flag),
                      "remove the flag; -fdefault-real-8 and -fdefault-integer-8 do work");
    }
    frontend::Translation& translation = translations[unit.input] = {.module = unit.translation.module,
                                                                     .host_source = unit.translation.host_source,
                                                                     .warnings = unit.source.warnings,
                                                                     .notes = unit.translation.notes};
    std::ranges::copy(unit.translation.warnings, std::back_inserter(translation.warnings));
  }
  return translations;
}

Words FortranSources::command_for(const Unit& unit) const {
  const fortran::Options& options = unit.settings.options;
  const std::string form = unit.settings.layout.form == directive::SourceForm::Fixed ? "fixed" : "free";
  Words command = {compiler_};
  append(command, unit.settings.compile_flags);
  append(command, Words{"-I", scratch_.path(), "-fintrinsic-modules-path", scratch_.path()});
  for (const fs::path& folder : options.module_folders) {
    // Named with -I, its intrinsic modules would count as the user's.
    if (std::ranges::count(compiler_folders_, folder) > 0) continue;
    if (std::error_code absent; fs::is_directory(folder, absent)) append(command, Words{"-I", fs::absolute(folder)});
  }
  if (!unit.modules.defined.empty()) append(command, Words{"-J", fs::absolute(options.module_output)});
  append(command, Words{"-nocpp", fmt::format("-f{}-form", form), fmt::format("-f{}-line-length-none", form)});
  return command;
}

void FortranSources::run_tool(Words command) const {
  const std::string tool = command[0];
  if (!run({.arguments = std::move(command), .folder = working_folder_, .capture_output = false}).succeeded()) {
    throw UserError(fmt::format("{} failed", tool));
  }
}

void FortranSources::compile(const Unit& unit, const fs::path& output) const {
  const fs::path source = arguments_->inputs[unit.input].path;
  const std::optional<std::string>& host_source = unit.translation.host_source;
  const fs::path text = unit.folder / "text" / source.filename();
  fs::create_directory(text.parent_path());
  write_file(text, host_source ? *host_source : write_source(unit.source));

  const Stage stage = arguments_->stage;
  if (host_source && stage == Stage::Assemble) {
    throw UserError(fmt::format("-S cannot hold {}, which becomes both Fortran and C", source.string()),
                    "use -c, or see its host code with 'acctune explain --emit host'");
  }
  const bool has_companion = host_source && stage != Stage::CheckSyntax;
  const fs::path fortran_object = unit.folder / "fortran.o";
  Words command = command_for(unit);
  // The switches of the hooks lie in a common block, of which this standard warns.
  if (host_source)
    std::ranges::replace_if(
        command, [](const std::string& flag) { return is_among(flag, {"-std=f2018", "-std=f2023"}); }, "-std=gnu");
  // The linker cannot join an object that awaits link-time optimisation to one that does not.
  if (host_source) append(command, Words{"-fall-intrinsics", "-Wno-unused-label", "-fno-lto"});
  append(command,
         Words{fmt::format("-ffile-prefix-map={}={}", text.string(), source.string()), std::string(stage_flag(stage)),
               "-x", "f95", text, "-o", has_companion ? fortran_object : output});
  run_tool(command);
  for (const std::string& name : unit.modules.defined) {
    const fs::path module = unit.settings.options.module_output / (name + ".mod");
    if (fs::exists(module)) write_file(key_file(module), content_hash(read_file(module)));
  }
  if (!has_companion) return;

  write_file(unit.folder / "companion.c", unit.translation.companion_source);
  Words join = {host_compiler(ir::Language::C), "-O1", "-w", "-fPIC", "-I", include_folder()};
  // From these the companion learns how the Fortran rounds.
  std::ranges::copy_if(unit.settings.compile_flags, std::back_inserter(join), [](const std::string& flag) {
    return starts_with_any(flag,
                           {"-m", "-Ofast", "-ffast-math", "-funsafe-math", "-fassociative-math", "-freciprocal-math"});
  });
  append(join, Words{"-r", "-nostdlib", "-o", output, fortran_object, unit.folder / "companion.c"});
  run_tool(join);
}

void FortranSources::compile(std::span<const std::string> outputs) const {
  for (const Unit& unit : units_) {
    const std::string& output = outputs[unit.input];
    compile(unit, output == "-" ? fs::path(output) : fs::absolute(output));
  }
}

void FortranSources::write_dependencies(size_t input, const std::string& object) const {
  const Unit& unit = *std::ranges::find(units_, input, &Unit::input);
  const fortran::Options& options = unit.settings.options;
  Words made;
  for (const std::string& module : unit.modules.defined)
    made.push_back((options.module_output / module_file(module)).lexically_normal());
  Words needed = unit.source.files;
  for (const directive::ModuleUse& use : unit.modules.used) {
    if (is_intrinsic(use) || is_among(use.name, {"openacc", "openacc_lib"})) continue;
    const std::string file = module_file(use.name);
    needed.push_back(
        find_file(options.module_folders, file).value_or((options.module_output / file).lexically_normal()));
  }
  write_rule(arguments_->dependency_flags, object, made, needed);
}

}  // namespace acctune::cli
