/* An output must not replace what the command reads. */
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

spate_status protect_inputs(const struct cli *cli) {
  const struct option_set *given = given_options();
  const struct cli_option *option = find_option(given, "output");
  if (!option)
    return SPATE_OK;
  const char **variable = option->target.variable;
  TRY(cli->is_line ? spare_reports(*variable) : resolve_standard_output(variable));
  const char *output = *variable;
  for (size_t i = 0; i < given->count; i++)
    if (given->options[i] != option && takes_paths(given->options[i]))
      TRY(protect(texts_of(&given->options[i]->target), output));
  return cli->command->works_in_place ? SPATE_OK : protect(cli->arguments, output);
}
