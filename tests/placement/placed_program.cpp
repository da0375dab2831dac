#include "placement/placed_program.h"

#include "analysis/host_flow/scopes.h"
#include "database/database.h"
#include "report/write_back.h"

namespace acctune::test {

void PlacedProgram::build(const Words& sources, const std::string& name, const Words& flags) const {
  Words words{driver_for(sources.front()), "-O1", "-Wall", "-Wextra", "-Werror", "-pthread", "-I.", "-o", name};
  for (const Words& part : {flags, sources, others_}) words.insert(words.end(), part.begin(), part.end());
  words.emplace_back("-lm");
  // gfortran takes the bounds of an array that is about to be allocated for uninitialised.
  if (is_fortran(sources.front()))
    words.insert(words.end(), {"-std=legacy", "-Wno-uninitialized", "-Wno-maybe-uninitialized"});
  const Outcome outcome = acctune(words);
  if (!outcome.succeeded())
    throw std::runtime_error("cannot build " + name + ":\n" + outcome.errors + read(sources.front()));
}

void PlacedProgram::analyse(const Words& sources, const Words& arguments, const Words& others) {
  sources_ = sources;
  others_ = others;
  files_.clear();
  builds_.clear();
  build(sources, "original");
  const runtime::Profile profile = observe("original", arguments, {}, true).profile;
  std::vector<ir::host::Summary> summaries;
  std::vector<std::string> hashes;
  for (const std::string& bytes : profile.host_summaries) {
    const ir::host::Summary& summary = summaries.emplace_back(ir::host::deserialise(bytes));
    hashes.push_back(structural_hash(summary));
    files_.insert(files_.end(), summary.files.begin(), summary.files.end());
  }
  key_ = {analysis::placement_key(hashes), profile.device.key};
  analysis_ = std::make_unique<analysis::HostAnalysis>(std::move(summaries));
  placements_ = propose_placements(*analysis_);
}

const analysis::Placement& PlacedProgram::boldest() const {
  const auto first = std::ranges::find_if(placements_, &analysis::Placement::replays);
  return placements_.at(first - placements_.begin());
}

analysis::SourcePlacement PlacedProgram::in_source(const analysis::Placement& placement) const {
  return place_in_source(*analysis_, placement);
}

std::string PlacedProgram::rewritten(const analysis::Placement& placement) const {
  std::string text;
  for (const report::RewrittenFile& file : report::rewrite_sources(files_, {}, in_source(placement).edits).files)
    text += file.after;
  return text;
}

ProgramRun PlacedProgram::observe(const std::string& name, const Words& arguments, Environment variables,
                                  bool in_detail) const {
  const TemporaryFolder folder;
  runtime::write_request(folder.path(), {.times_launches = in_detail});
  variables[runtime::kTuningFolderVariable] = folder.path();
  Words words{"./" + name};
  words.insert(words.end(), arguments.begin(), arguments.end());
  ProgramRun result{run(words, std::move(variables))};
  for (const std::filesystem::path& file : runtime::profiles_in(folder.path()))
    result.profile = runtime::read_profile(file);
  return result;
}

ProgramRun PlacedProgram::run_original(const Words& arguments, Environment variables) const {
  return observe("original", arguments, std::move(variables));
}

ProgramRun PlacedProgram::run_placed(const analysis::Placement& placement, const Words& arguments,
                                     Environment variables, const std::string& name) const {
  const database::Winner record{.key = key_, .place = sources_.front(), .schedule = to_string(placement)};
  database::write_winners(path("plan.db"), {&record, 1});
  variables["ACCTUNE_DB"] = path("plan.db");
  return observe(name, arguments, std::move(variables));
}

ProgramRun PlacedProgram::run_rewritten(const analysis::Placement& placement, const Words& arguments) {
  const auto [entry, is_new] = builds_.try_emplace(rewritten(placement), "rewritten-" + std::to_string(builds_.size()));
  if (is_new) {
    const std::string folder = entry->second + "-sources";
    report::write_copies(report::rewrite_sources(files_, {}, in_source(placement).edits), path(folder));
    Words copies = sources_;
    for (std::string& copy : copies) copy.insert(0, folder + '/');
    build(copies, entry->second);
  }
  return observe(entry->second, arguments, {});
}

void PlacedProgram::expect_all_agree(const std::vector<Words>& inputs) {
  for (const Words& input : inputs) {
    const Outcome expected = run_original(input).outcome;
    ASSERT_EQ(expected.signal, 0) << expected.errors;
    ASSERT_FALSE(expected.output.empty()) << expected.errors;
    const auto expect_same = [&](const Outcome& outcome, const std::string& version) {
      EXPECT_EQ(std::tie(outcome.exit_status, outcome.signal, outcome.output),
                std::tie(expected.exit_status, expected.signal, expected.output))
          << "on " << testing::PrintToString(input) << " with " << version << '\n'
          << outcome.errors;
    };
    std::set<std::string> texts;
    for (const analysis::Placement& placement : placements_) {
      expect_same(run_placed(placement, input).outcome, to_string(placement));
      const std::string text = rewritten(placement);
      if (!in_source(placement).edits.empty() && texts.insert(text).second)
        expect_same(run_rewritten(placement, input).outcome, text);
    }
  }
}

}  // namespace acctune::test
