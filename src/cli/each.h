/* What --each adds to `bfs` and `sssp`, and the --values that `centrality` takes too. */
#pragma once

#include "src/cli/query.h"

extern const struct cli_option value_options[];
extern const struct cli_option each_options[]; /* those, and --graph-shards */

/* Collective, after cli_open_query. Gives NULL without --values. */
spate_status cli_read_values(struct cli *cli, const spate_values **values);

/* Local. Refuses the options that need --each, or with it those that have no use. */
spate_status cli_check_each(bool each, bool nearest);

/* Collective, after cli_open_query. Loads, searches and reports. `weighted` is NULL for hops. */
spate_status cli_search_each(struct cli *cli, const spate_sssp_options *weighted);
