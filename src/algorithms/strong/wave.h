/* The waves of validation (kernels/strong/validate.h), run on the host. */
#pragma once

#include "base/team.h"
#include "kernels/strong/validate.h"

struct wave_plan {
  uint64_t vertices;
  const uint64_t *waits;       /* for this rank's team_share of the vertices */
  const struct wave_arc *arcs; /* any share of them */
  uint64_t arc_count;
};

/* Collective. If the wave does not pass all vertices, some rank gets one that it missed, and
 * otherwise NO_VERTEX. */
spate_status wave_run(struct team *team, const struct wave_plan *plan, stored_index *missed);
