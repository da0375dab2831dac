#include "cli/command_line.h"

int main(int argc, char** argv) { return acctune::cli::run_command_line(argv[0], {argv + 1, argv + argc}); }
