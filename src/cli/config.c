/* --config FILE. A key above the first section serves every command that has that option; one in a
 * section such as [bench bfs] serves that command alone, and wins. */
#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "src/cli/frame.h"

enum { NAME_BYTES = 64, LINE_BYTES = 1 << 16 };

/* Where an option was first set: above the sections, or in those of the command. */
struct entry {
  int line; /* 0 if it was not */
  int section_line;
  const char *value;
};

struct setting {
  const char *section;
  const char *key;
  const char *value;
  int line;
  int section_line;
  struct setting *next;
};

/* For the lines of `spate run`, as the file may be a pipe, or change meanwhile. */
static struct {
  const char *path;
  struct setting *settings;
  struct option_set from_command_line;
  struct option_set given; /* there or in the file */
} kept;

struct config {
  const struct command *command;
  const char *path;
  FILE *file;
  int line;
  char *whole;      /* the line */
  const char *head; /* inih's copy of its start */
  struct option_set from_command_line;
  struct option_set options;             /* of the command */
  int section_line;                      /* of the latest heading */
  struct entry entries[2][MOST_OPTIONS]; /* those of its sections second */
  struct setting **next_setting;
  spate_status status;
};

static int read_character(FILE *file) {
  int c = getc(file);
  if (c != '\r')
    return c;
  c = getc(file);
  if (c != '\n')
    (void)ungetc(c, file);
  return '\n';
}

/* Drops the indent, which inih would read as a continued value, and comments. inih has room for
 * only 200 bytes, so it gets the line's start, and take_entry finds the value in the whole. */
static char *read_line(char *head, int size, void *stream) {
  struct config *config = stream;
  char *line = config->whole;
  int length = 0;
  int c = 0;
  bool in_comment = false;
  config->line++;
  while (config->status == SPATE_OK && (c = read_character(config->file)) != EOF && c != '\n') {
    in_comment |=
        (c == '#' || c == ';') && (length == 0 || isspace((unsigned char)line[length - 1]));
    if (c == '\0')
      config->status = CLI_MISUSE("%s is not plain text; save it as UTF-8", config->path);
    else if (in_comment || (length == 0 && isspace(c)))
      continue;
    else if (length < LINE_BYTES)
      line[length++] = (char)c;
    else
      config->status = CLI_MISUSE("%s:%d: the line is longer than %d bytes", config->path,
                                  config->line, LINE_BYTES);
  }
  while (length > 0 && isspace((unsigned char)line[length - 1]))
    length--;
  line[length] = '\0';
  (void)snprintf(head, (size_t)size - 1, "%s", line);
  config->head = head;
  if (*line == '[')
    config->section_line = config->line;
  return config->status != SPATE_OK || (c == EOF && length == 0) ? NULL : head;
}

/* So that Max_Depth and --max-depth both mean max-depth. */
static void normalise(const char *typed, char name[NAME_BYTES]) {
  (void)snprintf(name, NAME_BYTES, "%s", typed + strspn(typed, "- "));
  for (size_t length = strlen(name); length > 0 && name[length - 1] == ' ';)
    name[--length] = '\0';
  for (char *c = name; *c; c++)
    *c = (char)(*c == '_' ? '-' : tolower((unsigned char)*c));
}

static bool is_known(const struct command *owner, const char *name) {
  if (strcmp(name, "config") == 0 || strcmp(name, "help") == 0)
    return false;
  for (const struct command *const *command = all_commands(); *command; command++) {
    struct option_set set;
    collect_options(*command, &set);
    if ((!owner || owner == *command) && find_option(&set, name))
      return true;
  }
  return false;
}

/* Even keys that add up do not do so across two sections, which would run two jobs as one. */
static spate_status check_repeat(const struct config *config, const struct cli_option *option,
                                 const struct entry *first, const char *what, const char *value) {
  bool differs = false;
  if (adds_up(option) && first->section_line != config->section_line)
    return CLI_MISUSE(
        "%s is '%s', but line %d gave '%s' in another section; values add up only within one", what,
        value, first->line, first->value);
  if (!adds_up(option))
    TRY(compare_values(option, what, first->value, value, &differs));
  if (differs)
    return CLI_MISUSE("%s is '%s', but line %d gave '%s'", what, value, first->line, first->value);
  return SPATE_OK;
}

static spate_status apply_entry(struct config *config, const char *section, const char *key,
                                const char *value) {
  char name[NAME_BYTES];
  normalise(section, name);
  const struct command *owner = find_command(name);
  if (*section && !owner)
    return CLI_MISUSE("%s:%d: the section [%s] is not the name of a command", config->path,
                      config->line, section);
  normalise(key, name);
  if (!is_known(owner, name))
    return CLI_MISUSE("%s:%d: unknown key '%s'; keys are the long options of %s", config->path,
                      config->line, key, owner ? owner->name : "the commands");
  size_t index = 0;
  while (index < config->options.count && strcmp(config->options.options[index]->name, name) != 0)
    index++;
  if (index == config->options.count || (owner && owner != config->command))
    return SPATE_OK;
  const struct cli_option *option = config->options.options[index];
  struct entry *first = &config->entries[owner != NULL][index];
  bool is_first = !first->line;
  char what[ERROR_MESSAGE_BYTES / 2];
  (void)snprintf(what, sizeof what, "%s:%d: %s", config->path, config->line, name);
  if (is_first)
    *first = (struct entry){config->line, config->section_line, value};
  else
    TRY(check_repeat(config, option, first, what, value));
  /* A line leaves to the run what that was given, unless the line's own section is nearer. */
  if (find_option(&config->from_command_line, name) ||
      find_option(owner ? &kept.from_command_line : &kept.given, name))
    return SPATE_OK;
  if (is_first)
    clear_option(option);
  return set_option(option, what, value);
}

static const char *unquoted(char *value) {
  value += strspn(value, " \t");
  size_t length = strlen(value);
  if (length < 2 || !strchr("\"'", value[0]) || value[length - 1] != value[0])
    return value;
  value[length - 1] = '\0';
  return value + 1;
}

static spate_status keep_and_apply(struct config *config, const char *section, const char *key,
                                   const char *value) {
  struct setting *setting;
  TRY(CLI_ARRAY(setting, 1));
  *setting = (struct setting){.line = config->line, .section_line = config->section_line};
  TRY(text_copy(&cli_pool, whole_text(section), &setting->section));
  TRY(text_copy(&cli_pool, whole_text(key), &setting->key));
  TRY(text_copy(&cli_pool, whole_text(value), &setting->value));
  *config->next_setting = setting;
  config->next_setting = &setting->next;
  return apply_entry(config, section, key, setting->value);
}

static int take_entry(void *user, const char *section, const char *key, const char *value) {
  struct config *config = user;
  config->status =
      keep_and_apply(config, section, key, unquoted(config->whole + (value - config->head)));
  return 1;
}

spate_status read_config(const struct command *command, const char *path) {
  struct config config = {.command = command, .path = path, .next_setting = &kept.settings};
  TRY(CLI_ARRAY(config.whole, LINE_BYTES + 1));
  config.file = fopen(path, "re");
  if (!config.file)
    return CLI_MISUSE("%s: %s", path, strerror(errno));
  collect_options(command, &config.options);
  config.from_command_line = *given_options();
  int bad_line = ini_parse_stream(read_line, &config, take_entry, &config);
  if (ferror(config.file))
    config.status = CLI_MISUSE("%s: %s", path, strerror(errno));
  else if (bad_line != 0)
    config.status = CLI_MISUSE("%s:%d: expected 'key = value' or '[command]'", path, bad_line);
  (void)fclose(config.file);
  kept.path = path;
  kept.from_command_line = config.from_command_line;
  kept.given = *given_options();
  return config.status;
}

spate_status repeat_config(const struct command *command) {
  struct config config = {
      .command = command, .path = kept.path, .from_command_line = *given_options()};
  collect_options(command, &config.options);
  for (const struct setting *setting = kept.settings; setting; setting = setting->next) {
    config.line = setting->line;
    config.section_line = setting->section_line;
    TRY(apply_entry(&config, setting->section, setting->key, setting->value));
  }
  return SPATE_OK;
}
