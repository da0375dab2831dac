#include "frontend/frontend.h"

#include <llvm/Support/thread.h>

#include <future>

#include "frontend/device/region.h"
#include "frontend/host/rewrite.h"
#include "frontend/host_flow/summarise.h"
#include "frontend/parse.h"
#include "ir/verify.h"
#include "support/hash.h"

namespace acctune::frontend {
namespace {

std::vector<ir::SourceFile> files_with_directives(const Program& program) {
  const SourceManager& sources = program.sources();
  std::vector<ir::SourceFile> files;
  const auto add = [&](SourceLocation location) {
    const std::string path = program.position(location).file.path();
    if (std::ranges::find(files, path, &ir::SourceFile::path) != files.end()) return;
    const StringRef bytes = sources.getBufferData(sources.getFileID(sources.getFileLoc(location)));
    files.push_back({path, std::filesystem::absolute(path).lexically_normal().string(), content_hash(bytes)});
  };
  add(sources.getLocForStartOfFile(sources.getMainFileID()));
  for (const Pragma& pragma : program.transcript().pragmas) add(pragma.location);
  return files;
}

/// Another file may call these. It lowers for itself whatever it can see the body of.
void lower_exported_routines(DeviceFunctions& device) {
  for (const FunctionDecl* routine : device.program().routines()) {
    const bool is_bound_elsewhere = device.program().routine_of(routine)->directive.has(directive::ClauseKind::Bind);
    const bool is_seen_by_callers = routine->getASTContext().getLangOpts().CPlusPlus &&
                                    isDiscardableGVALinkage(routine->getASTContext().GetGVALinkageForFunction(routine));
    if (routine->isExternallyVisible() && !is_seen_by_callers && !is_bound_elsewhere) device.require(routine);
  }
}

void translate_program(const Program& program, const Options& options, Translation& translation) {
  ir::Module& module = translation.module;
  module.files = files_with_directives(program);
  DeviceFunctions device(program);
  Launches launches;
  for (const Construct& construct : program.constructs()) {
    if (!directive::is_compute(construct.kind())) continue;
    LoweredRegion lowered = lower_region(device, construct);
    lowered.launch.region = static_cast<int>(module.regions.size());
    module.regions.push_back(std::move(lowered.region));
    launches[&construct] = std::move(lowered.launch);
    for (Diagnostic& note : lowered.notes) add_once(translation.notes, std::move(note));
  }
  lower_exported_routines(device);
  HostFlow flow = summarise_host_flow(device, module, launches, options.include_folder);
  module.functions = std::move(device.functions);
  ir::verify(module);
  translation.host_source = rewrite_host(device, module, launches, std::move(flow), options.include_folder);
}

Translation parse_and_translate(const std::filesystem::path& source, const Options& options) {
  Translation translation{.module = {.language = options.language}};
  parse(source, options, [&](ASTContext& context, Transcript& transcript) {
    translate_program(Program(context, transcript), options, translation);
    for (Diagnostic& warning : transcript.warnings) add_once(translation.warnings, std::move(warning));
    // For headers beside the source that only the host compiler's macros lead to.
    translation.host_flags = {"-idirafter", std::filesystem::absolute(source).parent_path().string()};
  });
  return translation;
}

}  // namespace

Translation translate(const std::filesystem::path& source, const Options& options) {
  // Clang recurses along a sum or an `else if` chain, and must get to its end before any limit of ours can be applied.
  constexpr unsigned kStackBytes = 512U << 20U;
  std::packaged_task<Translation()> task([&] { return parse_and_translate(source, options); });
  llvm::thread(std::optional(kStackBytes), [&] { task(); }).join();
  return task.get_future().get();
}

}  // namespace acctune::frontend
