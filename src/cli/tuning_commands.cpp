#include "cli/tuning_commands.h"

#include <memory>

#include <CLI/CLI.hpp>

#include "cli/bench.h"
#include "cli/choices.h"
#include "cli/db.h"
#include "cli/tune.h"
#include "support/shell_words.h"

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

/// The options that say what to build and how to run it.
void add_program_options(CLI::App& command, TuneOptions& options) {
  add_path(command, "SOURCE", options.sources.files, "Sources, objects and archives (default: those of acctune.toml)");
  add_path(command, "--exe", options.executable, "In place of sources, a program built with acctune cc");
  add_path(command, "-p,--build", options.build,
           "A folder whose compile_commands.json gives the sources and their flags");
  command
      .add_option("--device", options.device,
                  "By default a GPU if there is one; nvidia:0,2 or nvidia:all searches on several")
      ->type_name("auto|nvidia[:N]|multicore");
  command.add_option("--launcher", options.launcher, "What starts the program, such as 'mpirun -n 4'")
      ->type_name("'COMMAND'");
  command.add_option("--first", options.first, "Run only this much of a long program, such as 5s; or all")
      ->type_name("TIME");
  command.add_option("--config", options.config, "A preset, or a TOML file of settings")
      ->type_name("quick|default|thorough|PATH");
  add_database(command, options.database);
  add_path(command, "--stdin", options.input, "A file for the program's standard input");
  command
      .add_option_function<std::vector<std::string>>(
          "--also",
          [&options](const std::vector<std::string>& inputs) {
            for (const std::string& input : inputs) options.more_arguments.push_back(split_command(input));
          },
          "The program's arguments for one more input; may be repeated")
      ->allow_extra_args(false)
      ->type_name("'ARGUMENTS'");
}

void take_foreign_words(const ForeignWords& foreign, TuneOptions& options) {
  options.sources.flags = foreign.compiler_flags;
  options.program_arguments = foreign.program_arguments;
}

void add_tune(CLI::App& app, const ForeignWords& foreign) {
  const auto options = std::make_shared<TuneOptions>();
  CLI::App& command = *app.add_subcommand("tune", "Find the fastest schedules for a program on its input");
  add_program_options(command, *options);
  command.add_option("--budget", options->budget, "Time for the whole command, such as 60s or 5m")->type_name("TIME");
  command.add_option("--seed", options->seed, "Seeds the search")->type_name("N");
  add_path(command, "--out", options->out, "The folder for the report and the patch (default acctune-out)");
  command
      .add_option("--check-with", options->check_with,
                  "Keep in the patch only what is right and no slower with this compiler")
      ->type_name("'COMMAND'");
  command.add_option("--objective", options->objective, "What to make least (default time)")->type_name("time|energy");
  command.add_flag("--fast-math", options->fast_math, "Let the database's schedules approximate, and report the error");
  command.add_flag("--no-warm-start", options->no_warm_start, "Do not begin from what won elsewhere");
  command.add_flag("--write", options->write, "Also write the tuned directives into the sources");
  command.add_flag("--keep-candidates", options->keep_candidates, "Also keep the runners-up, in OUT/candidates");
  command.add_flag("--verbose", options->verbose, "Show every trial");
  command.footer(std::string("The program is run several times, with the arguments that follow --.\n") +
                 kCompilerFlagsHelp +
                 "\n\nExamples:\n"
                 "  acctune tune solver.c -- 4096 100\n"
                 "  acctune tune --budget 5m --write -DN=512 -Iinclude main.c solver.c\n"
                 "  acctune tune --exe build/solver --stdin case.txt\n"
                 "  acctune tune --launcher 'mpirun -n 4' --first 5s --exe build/solver\n"
                 "  acctune tune -p build --check-with 'nvc -acc -O3' -- input.dat");
  command.callback([options, &foreign] {
    take_foreign_words(foreign, *options);
    tune(*options);
  });

  app.add_subcommand(std::string(kWorkerCommand))->group("")->callback(tune_worker);
}

void add_bench(CLI::App& app, const ForeignWords& foreign) {
  const auto options = std::make_shared<BenchOptions>();
  CLI::App& command = *app.add_subcommand("bench", "Time a program untuned and tuned, and fail on a regression");
  add_program_options(command, options->program);
  command.add_option("--runs", options->runs, "Of each version (default 5)")
      ->check(CLI::Range(2, 20).description(""))
      ->type_name("N");
  command.add_option("--at-least", options->least_speed_up, "Also fail if the speed-up is clearly below this")
      ->check(CLI::PositiveNumber.description(""))
      ->type_name("FACTOR");
  command.footer(
      "It fails if the tuned program prints other results, is slower, or has no record in the database.\n\n"
      "Examples:\n"
      "  acctune bench solver.c -- 4096 100\n"
      "  acctune bench --at-least 1.5 --db deploy.db --exe build/solver");
  command.callback([options, &foreign] {
    take_foreign_words(foreign, options->program);
    bench(*options);
  });
}

void add_stored_run_commands(CLI::App& app) {
  struct Options {
    StoredRun run;
    bool write = false;
    ReportFormat format = ReportFormat::Text;
    fs::path out;
  };
  const auto options = std::make_shared<Options>();
  const auto add = [&](const std::string& name, const std::string& description) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, description);
    add_database(command, options->run.database);
    command.add_option("--run", options->run.command, "A part of the tuned command (default: the newest run)")
        ->type_name("TEXT");
    return command;
  };

  CLI::App& apply = add("apply", "Print the patch of a tuning run again, or apply it");
  apply.add_flag("--write", options->write, "Write the directives into the sources");
  apply.footer("Examples:\n  acctune apply > tuned.patch\n  acctune apply --run solver --write");
  apply.callback([options] { apply_again(options->run, options->write); });

  CLI::App& report = add("report", "Print the report of a tuning run again");
  add_path(report, "--out", options->out, "Also write the report's files into this folder");
  add_choice(report, "--format", options->format,
             {{"text", ReportFormat::Text},
              {"markdown", ReportFormat::Markdown},
              {"html", ReportFormat::Html},
              {"json", ReportFormat::Json}},
             "What to print");
  report.footer("Examples:\n  acctune report --format markdown\n  acctune report --db cluster.db --out results");
  report.callback([options] { report_again(options->run, options->format, options->out); });
}

void add_db(CLI::App& app) {
  struct Options {
    fs::path database = "acctune.db";
    std::string region;
    bool fast_math = false;
    ExportFormat format = ExportFormat::Json;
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
  const auto add = [&](const std::string& name, const std::string& description, const std::string& example,
                       const std::function<void()>& action) -> CLI::App& {
    CLI::App& command = *db.add_subcommand(name, description)->callback(action);
    add_database(*command.footer("Examples:\n  acctune db " + name + ' ' + example), options->database);
    return command;
  };
  const std::string regions = "A file, file:line or the start of a hash (default: all)";

  add("list", "Print a row for each record", "--db cluster.db", [options] { db_list(options->database); });
  add("show", "Print winners and trials", "solver.c:16", [options] { db_show(options->database, options->region); })
      .add_option("REGION", options->region, regions)
      ->type_name("");

  CLI::App& exporting = add("export", "Write the records as JSON, or their trials as T4 results",
                            "--format t4 --region solver.c:16 trials.json", [options] {
                              db_export(options->database, options->file, options->format, options->region);
                            });
  add_path(exporting, "FILE", options->file, "Default: standard output");
  add_choice(exporting, "--format", options->format, {{"json", ExportFormat::Json}, {"t4", ExportFormat::T4}},
             "Import reads json, the default; Kernel Tuner and KTT share t4");
  exporting.add_option("--region", options->region, regions)->type_name("REGION");

  CLI::App& importing = add("import", "Add exported records", "tuning.json",
                            [options] { db_import(options->database, options->files, options->fast_math); });
  add_path(importing, "FILE", options->files, "What db export wrote")->required();

  CLI::App& merging = add("merge", "Add other databases' records", "job-*/acctune.db",
                          [options] { db_merge(options->database, options->files, options->fast_math); });
  add_path(merging, "DB", options->files, "Tuning databases")->required();
  for (CLI::App* command : {&importing, &merging}) {
    command->add_flag("--fast-math", options->fast_math, "Also take winners whose arithmetic is approximate");
  }

  CLI::App& pruning = add("prune", "Keep the winners alone", "/shared/solver.db",
                          [options] { db_prune(options->database, options->file); });
  add_path(pruning, "FILE", options->file, "Where to write them (default: over the database)");
}

}  // namespace

void add_tuning_commands(CLI::App& app, const ForeignWords& foreign) {
  add_tune(app, foreign);
  add_bench(app, foreign);
  add_stored_run_commands(app);
  add_db(app);
}

}  // namespace acctune::cli
