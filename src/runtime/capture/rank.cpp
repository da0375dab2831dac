#include "runtime/capture/rank.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/environment.h"

namespace acctune::runtime {

std::optional<Rank> own_rank() {
  // Open MPI; MPICH and its kin; and Slurm, where a batch script has the first but only a step the second.
  for (const auto& [number, count] : {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
                                      {"PMI_RANK", "PMI_SIZE"},
                                      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    const std::optional<int> own = environment_number({number});
    const std::optional<int> all = environment_number({count});
    if (own && all) return *all > 1 ? std::optional(Rank{*own, *all}) : std::nullopt;
  }
  return std::nullopt;
}

void leave_job() {
  constexpr std::array kPrefixes = {"OMPI_COMM_", "OMPI_MCA_", "OMPI_APP_", "OMPI_UNIVERSE_",
                                    "PMI_",       "PMIX_",     "SLURM_STEP"};
  std::vector<std::string> names;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::ranges::any_of(kPrefixes, [&](const char* prefix) { return text.starts_with(prefix); }))
      names.emplace_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) ::unsetenv(name.c_str());
}

}  // namespace acctune::runtime
