/* What `path --pairs` adds to `path`. */
#pragma once

#include "src/cli/query.h"

extern const struct cli_option pair_options[];

/* Collective. The whole command, for the table of pairs at `path`. `weighted` is NULL for hops. */
spate_status cli_route_pairs(struct cli *cli, const char *path, const spate_sssp_options *weighted);
