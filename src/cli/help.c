/* --help, from the tables that the commands are parsed with. */
#include <stdio.h>
#include <string.h>

#include "src/cli/frame.h"

enum { PAGE_WIDTH = 100, HELP_COLUMN = 30 };

/* The cursor is at `indent`, where each further line also starts. */
static void print_wrapped(const char *text, int indent) {
  int column = indent;
  while (*text) {
    int length = (int)strcspn(text, " \n");
    if (column > indent && column + 1 + length > PAGE_WIDTH)
      column = printf("\n%*s", indent, "") - 1;
    column += printf("%s%.*s", column > indent ? " " : "", length, text);
    text += length;
    if (*text && *text++ == '\n')
      column = printf("\n%*s", indent, "") - 1;
  }
  putchar('\n');
}

static void print_option(const struct cli_option *option) {
  const char *value = option->placeholder ? option->placeholder : option->target.choices;
  int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
  column += printf("--%s%s%s", option->name, value ? " " : "", value ? value : "");
  if (column + 2 > HELP_COLUMN)
    column = printf("\n") - 1;
  printf("%*s", HELP_COLUMN - column, "");
  print_wrapped(option->help, HELP_COLUMN);
}

static void print_options(const char *heading, const struct cli_option *table) {
  for (const struct cli_option *option = table; option && option->name; option++) {
    if (option->target.type == OPTION_GROUP)
      continue;
    if (heading)
      printf("\n%s:\n", heading);
    heading = NULL;
    print_option(option);
  }
  for (const struct cli_option *option = table; option && option->name; option++)
    if (option->target.type == OPTION_GROUP)
      print_options(option->name, option->target.group);
}

static void print_example(const char *lines) {
  for (struct text rest = whole_text(lines); rest.start;) {
    struct text line = text_take(&rest, '\n');
    printf("  %.*s\n", (int)line.length, line.start);
  }
}

void print_command_help(const struct command *command) {
  printf("Usage: spate %s%s%s [OPTION...]\n\n", command->name, *command->usage ? " " : "",
         command->usage);
  print_wrapped(command->summary, 0);
  if (command->details) {
    putchar('\n');
    print_wrapped(command->details, 0);
  }
  print_options("Options", command->options);
  print_options("Common options", common_options);
  printf("\nExample:\n");
  print_example(command->example);
}

void print_overview(const char *family) {
  printf("Usage: spate COMMAND [ARGUMENT...] [OPTION...]\n\n"
         "Searches graphs and compares genomes on GPUs or CPUs, alone or under mpirun or srun.\n\n"
         "Commands:\n");
  const char *example = "spate generate kron --scale 20 -o kron.h5\n"
                        "mpirun -np 4 spate bfs kron.h5 --source 1 --validate -o depths.tsv";
  for (const struct command *const *command = all_commands(); *command; command++) {
    if (family && !is_in_family(*command, family))
      continue;
    print_wrapped((*command)->summary, printf("  %-19s", (*command)->name));
    if (family)
      example = (*command)->example;
  }
  printf("\n'spate COMMAND --help' describes a command, and 'spate --version' prints the version.\n"
         "Exit status: 0 done, 2 bad usage or input, 1 any other failure.\n\nExample:\n");
  print_example(example);
}
