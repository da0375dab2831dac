// FUZZED names the parser.
#include <cstdint>
#include <filesystem>

#include "fuzz/parsers.h"
#include "support/files.h"

namespace {

const acctune::test::FuzzedParser& parser() {
  static const acctune::test::FuzzedParser fuzzed = acctune::test::FUZZED();
  return fuzzed;
}

}  // namespace

/// Puts the seeds into the corpus, which is the last argument.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const std::filesystem::path corpus = (*arguments)[*count - 1];
  for (size_t index = 0; std::filesystem::is_directory(corpus) && index < parser().seeds.size(); ++index)
    acctune::write_file(corpus / ("seed-" + std::to_string(index)), parser().seeds[index]);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, size_t size) {
  parser().check({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
