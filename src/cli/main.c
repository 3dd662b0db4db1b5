/* Finds the command, reads its options, runs it on every rank and reports. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/launcher.h"
#include "io/table/picked_columns.h"
#include "io/text.h"
#include "partition/ranks/context.h"
#include "src/cli/frame.h"

struct pool cli_pool;

static bool asks_for_help(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static bool is_family(const char *word) {
  for (const struct command *const *command = all_commands(); *command; command++)
    if (is_in_family(*command, word))
      return true;
  return false;
}

/* Leaves `cli->command` NULL if the words ask for the list of commands. */
static spate_status read_words(struct cli *cli, int count, const char **words) {
  if (count > 0 && asks_for_help(words[0])) {
    common.help = true;
    return count > 1 ? read_words(cli, count - 1, words + 1) : SPATE_OK;
  }
  if (count == 0)
    return CLI_MISUSE("no command was given; 'spate --help' lists them");
  char name[64];
  int skipped = count > 1 && is_family(words[0]);
  (void)snprintf(name, sizeof name, "%s%s%s", words[0], skipped ? " " : "",
                 skipped ? words[1] : "");
  cli->command = find_command(name);
  if (cli->command)
    return parse_command_line(cli, count - skipped, words + skipped);
  if (!is_family(words[0]))
    return CLI_MISUSE("unknown command '%s'; 'spate --help' lists them", name);
  common.help |= asks_for_help(words[skipped]);
  if (common.help)
    return append_text(&cli->arguments, words[0]);
  return CLI_MISUSE("'%s' is not a whole command; 'spate %s --help' lists them", name, words[0]);
}

static void print_help(const struct cli *cli) {
  if (cli->command)
    print_command_help(cli->command);
  else
    print_overview(cli->arguments.count ? cli->arguments.items[0] : NULL);
}

/* A path may hold a =, and a heading seldom does. */
static spate_status pick_columns_of(spate_context *context, const char *word) {
  const char *sign = strrchr(word, '=');
  const char *path;
  if (!sign || sign == word || !sign[1])
    return CLI_MISUSE("--columns-of is '%s', not FILE=COLUMNS", word);
  TRY(text_copy(&cli_pool, (struct text){word, (size_t)(sign - word)}, &path));
  if (job_rank() == 0 && strcmp(path, "-") != 0 && access(path, F_OK) != 0)
    return CLI_MISUSE("--columns-of names %s, but there is no such file", path);
  return pick_columns(&context->team, &cli_pool, path, sign + 1);
}

/* Only a file takes long to open, and needs no device for it. */
static bool opens_file_first(const struct cli *cli) {
  return cli->command->is_query && access(cli->arguments.items[0], F_OK) == 0;
}

/* CUDA takes 0.1 s to make and drop its eight queues, and a query on one rank uses one stream. */
static void spare_gpu_queues(const struct cli *cli) {
  if (cli->command && cli->command->is_query && launcher_tasks() <= 1 &&
      common.context.exchange == SPATE_EXCHANGE_AUTO)
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
}

void cli_report_place(struct cli *cli) {
  report_integer(cli->report, "ranks", cli->info->ranks);
  report_text(cli->report, "backend", cli->info->backend_name);
  report_text(cli->report, "exchange", cli->info->exchange_name);
  report_text(cli->report, "device", cli->info->device_name);
  report_integer(cli->report, "nodes", cli->info->nodes);
  report_integer(cli->report, "threads", cli->info->threads);
}

static spate_status report_host_rows(struct cli *cli) {
  struct team *team = &cli->context->team;
  uint64_t bytes = cli->info->host_row_bytes;
  TRY(team_finish(team, team_max(team, &bytes)));
  report_count(cli->report, "host_row_bytes", bytes);
  if (bytes)
    cli_print("%.3g GB of rows lay in host memory%s, for lack of room on the GPU\n",
              (double)bytes / 1e9, team->size > 1 ? " on the fullest rank" : "");
  return SPATE_OK;
}

spate_status run_in_context(struct cli *cli) {
  spate_status picked = SPATE_OK;
  size_t picks = cli_given("columns-of") ? common.columns_of.count : 0;
  for (size_t i = 0; picked == SPATE_OK && i < picks; i++)
    picked = pick_columns_of(cli->context, common.columns_of.items[i]);
  if (picks)
    TRY(spate_context_agree(cli->context, picked, spate_error_message()));
  cli->info = spate_context_get_info(cli->context);
  report_text(cli->report, "command", cli->command->name);
  report_text(cli->report, "version", spate_version());
  cli_report_place(cli);
  TRY(cli->command->run(cli));
  bool has_loaded = cli->graph && !cli->command->host_only;
  return has_loaded && !cli->command->reports_by_line ? report_host_rows(cli) : SPATE_OK;
}

static spate_status run_command(struct cli *cli) {
  spate_context_options options = common.context;
  if (options.exchange == SPATE_EXCHANGE_NONE) /* the place of "peer" among the option's words */
    options.exchange = SPATE_EXCHANGE_PEER;
  if (cli->command->host_only && options.backend == SPATE_BACKEND_AUTO &&
      options.exchange != SPATE_EXCHANGE_NCCL && options.exchange != SPATE_EXCHANGE_PEER)
    options.backend = SPATE_BACKEND_CPU;
  options.host_row_bytes = (uint64_t)(common.host_rows_gb * 1e9);
  options.no_host_rows = cli_given("host-rows-gb") && !options.host_row_bytes;
  cli->report = start_report();
  options.defers_gpu = opens_file_first(cli);
  TRY(spate_context_create(MPI_COMM_WORLD, &options, &cli->context));
  return run_in_context(cli);
}

static spate_status run_job(struct cli *cli, spate_status usage) {
  reserve_standard_output();
  spare_gpu_queues(cli);
  job_start();
  spate_status status = job_agree(usage);
  if (status == SPATE_OK && cli->command)
    status = job_agree(check_same_options(cli));
  if (status == SPATE_OK && cli->command)
    status = job_agree(run_command(cli));
  if (status == SPATE_OK)
    status = job_agree(print_report(cli->report));
  json_decref(cli->report);
  spate_searcher_free(cli->searcher);
  pool_release(&cli->lists);
  spate_graph_free(cli->graph);
  spate_dereplication_free(cli->dereplication);
  spate_pairs_free(cli->pairs);
  spate_sketches_free(cli->queries);
  spate_sketches_free(cli->sketches);
  spate_context_free(cli->context);
  job_end();
  return status;
}

/* Help needs no MPI, but tasks that have another command line may be waiting there. */
static spate_status give_help(const struct cli *cli) {
  spate_status status = SPATE_OK;
  if (launcher_has_several_commands() && !common.independent) {
    job_start();
    status = job_agree(SPATE_OK);
    if (status == SPATE_OK)
      status = job_agree(check_same_options(cli));
    job_end();
  }
  if (status == SPATE_OK && job_rank() == 0)
    print_help(cli);
  return status;
}

int main(int argc, const char **argv) {
  if (argc == 2 && strcmp(argv[1], "--version") == 0) {
    cli_print("spate %s\n", spate_version());
    return 0;
  }
  struct cli cli = {0};
  spate_status status = read_words(&cli, argc - 1, argv + 1);
  status = status == SPATE_OK && common.help ? give_help(&cli) : run_job(&cli, status);
  pool_release(&cli_pool);
  return exit_status_for(status);
}
