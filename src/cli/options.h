/* Options are rows of a table that ends in {NULL}. A row points at the variable to set, whose
 * initial value is the default, and serves the command line, --config and --help alike.
 * A placeholder of FILE, SKETCHES or GRAPH.h5 marks a path. Ranks may spell it differently,
 * and no output may replace it. */
#pragma once

#include "io/text.h"

struct text_list {
  const char **items;
  size_t count;
};

enum option_type {
  OPTION_FLAG,
  OPTION_TEXT,
  OPTION_LIST,
  OPTION_REPEATED,
  OPTION_JOINED,
  OPTION_U32,
  OPTION_U64,
  OPTION_REAL,
  OPTION_CHOICE,
  OPTION_GROUP,
};

struct option_target {
  enum option_type type;
  void *variable;
  uint64_t least, most;
  double lowest, highest;
  const char *choices;
  const struct cli_option *group;
};

struct cli_option {
  const char *name; /* the long option, or a group's heading */
  struct option_target target;
  const char *placeholder; /* NULL for flags and choices */
  const char *help;
  char letter;
  bool required;
  bool is_further_table; /* an output beside --output, which is checked as that is */
};

/* clang-format off */
#define POINTER_TO(type, pointer) _Generic(pointer, __typeof__(type) *: (pointer))

#define FLAG_OPTION(flag) .target = {OPTION_FLAG, .variable = POINTER_TO(bool, flag)}
#define TEXT_OPTION(text) .target = {OPTION_TEXT, .variable = POINTER_TO(const char *, text)}
/* Takes `--source A B` and `--source A --source B`. */
#define LIST_OPTION(list) .target = {OPTION_LIST, .variable = POINTER_TO(struct text_list, list)}
/* Takes only `--avoid A --avoid B`. */
#define REPEATED_OPTION(list) \
  .target = {OPTION_REPEATED, .variable = POINTER_TO(struct text_list, list)}
/* Takes `--allow A --allow B` as `--allow A,B`. */
#define JOINED_OPTION(text) .target = {OPTION_JOINED, .variable = POINTER_TO(const char *, text)}
#define U32_OPTION(number, from, to) \
  .target = {OPTION_U32, .variable = POINTER_TO(uint32_t, number), .least = (from), .most = (to)}
#define U64_OPTION(number, from, to) \
  .target = {OPTION_U64, .variable = POINTER_TO(uint64_t, number), .least = (from), .most = (to)}
#define REAL_OPTION(real, from, to) \
  .target = {OPTION_REAL, .variable = POINTER_TO(double, real), .lowest = (from), .highest = (to)}
/* Sets an int or an enum to the word's place, from 0, in a list such as "auto|cuda|cpu". */
#define CHOICE_OPTION(index, words) .target = {OPTION_CHOICE, .variable = (index), .choices = (words)}
/* A whole row, {OPTION_GROUP_ROW("Reading graphs", table)}, for a table that commands share. */
#define OPTION_GROUP_ROW(heading, table) .name = (heading), .target = {OPTION_GROUP, .group = (table)}
/* clang-format on */

/* Whether the command line or the configuration file set this long option. */
bool cli_given(const char *name);

/* The first of "name|name|..." that was, or NULL. */
const char *cli_first_given(const char *names);

/* Strict parsers, for arguments too. `what` names the text in an error, as in "--scale". */
spate_status cli_parse_whole(const char *what, const char *text, uint64_t least, uint64_t most,
                             uint64_t *value);
spate_status cli_parse_choice(const char *what, const char *text, const char *choices, int *index);
/* Sets a bit for each choice in an option's list, which may be NULL. */
spate_status cli_parse_choices(const char *what, const char *list, const char *choices,
                               uint32_t *bits);

/* A word's place among the choices, in any letter case, or -1; and the word at a place. */
int cli_choice_index(const char *choices, struct text word);
struct text cli_choice_at(const char *choices, int index);
