/* What a command needs. A command is one file in this folder, registered by its COMMAND:
 *
 *   static uint32_t scale;
 *   static const char *output;
 *   static const struct cli_option options[] = {
 *       {"scale", U32_OPTION(&scale, 1, 31), "S", "make 2^S vertices", .required = true},
 *       {"output", TEXT_OPTION(&output), "FILE", "write the graph here", .letter = 'o'},
 *       {NULL},
 *   };
 *   static spate_status run(struct cli *cli) { ... }
 *   COMMAND(.name = "generate", .usage = "KIND --scale S", .least_arguments = 1, ..., .run = run)
 *
 * `run` is called on every rank. If it fails on any of them, together or alone, the job ends with
 * that one message. Otherwise the report is printed. */
#pragma once

#include <jansson.h>
#include <limits.h>

#include "base/pool.h"
#include "spate.h"
#include "src/cli/options.h"
#include "src/results/real_text.h"

struct cli {
  const struct command *command;
  struct text_list arguments; /* what is neither the command's name nor an option */
  spate_context *context;
  const spate_context_info *info;
  json_t *report;              /* what --json prints */
  bool is_line;                /* of `spate run`, which lends it the graph and the searcher */
  struct searchers *searchers; /* under `spate run`: those that stay resident */

  /* What `run` leaves here is freed on all ranks after the report, or after a failure. */
  struct pool lists; /* of vertices, which the graph has read */
  spate_graph *graph;
  spate_searcher *searcher;
  spate_sketches *sketches;
  spate_sketches *queries;
  spate_pairs *pairs;
  spate_dereplication *dereplication;
};

struct command {
  const char *name;    /* one word, or two such as "bench bfs" */
  const char *usage;   /* what follows the name */
  const char *summary; /* one line, with a capital and no full stop */
  const char *details; /* optional paragraphs for --help */
  const char *example; /* whole command lines, parted by newlines */
  size_t least_arguments;
  size_t most_arguments;            /* SIZE_MAX for any number */
  const struct cli_option *options; /* optional; the common ones are added */
  bool host_only;                   /* needs no GPU, so --backend auto starts none */
  bool is_query;                    /* it uses no device before cli_open_query */
  bool works_in_place;              /* its output holds all of its arguments, so may replace one */
  bool reports_by_line;             /* and prints nothing of its own */
  double timeout_seconds;           /* optional: its own default for --timeout */
  spate_status (*run)(struct cli *cli);
};

void cli_register(const struct command *command);

#define NAMED_COMMAND(registrar, ...)                                                              \
  __attribute__((constructor)) static void registrar(void) {                                       \
    static const struct command command = {__VA_ARGS__};                                           \
    cli_register(&command);                                                                        \
  }

/* A second command in one file needs NAMED_COMMAND. */
#define COMMAND(...) NAMED_COMMAND(register_command, __VA_ARGS__)

#define CLI_MISUSE(...) FAIL(SPATE_ERROR_INPUT, __VA_ARGS__)

/* Memory that is freed when the program ends, or the line of `spate run`. */
extern struct pool cli_pool;

/* Adds this rank to the message of a failure, as the library does in its own. */
spate_status cli_name_rank(spate_status status);

#define CLI_ARRAY(array, count) cli_name_rank(HOST_ARRAY(&cli_pool, array, count))

/* Output. Only rank 0 is heard, so every rank can make the same calls. */

/* The report for a person; silent under --json. An argument's control characters, line ends too,
 * are printed as '?'. */
void cli_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The ranks, their device and their threads. A second call replaces what the first gave. */
void cli_report_place(struct cli *cli);

/* Where validation covers only a part of a result, this says which: in a line, and as `checked`. */
void cli_report_checks(struct cli *cli, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A JSON string of a user's text, with U+FFFD for each byte that is not UTF-8; null for NULL. */
json_t *cli_json_text(const char *text);

/* Each sets a key of `object`, which is cli->report or a part of it. A NULL key appends to an
 * array. */
void report_integer(json_t *object, const char *key, int64_t value);
void report_count(json_t *object, const char *key, uint64_t value);
void report_real(json_t *object, const char *key, double value); /* null unless finite */
void report_flag(json_t *object, const char *key, bool value);
void report_text(json_t *object, const char *key, const char *text);

/* Each adds an empty part and lends it. */
json_t *report_object(json_t *parent, const char *key);
json_t *report_array(json_t *object, const char *key);

/* Local. Makes a new JSON value. */
typedef spate_status (*item_maker)(void *user, uint64_t index, json_t **item);

/* Adds a long array to cli->report. Its items are made one at a time, as they are printed after
 * `run` has returned, so what they are made from must outlast it. */
void report_list(const char *key, uint64_t count, item_maker make, void *user);
