#include "search/search_all.h"

#include <algorithm>

#include <fmt/core.h>

#include "search/kernel_search.h"

namespace acctune::search {
namespace {

using namespace std::chrono_literals;

/// With less than this, a search would do little but load its data.
constexpr Microseconds kShortestSearch = 700ms;
constexpr Microseconds kShortestSecondSearch = 2s;

class Sharer {
 public:
  Sharer(const Campaign& campaign, const Survey& survey, std::span<const ir::Module> modules, const Deadline& deadline,
         std::vector<Finding>& findings, std::map<runtime::GroupId, std::string>& left_out)
      : campaign_(campaign),
        survey_(survey),
        modules_(modules),
        deadline_(deadline),
        findings_(findings),
        left_out_(left_out) {}

  /// What one search does not need passes to the next, and what the last leaves goes to those that ran out of time.
  void run() {
    share_out(survey_.captured, [&](const CapturedGroup& captured, Microseconds share) {
      const runtime::LaunchGroup& group = group_of(captured);
      const bool is_pinned = rule_for(campaign_.settings, group.file, group.line) != nullptr;
      if (findings_.empty() || is_pinned || deadline_.left() >= kShortestSearch / 2) {
        search(captured, std::max(share, kShortestSearch));
      } else {
        left_out_[group.id] = "not tuned: the budget ran out";
      }
    });
    std::vector<CapturedGroup> unfinished;
    std::ranges::copy_if(survey_.captured, std::back_inserter(unfinished), [&](const CapturedGroup& captured) {
      return finding_of(captured) != nullptr && finding_of(captured)->wants_time;
    });
    share_out(unfinished, [&](const CapturedGroup& captured, Microseconds share) {
      if (deadline_.left() >= kShortestSecondSearch) search(captured, std::max(share, kShortestSecondSearch));
    });
    for (const CapturedGroup& captured : survey_.captured) std::filesystem::remove(group_of(captured).capture->file);
  }

 private:
  const runtime::LaunchGroup& group_of(const CapturedGroup& captured) const {
    return survey_.runs[captured.run].profile->groups[captured.group];
  }

  Finding* finding_of(const CapturedGroup& captured) const {
    const auto found = std::ranges::find(findings_, group_of(captured).id, &Finding::group);
    return found == findings_.end() ? nullptr : &*found;
  }

  /// Each gets the share of the time that is left which it has of the groups that are left.
  template <class Use>
  void share_out(std::span<const CapturedGroup> groups, const Use& use) const {
    Microseconds rest{};
    for (const CapturedGroup& captured : groups) rest += captured.total;
    for (const CapturedGroup& captured : groups) {
      use(captured, deadline_.left() * (rest > captured.total ? captured.total / rest : 1));
      rest -= captured.total;
    }
  }

  void search(const CapturedGroup& captured, Microseconds allowed) {
    const ProgramRun& run = survey_.runs[captured.run];
    Finding* earlier = finding_of(captured);
    try {
      const Problem problem(modules_, *run.profile, captured.group);
      Finding finding = search_kernel(campaign_, problem, run.profile_file, allowed, earlier);
      (earlier != nullptr ? *earlier : findings_.emplace_back()) = std::move(finding);
    } catch (const UserError& error) {
      const std::string why = "not tuned, since it could not be replayed: " + error.diagnostic().message;
      if (earlier == nullptr) left_out_[group_of(captured).id] = why;
      campaign_.listener.log(fmt::format("{}: {}", place_of(group_of(captured)), why));
      campaign_.workshop.stop();
    }
  }

  const Campaign& campaign_;
  const Survey& survey_;
  std::span<const ir::Module> modules_;
  const Deadline& deadline_;
  std::vector<Finding>& findings_;
  std::map<runtime::GroupId, std::string>& left_out_;
};

}  // namespace

void search_all(const Campaign& campaign, const Survey& survey, std::span<const ir::Module> modules,
                const Deadline& deadline, std::vector<Finding>& findings,
                std::map<runtime::GroupId, std::string>& left_out) {
  Sharer(campaign, survey, modules, deadline, findings, left_out).run();
}

}  // namespace acctune::search
