#include "cli/fortran/flags.h"

#include <charconv>
#include <map>

#include <fmt/core.h>

#include "cli/usage_error.h"

namespace acctune::cli {
namespace {

using directive::SourceForm;

std::string ending_of(const Input& input) { return std::filesystem::path(input.path).extension(); }

bool has_fixed_ending(const Input& input) {
  return is_among(ending_of(input), {".f", ".for", ".ftn", ".fpp", ".F", ".FOR", ".FTN", ".FPP"});
}

bool is_only_for_fortran(std::string_view flag) {
  return is_among(flag, {"-cpp", "-nocpp", "-std=gnu", "-std=legacy", "-fimplicit-none", "-fbackslash", "-frecursive",
                         "-fcray-pointer", "-fdollar-ok", "-fall-intrinsics", "-fbacktrace", "-fstack-arrays",
                         "-fno-underscoring", "-fno-automatic", "-fno-range-check", "-fno-second-underscore"}) ||
         starts_with_any(flag,
                         {"-std=f", "-J", "-ffree-form", "-ffree-line", "-ffixed-form", "-ffixed-line", "-fdefault-",
                          "-fallow-argument", "-fallow-invalid-boz", "-fcheck=", "-fconvert=", "-ffpe-", "-finit-",
                          "-fmax-stack-var", "-fd-lines", "-fdec", "-fintrinsic-modules", "-fcoarray"});
}

bool is_only_for_c(std::string_view flag) { return flag.starts_with("-std=") && !is_only_for_fortran(flag); }

int columns_in(const std::string& flag) {
  const std::string value = flag.substr(flag.find("length-") + std::string_view("length-").size());
  int columns = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), columns);
  const bool is_number = error == std::errc() && end == value.data() + value.size() && (columns == 0 || columns > 6);
  if (value != "none" && !is_number) throw UsageError(fmt::format("'{}' needs 'none' or a length of at least 7", flag));
  return columns;
}

class SettingsReader {
 public:
  explicit SettingsReader(const Input& input) {
    const std::string ending = ending_of(input);
    const std::string& forced = input.forced_language;
    settings_.layout.form = has_fixed_ending(input) || forced.starts_with("f77") ? SourceForm::Fixed : SourceForm::Free;
    settings_.is_preprocessed =
        forced.empty() ? ending.starts_with(".F") || ending == ".fpp" : forced.ends_with("-cpp-input");
  }

  void take(const std::string& flag, const std::string& next_word) {
    const std::string value = next_word.empty() ? flag.substr(2) : next_word;
    if (flag.starts_with("-I")) {
      settings_.include_folders.emplace_back(value);
    } else if (flag.starts_with("-J")) {
      settings_.options.module_output = value;
    } else if (!take_reading_flag(flag)) {
      note_meaning(flag);
      settings_.compile_flags.push_back(flag);
      if (!next_word.empty()) settings_.compile_flags.push_back(next_word);
    }
  }

  FortranSettings finish() && {
    settings_.layout.columns = settings_.layout.form == SourceForm::Fixed ? fixed_columns_ : free_columns_;
    settings_.is_preprocessed = settings_.is_preprocessed && !was_preprocessed_;
    return std::move(settings_);
  }

 private:
  bool take_reading_flag(const std::string& flag) {
    if (is_among(flag, {"-ffree-form", "-ffixed-form"})) {
      settings_.layout.form = flag == "-ffree-form" ? SourceForm::Free : SourceForm::Fixed;
    } else if (flag.starts_with("-ffixed-line-length-")) {
      fixed_columns_ = columns_in(flag);
    } else if (flag.starts_with("-ffree-line-length-")) {
      free_columns_ = columns_in(flag);
    } else if (is_among(flag, {"-cpp", "-nocpp"})) {
      settings_.is_preprocessed = flag == "-cpp";
    } else if (flag == "-fpreprocessed") {
      was_preprocessed_ = true;
    } else if (flag.starts_with("-fd-lines-as-")) {
      settings_.layout.has_debug_lines = flag.ends_with("code");
    } else {
      return starts_with_any(flag, {"-D", "-U", "-isystem", "-iquote", "-idirafter"}) || flag == "-P";
    }
    return true;
  }

  void note_meaning(const std::string& flag) {
    frontend::fortran::Options& options = settings_.options;
    const std::map<std::string, bool*> switches = {{"default-real-8", &options.default_real_8},
                                                   {"default-double-8", &options.default_double_8},
                                                   {"default-integer-8", &options.default_integer_8},
                                                   {"implicit-none", &options.implicit_none},
                                                   {"backslash", &options.backslash},
                                                   {"underscoring", &options.underscoring},
                                                   {"automatic", &options.automatic},
                                                   {"openmp", &settings_.layout.has_openmp}};
    const bool is_off = flag.starts_with("-fno-");
    const auto found = flag.starts_with("-f") ? switches.find(flag.substr(is_off ? 5 : 2)) : switches.end();
    if (found != switches.end()) *found->second = !is_off;
    if (starts_with_any(flag, {"-freal-", "-finteger-4-", "-fdefault-real-1", "-fpack-derived", "-fshort-enums"})) {
      settings_.unsupported_flag = flag;
    }
  }

  FortranSettings settings_;
  int fixed_columns_ = directive::kFixedFormColumns;
  int free_columns_ = directive::kFreeFormColumns;
  bool was_preprocessed_ = false;
};

/// Calls `visit` with each flag and its separate value, which is empty if it has none.
void for_each_flag(const Words& flags, const auto& visit) {
  for (size_t index = 0; index < flags.size(); ++index) {
    const std::string& flag = flags[index];
    visit(flag, takes_next_word(flag) && index + 1 < flags.size() ? flags[++index] : std::string());
  }
}

}  // namespace

bool is_fortran(const Input& input) {
  if (!input.forced_language.empty()) return starts_with_any(input.forced_language, {"f77", "f95"});
  return has_fixed_ending(input) ||
         is_among(ending_of(input), {".f90", ".f95", ".f03", ".f08", ".F90", ".F95", ".F03", ".F08"});
}

std::optional<Words> gfortran_equivalent(const std::string& flag) {
  if (is_among(flag, {"-r8", "-Mr8"})) return Words{"-fdefault-real-8", "-fdefault-double-8"};
  if (flag == "-i8") return Words{"-fdefault-integer-8"};
  if (is_among(flag, {"-r4", "-i4", "-Mbackslash"})) return Words();
  if (is_among(flag, {"-Mpreprocess", "-fpp", "-eZ", "-eF"})) return Words{"-cpp"};
  if (is_among(flag, {"-Mfree", "-Mfreeform", "-Mnofixed"})) return Words{"-ffree-form"};
  if (is_among(flag, {"-Mfixed", "-Mnofree", "-Mnofreeform"})) return Words{"-ffixed-form"};
  if (flag == "-Mextend") return Words{"-ffixed-line-length-132"};
  if (flag == "-Mnobackslash") return Words{"-fbackslash"};
  if (flag == "-Mdclchk") return Words{"-fimplicit-none"};
  if (flag == "-Mdlines") return Words{"-fd-lines-as-code"};
  if (flag == "-Mrecursive") return Words{"-frecursive"};
  if (flag == "-Msave") return Words{"-fno-automatic"};
  if (is_among(flag, {"-Mbyteswapio", "-byteswapio"})) return Words{"-fconvert=swap"};
  return std::nullopt;
}

Words flags_for(ir::Language language, const Words& flags) {
  Words kept;
  for_each_flag(flags, [&](const std::string& flag, const std::string& value) {
    if (language == ir::Language::Fortran ? is_only_for_c(flag) : is_only_for_fortran(flag)) return;
    kept.push_back(flag);
    if (!value.empty()) kept.push_back(value);
  });
  return kept;
}

FortranSettings settings_for(const Input& input, const Words& flags) {
  SettingsReader reader(input);
  for_each_flag(flags, [&](const std::string& flag, const std::string& value) { reader.take(flag, value); });
  return std::move(reader).finish();
}

}  // namespace acctune::cli
