/* path --all */
#pragma once

#include "src/cli/query.h"

/* Collective, after cli_load. Finds all shortest paths to the target, and reports on them. */
spate_status cli_find_all_paths(struct cli *cli, const spate_sssp_options *weighted,
                                spate_vertex target, bool *is_reached);
