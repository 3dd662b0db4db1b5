/* What the commands on genomes share. */
#pragma once

#include "src/cli/cli.h"

/* Which files to read and how to hash them. */
extern const struct cli_option genome_options[];

/* Those options, with the command's arguments as the paths. */
spate_sketch_options genome_inputs(const struct cli *cli);

/* Describes cli->sketches, in words and in JSON. */
void report_sketches(struct cli *cli);

/* The same for the first argument, and with `each` for every sketch in it. */
spate_status describe_sketch_file(struct cli *cli, bool each);
