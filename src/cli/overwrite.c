/* An output must not replace what the command reads, or another of its outputs. */
#include <stdlib.h>
#include <string.h>

#include "io/output_file.h"
#include "src/cli/frame.h"

static spate_status protect(struct text_list inputs, const char *output) {
  for (size_t i = 0; i < inputs.count; i++)
    if (output_would_replace(output, inputs.items[i]))
      return CLI_MISUSE(OUTPUT_IS_INPUT, is_standard_output(output) ? inputs.items[i] : output);
  return SPATE_OK;
}

/* Once standard output is reserved for the report, /dev/stdout would name the log. */
static spate_status resolve_standard_output(const char **output) {
  static char path[PATH_MAX];
  if (is_standard_output(*output))
    leave_standard_output_to_table();
  if (is_standard_output(*output) || !output_would_replace(*output, "/dev/stdout"))
    return SPATE_OK;
  if (!realpath(*output, path))
    return CLI_MISUSE("cannot write %s: it is not a regular file; -o - writes to standard output",
                      *output);
  *output = path;
  return SPATE_OK;
}

static spate_status spare_reports(const char *output) {
  if (is_standard_output(output) || output_would_replace("-", output))
    return CLI_MISUSE("cannot write %s: standard output has the reports; name another file",
                      output);
  return SPATE_OK;
}

static bool are_one_file(const char *one, const char *other) {
  if (is_standard_output(other))
    return is_standard_output(one) || output_would_replace(other, one);
  return is_standard_output(one) ? output_would_replace(one, other)
                                 : output_places_match(one, other);
}

static spate_status protect_from(const struct cli *cli, const struct cli_option *option) {
  const struct option_set *given = given_options();
  const char **output = option->target.variable;
  TRY(cli->is_line ? spare_reports(*output) : resolve_standard_output(output));
  for (size_t i = 0; i < given->count; i++) {
    const struct cli_option *other = given->options[i];
    if (other == option || !takes_paths(other))
      continue;
    struct text_list paths = texts_of(&other->target);
    if (!is_output(other))
      TRY(protect(paths, *output));
    else if (are_one_file(*output, paths.items[0]))
      return CLI_MISUSE("--%s and --%s would both write %s; give each a file of its own",
                        option->name, other->name,
                        is_standard_output(*output) ? "standard output" : *output);
  }
  return cli->command->works_in_place ? SPATE_OK : protect(cli->arguments, *output);
}

spate_status protect_inputs(const struct cli *cli) {
  const struct option_set *given = given_options();
  for (size_t i = 0; i < given->count; i++)
    if (is_output(given->options[i]))
      TRY(protect_from(cli, given->options[i]));
  return SPATE_OK;
}
