// A process's place in a job of mpirun or srun. It is read from the environment, so that any MPI will do, or none.
#pragma once

#include <optional>

namespace acctune::runtime {

struct Rank {
  int number = 0;
  int count = 1;
};

/// Nullopt unless the job has several.
std::optional<Rank> own_rank();

/// Removes the launcher's variables, so that the programs which this process starts are not taken for that rank.
void leave_job();

}  // namespace acctune::runtime
