/* What `path --pairs` adds to `path`. */
#pragma once

#include "src/cli/query.h"

/* The two steps of cli_ask for `path --pairs`. */
spate_status cli_read_pairs(struct cli *cli, struct asking *asking, const char *path);
spate_status cli_route_pairs(struct cli *cli, struct asking *asking, bool weighted);
