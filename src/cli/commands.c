/* The list of commands, which their files fill before main runs. */
#include <assert.h>
#include <string.h>

#include "src/cli/frame.h"

enum { MOST_COMMANDS = 32 };

static const struct command *commands[MOST_COMMANDS + 1];
static size_t command_count;

void cli_register(const struct command *command) {
  assert(command_count < MOST_COMMANDS);
  size_t place = command_count++;
  for (; place > 0 && strcmp(commands[place - 1]->name, command->name) > 0; place--)
    commands[place] = commands[place - 1];
  commands[place] = command;
}

const struct command *const *all_commands(void) {
  return commands;
}

const struct command *find_command(const char *name) {
  for (size_t i = 0; i < command_count; i++)
    if (strcmp(commands[i]->name, name) == 0)
      return commands[i];
  return NULL;
}

bool is_in_family(const struct command *command, const char *family) {
  size_t length = strlen(family);
  return strncmp(command->name, family, length) == 0 && command->name[length] == ' ';
}
