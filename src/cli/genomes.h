/* What the commands on genomes share. */
#pragma once

#include "src/cli/cli.h"

/* Which files to read and how to hash them. */
extern const struct cli_option genome_options[];

/* Those options, with the command's arguments as the paths. */
spate_sketch_options genome_inputs(const struct cli *cli);

/* Describes a collection, in words and in JSON. */
void report_sketches(struct cli *cli, const spate_sketches *sketches);

/* The same for a file, and with `each` for every sketch in it. */
spate_status describe_sketch_file(struct cli *cli, const char *path, bool each);
