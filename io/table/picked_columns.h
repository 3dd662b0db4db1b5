/* The columns that the user has picked for tables other than the graph's own. */
#pragma once

#include "base/team.h"

/* Local. Both texts are copied into the pool, which must last as long as the team. NULL for
 * `columns` takes an earlier choice back. */
spate_status pick_columns(struct team *team, struct pool *pool, const char *path,
                          const char *columns);

/* Local. The latest for this file under any name, or NULL. */
const char *picked_columns_of(const struct team *team, const char *path);
