#include "frontend/clang_arguments.h"

#include "frontend/clang.h"
#include "support/process.h"

namespace acctune::frontend {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Names = std::initializer_list<StringRef>;

bool starts_with_any(StringRef flag, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](StringRef prefix) { return flag.starts_with(prefix); });
}

bool takes_value(StringRef flag) {
  return llvm::is_contained({"-I", "-D", "-U", "-include", "-imacros", "-isystem", "-iquote", "-idirafter"}, flag);
}

bool bears_on_meaning(StringRef flag) {
  return starts_with_any(flag, {"-I", "-D", "-U", "-include", "-imacros", "-isystem", "-iquote", "-idirafter", "-Wp,-D",
                                "-Wp,-U", "-march=", "-mavx", "-msse", "-mfma", "-fpack-struct"}) ||
         llvm::is_contained({"-ansi", "-pthread", "-fsigned-char", "-funsigned-char", "-fshort-enums", "-fshort-wchar",
                             "-fms-extensions", "-fno-exceptions", "-fno-rtti", "-trigraphs"},
                            flag);
}

void add_user_flags(const Options& options, Words& words) {
  for (auto flag = options.flags.begin(); flag != options.flags.end(); ++flag) {
    const bool is_own_standard =
        flag->starts_with("-std=") && StringRef(*flag).contains("++") == (options.language == ir::Language::Cxx);
    if (is_own_standard || bears_on_meaning(*flag)) words.push_back(*flag);
    if (takes_value(*flag) && flag + 1 != options.flags.end()) words.push_back(*++flag);
    // OpenMP's directives are the host compiler's business, but its macro decides what the source holds.
    if (*flag == "-fopenmp") words.emplace_back("-D_OPENMP=201511");
  }
}

/// The folders in which the host compiler looks for <headers>.
std::vector<fs::path> system_folders(const Options& options, const std::string& language) {
  Command command{.arguments = {options.host_compiler, "-E", "-v", "-x", language, "/dev/null"},
                  .environment = {{"LC_ALL", "C"}}};
  std::ranges::copy_if(options.flags, std::back_inserter(command.arguments), [](const std::string& flag) {
    return starts_with_any(flag, {"--sysroot=", "-stdlib=", "-nostdinc"});
  });
  const Outcome outcome = run(command);
  if (!outcome.succeeded())
    throw UserError(fmt::format("the host compiler '{}' does not run: {}", options.host_compiler, outcome.errors));
  const StringRef list =
      StringRef(outcome.errors).split("#include <...> search starts here:\n").second.split("End of search list").first;
  std::vector<fs::path> folders;
  for (const StringRef line : llvm::split(list, '\n'))
    if (!line.empty()) folders.emplace_back(line.trim().str());
  return folders;
}

}  // namespace

ClangArguments clang_arguments(const fs::path& source, const Options& options) {
  const std::string language = options.language == ir::Language::Cxx ? "c++" : "c";
  // Warnings are left to the host compiler, and with them what only Clang takes for errors in old C.
  Words words{"clang", "-fsyntax-only", "-nostdinc", "-Wno-everything", "-fno-caret-diagnostics", "-ferror-limit=0"};
  add_user_flags(options, words);
  words.insert(words.end(), {"-isystem", options.include_folder.string()});

  // The host compiler's own headers need its builtins, so Clang's stand in for them. Those of its libraries are kept.
  const fs::path own_headers = fs::absolute(options.resource_folder / "include");
  std::vector<std::pair<std::string, std::string>> borrowed;
  for (const fs::path& folder : system_folders(options, language)) {
    const bool is_compilers_own = fs::exists(folder / "stdarg.h") && fs::exists(folder / "stddef.h");
    words.insert(words.end(), {"-isystem", (is_compilers_own ? own_headers : folder).string()});
    if (!is_compilers_own) continue;
    for (const char* name : {"omp.h", "quadmath.h"})
      if (fs::exists(folder / name)) borrowed.emplace_back(own_headers / name, folder / name);
  }
  words.insert(words.end(), {"-x", language, source.string()});
  return {words, llvm::vfs::RedirectingFileSystem::create(borrowed, /*UseExternalNames=*/false,
                                                          llvm::vfs::getRealFileSystem())};
}

}  // namespace acctune::frontend
