#include "cli/explain.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "cli/translation.h"
#include "codegen/explain.h"
#include "codegen/generate.h"
#include "codegen/outline.h"
#include "ir/print.h"
#include "runtime/device/devices.h"
#include "runtime/jit/resources.h"
#include "support/terminal.h"

namespace acctune::cli {
namespace {

using Translations = std::span<const frontend::Translation>;

struct OutlinedRegion {
  const frontend::Translation* translation;
  const ir::Region* region;
  std::vector<codegen::Kernel> kernels;
  std::optional<Diagnostic> obstacle;  ///< Such as a routine that only a file compiled apart defines.
};

std::vector<OutlinedRegion> outline_regions(Translations translations) {
  std::vector<const ir::Module*> modules;
  for (const frontend::Translation& translation : translations) modules.push_back(&translation.module);
  std::vector<OutlinedRegion> regions;
  for (size_t home = 0; home < modules.size(); ++home) {
    for (size_t index = 0; index < modules[home]->regions.size(); ++index) {
      if (modules[home]->regions[index].is_host_loop) continue;
      OutlinedRegion region{.translation = &translations[home], .region = &modules[home]->regions[index]};
      try {
        region.kernels = codegen::outline_region(modules, home, index).kernels;
      } catch (const UserError& error) {
        region.obstacle = error.diagnostic();
      }
      regions.push_back(std::move(region));
    }
  }
  return regions;
}

codegen::Target target_of(codegen::TargetKind kind) {
  const bool is_cpu = kind == codegen::TargetKind::Cpu;
  const runtime::DeviceKind device = is_cpu ? runtime::DeviceKind::Multicore : runtime::DeviceKind::Nvidia;
  return runtime::device_count(device) > 0 ? runtime::describe_device(device, 0).target : codegen::Target{};
}

codegen::KernelCode default_code(const codegen::Kernel& kernel, const codegen::Target& target) {
  const codegen::Situation situation = codegen::typical_situation(kernel, target);
  return codegen::generate(kernel, codegen::default_schedule(situation), situation.facts, target);
}

std::string resources_of(const codegen::KernelCode& code, const codegen::Target& target) {
  try {
    const runtime::KernelResources needs = runtime::compiled_resources(code, target);
    return fmt::format(
        "gangs of {}, {} registers, {} bytes of shared and {} of local memory, {:.0f}% occupancy on sm_{}",
        code.threads, needs.registers, needs.shared.count(), needs.local.count(),
        100 * runtime::occupancy(needs, code.threads, target), target.architecture);
  } catch (const UserError& error) {
    return "registers and occupancy are unknown: " + error.diagnostic().message;
  }
}

std::vector<Diagnostic> notes_on(const codegen::Kernel& kernel, const codegen::Target& target) {
  const codegen::Situation situation = codegen::typical_situation(kernel, target);
  const ir::Schedule schedule = codegen::default_schedule(situation);
  std::vector<Diagnostic> notes = {
      {Severity::Note, kernel.position, fmt::format("kernel {}, with schedule: {}", kernel.name, to_string(schedule))}};
  if (target.kind == codegen::TargetKind::Cuda) {
    notes[0].advice = resources_of(codegen::generate(kernel, schedule, situation.facts, target), target);
  }
  std::ranges::move(codegen::explain(situation, schedule), std::back_inserter(notes));
  return notes;
}

std::vector<Diagnostic> notes_on(const OutlinedRegion& outlined, const codegen::Target& target) {
  const Position& directive = outlined.region->site.position;
  std::vector<Diagnostic> notes;
  for (const Diagnostic& note : outlined.translation->notes) {
    const bool is_here = note.position.file == directive.file && note.position.line == directive.line;
    if (is_here && std::ranges::count(notes, note.message, &Diagnostic::message) == 0) notes.push_back(note);
  }
  if (outlined.obstacle) {
    notes.push_back({Severity::Note, outlined.obstacle->position, "not analysed: " + outlined.obstacle->message});
  }
  for (const codegen::Kernel& kernel : outlined.kernels) {
    std::ranges::move(notes_on(kernel, target), std::back_inserter(notes));
  }
  return notes;
}

std::string kernel_sources(Translations translations, codegen::TargetKind kind) {
  const codegen::Target target = target_of(kind);
  std::vector<codegen::KernelCode> codes;
  for (const OutlinedRegion& region : outline_regions(translations)) {
    if (const auto& obstacle = region.obstacle)
      throw UserError(obstacle->position, obstacle->message, obstacle->advice);
    for (const codegen::Kernel& kernel : region.kernels) codes.push_back(default_code(kernel, target));
  }
  std::set<std::string> entries;
  std::vector<const codegen::KernelCode*> distinct;
  for (const codegen::KernelCode& code : codes) {
    if (entries.insert(code.entry).second) distinct.push_back(&code);
  }
  return codegen::translation_unit(distinct, target);
}

std::string listing_of(const ExplainOptions& options, Translations translations) {
  std::string text;
  switch (options.listing) {
    case Listing::Notes:
      text = explanation(translations, options.target);
      return text.empty() ? "There is no compute construct in these sources.\n" : text;
    case Listing::Cuda: return kernel_sources(translations, codegen::TargetKind::Cuda);
    case Listing::Cpu: return kernel_sources(translations, codegen::TargetKind::Cpu);
    case Listing::Ir:
      for (const frontend::Translation& translation : translations) text += to_string(translation.module);
      break;
    case Listing::Host:
      for (const frontend::Translation& translation : translations) text += translation.host_source.value_or("");
      break;
  }
  return text;
}

}  // namespace

std::string explanation(Translations translations, codegen::TargetKind target) {
  std::string text;
  std::string function;
  std::set<std::string> said;  // Files that share a header repeat its regions.
  for (const OutlinedRegion& outlined : outline_regions(translations)) {
    std::string lines;
    for (const Diagnostic& note : notes_on(outlined, target_of(target))) {
      lines += fmt::format("{}:{}: {}\n", note.position.file.path(), note.position.line, note.message);
      if (!note.advice.empty()) lines += fmt::format("  {}\n", note.advice);
    }
    if (!said.insert(lines).second) continue;
    if (!text.empty()) text += '\n';
    if (outlined.region->function != function) text += fmt::format("In {}:\n", outlined.region->function);
    function = outlined.region->function;
    text += lines;
  }
  return printable(text);
}

void print_warnings(Translations translations) {
  std::set<std::string> printed;  // A template's instances, and files that share a header, repeat each other.
  const auto print = [&](const std::vector<Diagnostic>& warnings) {
    for (const Diagnostic& warning : warnings) {
      const std::string text = render(warning);
      if (printed.insert(text).second) fmt::print(stderr, "{}\n", printable(text));
    }
  };
  for (const frontend::Translation& translation : translations) print(translation.warnings);
  for (const OutlinedRegion& region : outline_regions(translations)) {
    for (const codegen::Kernel& kernel : region.kernels) print(codegen::find_mistakes(kernel));
  }
}

void explain(const ExplainOptions& options) {
  const std::vector<frontend::Translation> translations = translate_sources(arguments_for(options.sources));
  if (translations.empty()) throw UserError("none of the files is a C, C++ or Fortran source");
  print_warnings(translations);
  fmt::print("{}", listing_of(options, translations));
}

}  // namespace acctune::cli
