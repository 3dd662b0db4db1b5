/* Many queries on one load. Each line is parsed and run as its command is, with a `struct cli` of
 * its own that borrows the graph. Whatever else it changes is put back when it ends. */
#include <inttypes.h>
#include <signal.h>

#include "io/table/line_reader.h"
#include "src/cli/frame.h"
#include "src/cli/lines.h"
#include "src/cli/query.h"
#include "src/cli/searchers.h"
#include "src/graph/graph.h"

static const struct cli_option options[] = {
    {"validate", FLAG_OPTION(&cli_query.validates), NULL,
     "check each result against the input's edges"},
    {OPTION_GROUP_ROW("Kinds, for lines that give none", kind_options)},
    {OPTION_GROUP_ROW("Direction of all lines", direction_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

/* Of the options that the run has too. All others shape the load or the context. */
#define LINE_MAY_CHANGE "validate|allow|reverse|columns-of|json|quiet"

struct run {
  struct cli *cli;
  struct lines lines;
  struct searchers searchers;
  uint64_t queries;
  uint64_t failures;
  uint64_t first_failed_line;
  spate_status failure; /* bad input only if all were */
};

static bool is_for_lines(const struct run *run, const struct command *command) {
  return command && command->is_query && command != run->cli->command;
}

static spate_status refuse_command(const struct run *run, const char *word) {
  char names[ERROR_MESSAGE_BYTES / 2] = "";
  for (const struct command *const *command = all_commands(); *command; command++)
    if (is_for_lines(run, *command))
      text_append(names, sizeof names, "%s%s", *names ? ", " : "", (*command)->name);
  return CLI_MISUSE("'%.*s' is no query; start a line with one of: %s", QUOTED(whole_text(word)),
                    names);
}

static spate_status check_changes(const struct run *run, const struct saved_options *saved) {
  struct option_set of_run;
  collect_options(run->cli->command, &of_run);
  if (common.help)
    return CLI_MISUSE("--help is no query; run it as a command of its own");
  for (size_t i = 0; i < saved->set.count; i++) {
    const struct cli_option *option = saved->set.options[i];
    bool may_change = text_is_any(whole_text(option->name), LINE_MAY_CHANGE) ||
                      (option->target.variable == &cli_import.undirected && cli_import.undirected);
    if (!may_change && find_option(&of_run, option->name) && has_changed(saved, i))
      return CLI_MISUSE("--%s holds for all lines, so give it to 'spate run' itself", option->name);
  }
  return SPATE_OK;
}

/* Such a list would silently be empty for the next line, or when this one runs again. */
static bool is_stream(const char *path) {
  struct stat found;
  return strcmp(path, "-") == 0 || (stat(path, &found) == 0 && S_ISFIFO(found.st_mode));
}

static spate_status check_paths(const struct run *run) {
  const struct option_set *given = given_options();
  for (size_t i = 0; i < given->count; i++) {
    const struct cli_option *option = given->options[i];
    struct text_list paths =
        takes_paths(option) ? texts_of(&option->target) : (struct text_list){0};
    for (size_t k = 0; k < paths.count; k++) {
      if (is_stream(paths.items[k]))
        return CLI_MISUSE("a line cannot use standard input or a pipe, so give --%s a file",
                          option->name);
      if (lines_come_from(&run->lines, paths.items[k]))
        return CLI_MISUSE("%s holds the queries, so give --%s another file", paths.items[k],
                          option->name);
    }
  }
  return SPATE_OK;
}

/* Local. Leaves `line->command` NULL if the text has no words. */
static spate_status parse_line(const struct run *run, struct text text, struct cli *line,
                               struct saved_options *saved) {
  struct text_list words = {0};
  if (memchr(text.start, '\0', text.length))
    return CLI_MISUSE(HAS_ZERO_BYTE);
  TRY(split_words(text, &words));
  if (words.count == 0)
    return SPATE_OK;
  if (words.count > 1 && strcmp(basename(words.items[0]), "spate") == 0)
    words = (struct text_list){words.items + 1, words.count - 1};
  line->command = find_command(words.items[0]);
  if (!is_for_lines(run, line->command))
    return refuse_command(run, words.items[0]);
  save_options(line->command, saved);
  TRY(parse_command_line(line, (int)words.count, words.items));
  TRY(check_changes(run, saved));
  return line->info->rank == 0 ? check_paths(run) : SPATE_OK;
}

/* It starts with the warnings of the report `earlier`. */
static void renew_report(const struct run *run, struct cli *line, const json_t *earlier) {
  json_t *report = start_report();
  report_count(report, "line", run->lines.number);
  json_array_extend(json_object_get(report, "warnings"), json_object_get(earlier, "warnings"));
  json_decref(line->report);
  line->report = report;
}

/* Collective. Gives all ranks the line's status and message. */
static spate_status run_line(const struct run *run, struct text text, struct cli *line) {
  struct saved_options saved = {0};
  struct team *team = &line->context->team;
  const struct picked_columns *picked_columns = team->picked_columns;
  uint64_t inputs = line->graph->inputs.count;
  TRACK_INPUTS(&line->graph->inputs); /* so that an output is refused before the search */
  renew_report(run, line, run->cli->report);
  spate_status status = team_finish(team, parse_line(run, text, line, &saved));
  common.json = true;
  if (status == SPATE_OK && line->command)
    status = run_in_context(line);
  if (status != SPATE_OK)
    locate_error(input_name(run->lines.path), run->lines.number);
  restore_options(&saved);
  team->picked_columns = picked_columns;
  line->graph->inputs.count = inputs; /* a later line may replace this one's lists */
  return job_share(status);
}

/* Whether later lines may fare better. A file that starts with zero bytes is no text at all. */
static bool can_go_on(const struct run *run, struct text text, spate_status status) {
  if (status == SPATE_ERROR_INPUT)
    return run->failures < run->queries || !memchr(text.start, '\0', text.length);
  return status == SPATE_ERROR_MEMORY || status == SPATE_ERROR_IO ||
         status == SPATE_ERROR_VALIDATION;
}

static void report_failure(struct run *run, struct cli *line, spate_status status) {
  if (run->failures++ == 0)
    run->first_failed_line = run->lines.number;
  if (run->failure == SPATE_OK || status != SPATE_ERROR_INPUT)
    run->failure = status;
  renew_report(run, line, line->report);
  report_text(line->report, "error", spate_error_message());
  report_integer(line->report, "status", exit_status_for(status));
}

/* Collective. Fails only if the run must end. */
static spate_status answer(struct run *run, struct text text, struct cli *line) {
  spate_status status = run_line(run, text, line);
  if (status == SPATE_ERROR_MEMORY && searchers_free_others(&run->searchers, line->searcher)) {
    print_notice(NULL, SPATE_NOTICE_PROGRESS,
                 "memory is short, so the graph's other loads are freed and the line runs again");
    status = run_line(run, text, line);
  }
  if (status == SPATE_OK && !line->command)
    return SPATE_OK;
  run->queries++;
  if (status != SPATE_OK)
    report_failure(run, line, status);
  bool goes_on = status == SPATE_OK || can_go_on(run, text, status);
  if (status != SPATE_OK && goes_on && line->info->rank == 0)
    print_error();
  common.json = true;
  TRY(job_share(print_report(line->report)));
  return goes_on ? SPATE_OK : status;
}

static spate_status answer_lines(struct run *run) {
  for (struct text text;;) {
    TRY(lines_next(&run->lines, &text));
    if (!text.start)
      return SPATE_OK;
    struct cli line = {.context = run->cli->context,
                       .info = run->cli->info,
                       .is_line = true,
                       .searchers = &run->searchers,
                       .graph = run->cli->graph};
    struct pool pool_of_run = cli_pool;
    cli_pool = (struct pool){0};
    spate_status status = answer(run, text, &line);
    json_decref(line.report);
    pool_release(&line.lists);
    pool_release(&cli_pool);
    cli_pool = pool_of_run;
    TRY(status);
  }
}

static spate_status load(struct run *run) {
  struct cli *cli = run->cli;
  TRY(cli_open_query(cli));
  TRY(cli_load(cli));
  const spate_searcher_info *info = spate_searcher_get_info(cli->searcher);
  char notice[ERROR_MESSAGE_BYTES] = "";
  text_append(notice, sizeof notice, "loaded %" PRIu64 " vertices and %" PRIu64 " arcs",
              info->vertices, info->arcs);
  print_notice(NULL, SPATE_NOTICE_PROGRESS, notice);
  TRACK_INPUTS(&cli->graph->inputs);
  return team_finish(&cli->context->team,
                     common.config ? inputs_add(common.config, identity_at(common.config))
                                   : SPATE_OK);
}

static spate_status run_all(struct cli *cli) {
  const char *path = cli->arguments.items[1];
  if (strcmp(path, "-") == 0 && strcmp(cli->arguments.items[0], "-") == 0)
    return CLI_MISUSE("standard input cannot hold both the graph and the queries");
  struct run run = {cli};
  cli->searchers = &run.searchers;
  (void)signal(SIGPIPE, SIG_IGN); /* so that all ranks end together, with a message */
  spate_status status = lines_open(&run.lines, &cli->context->team, path);
  if (status == SPATE_OK)
    status = load(&run);
  if (status == SPATE_OK)
    status = answer_lines(&run);
  status = job_share(status); /* before what only all ranks can free */
  if (status == SPATE_OK && run.queries == 0)
    team_warn(&cli->context->team, "%s had no query", input_name(path));
  common.json = false; /* the run has no report of its own */
  lines_close(&run.lines);
  searchers_free_others(&run.searchers, NULL);
  cli->searchers = NULL;
  cli->searcher = NULL;
  if (status != SPATE_OK || run.failures == 0)
    return status;
  return FAIL(run.failure, "%" PRIu64 " of %" PRIu64 " queries failed, the first on line %" PRIu64,
              run.failures, run.queries, run.first_failed_line);
}

COMMAND(.name = "run", .usage = "GRAPH QUERIES|-",
        .summary = "Answer many queries on one load of a graph",
        .details =
            "Each line of QUERIES is a bfs, sssp, path, matrix, components, centrality, diameter "
            "or subgraph "
            "command without "
            "the graph. It writes its own output and prints its report as a line of JSON as soon "
            "as it is done, so - can be a pipe that stays open. A line that fails gives its "
            "number and an error, and the others still run.",
        .example = "mpirun -np 4 spate run road.h5 queries.txt > reports.jsonl\n"
                   "seq 1000 | sed 's/^/bfs --max-depth 2 --source /' | spate run road.h5 -",
        .least_arguments = 2, .most_arguments = 2, .options = options, .is_query = true,
        .reports_by_line = true, .run = run_all)
