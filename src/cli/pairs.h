/* What `path --pairs` adds to `path`. */
#pragma once

#include "src/cli/query.h"

/* Collective. The whole command, for the table of pairs at `path`. */
spate_status cli_route_pairs(struct cli *cli, const char *path, bool weighted);
