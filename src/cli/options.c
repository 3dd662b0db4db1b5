/* The common options, and how text becomes an option's value. */
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/team.h"
#include "src/cli/frame.h"

struct common_settings common = {.context = {.size = sizeof common.context,
                                             .timeout_seconds = SPATE_DEFAULT_TIMEOUT_SECONDS,
                                             .notice = print_notice,
                                             .stuck = job_abandon}};

const struct cli_option common_options[] = {
    {"backend", CHOICE_OPTION(&common.context.backend, "auto|cuda|cpu"), NULL,
     "where to compute; auto takes GPUs if every rank sees one"},
    {"exchange", CHOICE_OPTION(&common.context.exchange, "auto|nccl|mpi|peer"), NULL,
     "how ranks trade results; auto takes NCCL if each has a GPU to itself, and with peer, "
     "searches meet in each other's GPU memory, within one node"},
    {"threads", U32_OPTION(&common.context.threads, 1, 4096), "N",
     "threads per rank (default: OMP_NUM_THREADS, or the rank's share of its cores)"},
    {"host-rows-gb", REAL_OPTION(&common.host_rows_gb, 0, 1e6), "G",
     "the most of a rank's rows that may lie in host memory when its GPU is full, in 10^9 bytes; 0 "
     "refuses such a graph (default: the rank's share of what is free; estimate: 120)"},
    {"independent", FLAG_OPTION(&common.independent), NULL,
     "run each task that a launcher started as a job of its own"},
    {"columns-of", REPEATED_OPTION(&common.columns_of), "FILE=COLUMNS",
     "the columns to read from a list or table, by heading or number, as in trips.csv=o,d; may be "
     "repeated"},
    {"config", TEXT_OPTION(&common.config), "FILE",
     "read long options from an INI file; the command line wins"},
    {"timeout", REAL_OPTION(&common.context.timeout_seconds, 0.001, 1e9), "SECONDS",
     "end the job after waiting this long for another rank (default 1800; doctor: 60)"},
    {"json", FLAG_OPTION(&common.json), NULL, "print the report as one JSON object"},
    {"quiet", FLAG_OPTION(&common.quiet), NULL, "print no progress or warnings", .letter = 'q'},
    {"help", FLAG_OPTION(&common.help), NULL, "print this help", .letter = 'h'},
    {NULL},
};

static struct option_set given;

static void add_options(const struct cli_option *table, struct option_set *set) {
  for (const struct cli_option *option = table; option && option->name; option++) {
    assert(set->count < MOST_OPTIONS);
    if (option->target.type == OPTION_GROUP)
      add_options(option->target.group, set);
    else
      set->options[set->count++] = option;
  }
}

void collect_options(const struct command *command, struct option_set *set) {
  set->count = 0;
  add_options(command->options, set);
  add_options(common_options, set);
}

const struct cli_option *find_option(const struct option_set *set, const char *name) {
  for (size_t i = 0; i < set->count; i++)
    if (strcmp(set->options[i]->name, name) == 0)
      return set->options[i];
  return NULL;
}

const struct option_set *given_options(void) {
  return &given;
}

bool cli_given(const char *name) {
  return find_option(&given, name) != NULL;
}

const char *cli_first_given(const char *names) {
  for (size_t i = 0; i < given.count; i++)
    if (text_is_any(whole_text(given.options[i]->name), names))
      return given.options[i]->name;
  return NULL;
}

spate_status cli_parse_whole(const char *what, const char *text, uint64_t least, uint64_t most,
                             uint64_t *value) {
  char *end;
  errno = 0;
  uint64_t number = strtoull(text, &end, 10);
  if (!isdigit((unsigned char)*text) || *end || errno || number < least || number > most)
    return CLI_MISUSE("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", what,
                      least, most, text);
  *value = number;
  return SPATE_OK;
}

static spate_status parse_real(const char *what, const char *text, double lowest, double highest,
                               double *value) {
  char *end;
  double number = strtod(text, &end);
  if (end == text || *end || !(number >= lowest && number <= highest))
    return CLI_MISUSE("%s takes a number from %g to %g, not '%s'", what, lowest, highest, text);
  *value = number;
  return SPATE_OK;
}

int cli_choice_index(const char *choices, struct text word) {
  struct text rest = whole_text(choices);
  for (int index = 0; rest.start; index++)
    if (text_equals_any_case(word, text_take(&rest, '|')))
      return index;
  return -1;
}

struct text cli_choice_at(const char *choices, int index) {
  struct text rest = whole_text(choices);
  for (; index > 0; index--)
    text_take(&rest, '|');
  return text_take(&rest, '|');
}

spate_status cli_parse_choice(const char *what, const char *text, const char *choices, int *index) {
  *index = cli_choice_index(choices, whole_text(text));
  return *index < 0 ? CLI_MISUSE("%s takes one of %s, not '%s'", what, choices, text) : SPATE_OK;
}

spate_status cli_parse_choices(const char *what, const char *list, const char *choices,
                               uint32_t *bits) {
  char *names;
  if (!list)
    return SPATE_OK;
  TRY(CLI_ARRAY(names, strlen(list) + 1));
  memcpy(names, list, strlen(list) + 1);
  for (const char *name; (name = strtok_r(NULL, ", ", &names));) {
    int bit;
    TRY(cli_parse_choice(what, name, choices, &bit));
    *bits |= 1U << bit;
  }
  return *bits ? SPATE_OK : CLI_MISUSE("%s names no %s", what, what + strlen("--"));
}

spate_status append_text(struct text_list *list, const char *text) {
  bool is_full = (list->count & (list->count - 1)) == 0; /* lists double */
  if (is_full)
    TRY(HOST_RESIZE(&cli_pool, list->items, 2 * list->count + 1));
  return text_copy(&cli_pool, whole_text(text), &list->items[list->count++]);
}

static spate_status join_text(const char *text, const char **joined) {
  const char *earlier = *joined ? *joined : "";
  char *both;
  size_t size = strlen(earlier) + strlen(text) + 2;
  TRY(CLI_ARRAY(both, size));
  (void)snprintf(both, size, "%s%s%s", earlier, *earlier ? "," : "", text);
  *joined = both;
  return SPATE_OK;
}

static spate_status set_flag(const char *what, const char *text, bool *flag) {
  int word;
  TRY(cli_parse_choice(what, text, "true|false|yes|no|on|off|1|0", &word));
  *flag = word % 2 == 0;
  return SPATE_OK;
}

static spate_status set_u32(const char *what, const char *text,
                            const struct option_target *target) {
  uint64_t number;
  TRY(cli_parse_whole(what, text, target->least, target->most, &number));
  *(uint32_t *)target->variable = (uint32_t)number;
  return SPATE_OK;
}

static spate_status set_value(const struct option_target *target, const char *what,
                              const char *text) {
  if (!*text)
    return CLI_MISUSE("%s has an empty value", what);
  switch (target->type) {
  case OPTION_FLAG:
    return set_flag(what, text, target->variable);
  case OPTION_LIST:
  case OPTION_REPEATED:
    return append_text(target->variable, text);
  case OPTION_JOINED:
    return join_text(text, target->variable);
  case OPTION_U32:
    return set_u32(what, text, target);
  case OPTION_U64:
    return cli_parse_whole(what, text, target->least, target->most, target->variable);
  case OPTION_REAL:
    return parse_real(what, text, target->lowest, target->highest, target->variable);
  case OPTION_CHOICE:
    return cli_parse_choice(what, text, target->choices, target->variable);
  default:
    return text_copy(&cli_pool, whole_text(text), target->variable);
  }
}

spate_status set_option(const struct cli_option *option, const char *what, const char *text) {
  if (!cli_given(option->name)) {
    given.options[given.count++] = option;
    clear_option(option);
  }
  return set_value(&option->target, what, text);
}

struct text_list texts_of(const struct option_target *target) {
  if (target->type == OPTION_LIST || target->type == OPTION_REPEATED)
    return *(struct text_list *)target->variable;
  const char **text = target->variable;
  return (struct text_list){text, *text != NULL};
}

uint64_t hash_of_texts(struct text_list texts) {
  uint64_t hash = 0;
  for (size_t i = 0; i < texts.count; i++)
    hash = HASH_OF(hash, hash_of_text(texts.items[i]));
  return hash;
}

uint64_t hash_of_value(const struct option_target *target) {
  switch (target->type) {
  case OPTION_FLAG:
    return *(bool *)target->variable;
  case OPTION_U32:
  case OPTION_CHOICE:
    return *(uint32_t *)target->variable;
  case OPTION_U64:
    return *(uint64_t *)target->variable;
  case OPTION_REAL:
    return hash_of_real(*(double *)target->variable);
  default:
    return hash_of_texts(texts_of(target));
  }
}

spate_status compare_values(const struct cli_option *option, const char *what, const char *one,
                            const char *other, bool *differ) {
  struct option_target targets[] = {option->target, option->target};
  for (int i = 0; i < 2; i++) {
    struct text_list *value; /* no type of option is larger */
    TRY(CLI_ARRAY(value, 1));
    targets[i].variable = value;
    TRY(set_value(&targets[i], what, i ? other : one));
  }
  *differ = hash_of_value(&targets[0]) != hash_of_value(&targets[1]);
  return SPATE_OK;
}

static size_t value_bytes(enum option_type type) {
  static const size_t bytes[] = {[OPTION_FLAG] = sizeof(bool),
                                 [OPTION_TEXT] = sizeof(const char *),
                                 [OPTION_LIST] = sizeof(struct text_list),
                                 [OPTION_REPEATED] = sizeof(struct text_list),
                                 [OPTION_JOINED] = sizeof(const char *),
                                 [OPTION_U32] = sizeof(uint32_t),
                                 [OPTION_U64] = sizeof(uint64_t),
                                 [OPTION_REAL] = sizeof(double),
                                 [OPTION_CHOICE] = sizeof(int),
                                 [OPTION_GROUP] = 0};
  return bytes[type];
}

void save_options(const struct command *command, struct saved_options *saved) {
  given.count = 0;
  collect_options(command, &saved->set);
  for (size_t i = 0; i < saved->set.count; i++) {
    const struct option_target *target = &saved->set.options[i]->target;
    memcpy(&saved->values[i], target->variable, value_bytes(target->type));
  }
}

bool has_changed(const struct saved_options *saved, size_t index) {
  const struct option_target *now = &saved->set.options[index]->target;
  struct option_target then = {now->type, .variable = (void *)&saved->values[index]};
  return hash_of_value(now) != hash_of_value(&then);
}

void restore_options(const struct saved_options *saved) {
  for (size_t i = 0; i < saved->set.count; i++) {
    const struct option_target *target = &saved->set.options[i]->target;
    memcpy(target->variable, &saved->values[i], value_bytes(target->type));
  }
}

bool takes_paths(const struct cli_option *option) {
  return option->placeholder &&
         text_is_any(whole_text(option->placeholder), "FILE|SKETCHES|GRAPH.h5");
}

bool is_output(const struct cli_option *option) {
  return option->is_further_table || strcmp(option->name, "output") == 0;
}

bool adds_up(const struct cli_option *option) {
  enum option_type type = option->target.type;
  return type == OPTION_LIST || type == OPTION_REPEATED || type == OPTION_JOINED;
}

void clear_option(const struct cli_option *option) {
  if (option->target.type == OPTION_JOINED)
    *(const char **)option->target.variable = NULL;
  else if (adds_up(option))
    *(struct text_list *)option->target.variable = (struct text_list){0};
}
