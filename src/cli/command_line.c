/* Reads a command's words with popt. */
#include <popt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/cli/frame.h"

struct parser {
  struct cli *cli;
  struct option_set set;
  struct text_list *open_list;           /* of the option just read, if it takes further words */
  struct text_list *last_list;           /* the list that took the latest word */
  struct text_list values[MOST_OPTIONS]; /* as typed */
};

static spate_status take_word(struct parser *parser, const char *word) {
  parser->last_list = parser->open_list;
  return append_text(parser->open_list ? parser->open_list : &parser->cli->arguments, word);
}

static spate_status take_option(struct parser *parser, int index, const char *value) {
  const struct cli_option *option = parser->set.options[index];
  struct text_list *earlier = &parser->values[index];
  char what[64];
  (void)snprintf(what, sizeof what, "--%s", option->name);
  parser->open_list = option->target.type == OPTION_LIST ? option->target.variable : NULL;
  if (option->target.type == OPTION_FLAG || option->target.type == OPTION_LIST)
    return set_option(option, what, value ? value : "true");
  for (size_t i = 0; i < earlier->count; i++)
    if (strcmp(earlier->items[i], value) == 0)
      return SPATE_OK;
  bool differs = false;
  if (earlier->count && !adds_up(option))
    TRY(compare_values(option, what, earlier->items[0], value, &differs));
  if (differs)
    return CLI_MISUSE("%s takes one value, but was given '%s' and then '%s'", what,
                      earlier->items[0], value);
  TRY(set_option(option, what, value));
  return append_text(earlier, value);
}

static spate_status take_all(struct parser *parser, poptContext popt) {
  int found;
  while ((found = poptGetNextOpt(popt)) >= 0) {
    char *value = poptGetOptArg(popt);
    spate_status status =
        found == 0 ? take_word(parser, value) : take_option(parser, found - 1, value);
    free(value);
    TRY(status);
  }
  if (found == -1)
    return SPATE_OK;
  return CLI_MISUSE("%s: %s; see 'spate %s --help'", poptBadOption(popt, 0), poptStrerror(found),
                    parser->cli->command->name);
}

static spate_status check_arguments(struct parser *parser) {
  const struct command *command = parser->cli->command;
  struct text_list *arguments = &parser->cli->arguments;
  if (parser->cli->is_line)
    return arguments->count ? CLI_MISUSE("unexpected argument '%s'; a line has a command and its "
                                         "options, and names no graph",
                                         arguments->items[0])
                            : SPATE_OK;
  /* In `--source 1 2 GRAPH` the list took a word too many. */
  if (arguments->count < command->least_arguments && parser->last_list)
    TRY(append_text(arguments, parser->last_list->items[--parser->last_list->count]));
  if (arguments->count < command->least_arguments)
    return CLI_MISUSE("an argument is missing; usage: spate %s %s", command->name, command->usage);
  if (arguments->count > command->most_arguments)
    return CLI_MISUSE("unexpected argument '%s'; usage: spate %s %s",
                      arguments->items[command->most_arguments], command->name, command->usage);
  return SPATE_OK;
}

static spate_status check_required(const struct parser *parser) {
  const struct command *command = parser->cli->command;
  for (size_t i = 0; i < parser->set.count; i++) {
    const struct cli_option *option = parser->set.options[i];
    if (option->required && !cli_given(option->name))
      return CLI_MISUSE("--%s is missing; usage: spate %s %s", option->name, command->name,
                        command->usage);
  }
  return SPATE_OK;
}

spate_status parse_command_line(struct cli *cli, int count, const char **words) {
  struct parser parser = {.cli = cli};
  collect_options(cli->command, &parser.set);
  if (cli->command->timeout_seconds > 0)
    common.context.timeout_seconds = cli->command->timeout_seconds;
  struct poptOption table[MOST_OPTIONS + 1] = {0};
  for (size_t i = 0; i < parser.set.count; i++) {
    const struct cli_option *option = parser.set.options[i];
    table[i] = (struct poptOption){.longName = option->name,
                                   .shortName = option->letter,
                                   .argInfo = option->target.type == OPTION_FLAG ? POPT_ARG_NONE
                                                                                 : POPT_ARG_STRING,
                                   .val = (int)i + 1};
  }
  poptContext popt = poptGetContext("spate", count, words, table, POPT_CONTEXT_ARG_OPTS);
  spate_status status = take_all(&parser, popt);
  poptFreeContext(popt);
  if (status != SPATE_OK || common.help)
    return status;
  if (common.config)
    TRY(cli->is_line ? repeat_config(cli->command) : read_config(cli->command, common.config));
  TRY(check_arguments(&parser));
  TRY(check_required(&parser));
  return protect_inputs(cli);
}

/* popt knows no comments, and lets a quote stay open. So the line is cut at each # after a blank,
 * and a dot put there: if that comes out as a word of its own, the # was not quoted. */
spate_status split_words(struct text line, struct text_list *words) {
  char *text;
  TRY(CLI_ARRAY(text, line.length + sizeof "  #"));
  (void)sprintf(text, " %.*s #", (int)line.length, line.start);
  for (char *mark = text; (mark = strchr(mark + 1, '#'));) {
    if (!is_blank(mark[-1]))
      continue;
    char next = mark[1];
    int count;
    const char **items;
    memcpy(mark, ".", 2);
    if (poptParseArgvString(text, &count, &items) != 0)
      return FAIL(SPATE_ERROR_MEMORY, "out of host memory for the words of a line");
    mark[0] = '#';
    mark[1] = next;
    bool is_end = strcmp(items[count - 1], ".") == 0;
    spate_status status = SPATE_OK;
    for (int i = 0; is_end && status == SPATE_OK && i < count - 1; i++)
      status = append_text(words, items[i]);
    free((void *)items);
    if (is_end)
      return status;
  }
  return CLI_MISUSE(
      "a quote is not closed, or the line ends in a backslash; a query takes one line");
}
