#include "cli/tuning_commands.h"

#include <memory>

#include <CLI/CLI.hpp>

#include "cli/db.h"
#include "cli/tune.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;

template <class Paths>
CLI::Option* add_path(CLI::App& command, const std::string& name, Paths& path, const std::string& description) {
  return command.add_option(name, path, description)->type_name(name.starts_with('-') ? "PATH" : "");
}

void add_database(CLI::App& command, fs::path& database) {
  add_path(command, "--db", database, "The tuning database (default acctune.db)");
}

void add_tune(CLI::App& app, const ForeignWords& foreign) {
  const auto options = std::make_shared<TuneOptions>();
  CLI::App& command = *app.add_subcommand("tune", "Find the fastest schedules for a program on its input");
  add_path(command, "SOURCE", options->sources.files, "C and C++ sources, objects and archives");
  add_path(command, "--exe", options->executable, "In place of sources, a program built with acctune cc");
  command.add_option("--device", options->device, "auto (a GPU if there is one), nvidia[:N] or multicore")
      ->type_name("NAME");
  command.add_option("--budget", options->budget, "Time for the whole command, such as 60s or 5m")->type_name("TIME");
  command.add_option("--seed", options->seed, "Seeds the search")->type_name("N");
  command.add_option("--config", options->config, "quick, default, thorough or a TOML file")->type_name("NAME");
  add_database(command, options->database);
  add_path(command, "--out", options->out, "The folder for the report and the patch (default acctune-out)");
  add_path(command, "--stdin", options->input, "A file for the program's standard input");
  command
      .add_option_function<std::vector<std::string>>(
          "--also",
          [options](const std::vector<std::string>& inputs) {
            for (const std::string& input : inputs) options->more_arguments.push_back(CLI::detail::split_up(input));
          },
          "The program's arguments for one more input; may be repeated")
      ->allow_extra_args(false)
      ->type_name("'ARGUMENTS'");
  command.add_flag("--write", options->write, "Also write the tuned directives into the sources");
  command.add_flag("--keep-candidates", options->keep_candidates, "Also keep the runners-up, in OUT/candidates");
  command.add_flag("--verbose", options->verbose, "Show every trial");
  command.footer(std::string("The program is run several times, with the arguments that follow --.\n") +
                 kCompilerFlagsHelp +
                 "\n\nExamples:\n"
                 "  acctune tune solver.c -- 4096 100\n"
                 "  acctune tune --budget 5m --write -DN=512 -Iinclude main.c solver.c\n"
                 "  acctune tune --exe build/solver --stdin case.txt");
  command.callback([options, &foreign] {
    options->sources.flags = foreign.compiler_flags;
    options->program_arguments = foreign.program_arguments;
    tune(*options);
  });

  app.add_subcommand(std::string(kWorkerCommand))->group("")->callback(tune_worker);
}

void add_stored_run_commands(CLI::App& app) {
  struct Options {
    StoredRun run;
    bool write = false;
    fs::path out;
  };
  const auto options = std::make_shared<Options>();
  const auto add = [&](const std::string& name, const std::string& description) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, description);
    add_database(command, options->run.database);
    command.add_option("--run", options->run.command, "A part of the tuned command (default: the newest run)");
    return command;
  };

  CLI::App& apply = add("apply", "Print the patch of a tuning run again, or apply it");
  apply.add_flag("--write", options->write, "Write the directives into the sources");
  apply.footer("Examples:\n  acctune apply > tuned.patch\n  acctune apply --run solver --write");
  apply.callback([options] { apply_again(options->run, options->write); });

  CLI::App& report = add("report", "Print the report of a tuning run again");
  add_path(report, "--out", options->out, "Also write report.html and report.json into this folder");
  report.footer("Examples:\n  acctune report\n  acctune report --db cluster.db --out results");
  report.callback([options] { report_again(options->run, options->out); });
}

void add_db(CLI::App& app) {
  struct Options {
    fs::path database = "acctune.db";
    std::string region;
    fs::path file;
    std::vector<fs::path> files;
  };
  const auto options = std::make_shared<Options>();
  CLI::App& db = *app.add_subcommand("db", "Inspect, exchange and shrink tuning databases");
  db.require_subcommand(1);
  add_database(db, options->database);
  db.footer(
      "Examples:\n"
      "  acctune db show solver.c:16\n"
      "  acctune db merge job-*/acctune.db\n"
      "  acctune db prune /shared/solver.db");
  const auto add = [&](const std::string& name, const std::string& description,
                       const std::function<void()>& action) -> CLI::App& {
    CLI::App& command = *db.add_subcommand(name, description)->footer("")->callback(action);
    add_database(command, options->database);
    return command;
  };

  add("list", "Print a row for each record", [options] { db_list(options->database); });
  add("show", "Print winners and trials", [options] { db_show(options->database, options->region); })
      .add_option("REGION", options->region, "A file, file:line or the start of a hash (default: all)")
      ->type_name("");
  add_path(add("export", "Write the database as JSON", [options] { db_export(options->database, options->file); }),
           "FILE", options->file, "Default: standard output");
  add_path(add("import", "Add exported records", [options] { db_import(options->database, options->files); }), "FILE",
           options->files, "What db export wrote")
      ->required();
  add_path(add("merge", "Add other databases' records", [options] { db_merge(options->database, options->files); }),
           "DB", options->files, "Tuning databases")
      ->required();
  add_path(add("prune", "Keep the winners alone", [options] { db_prune(options->database, options->file); }), "FILE",
           options->file, "Where to write them (default: over the database)");
}

}  // namespace

void add_tuning_commands(CLI::App& app, const ForeignWords& foreign) {
  add_tune(app, foreign);
  add_stored_run_commands(app);
  add_db(app);
}

}  // namespace acctune::cli
