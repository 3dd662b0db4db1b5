/* An edge source that reads a caller's arrays where they lie. */
#pragma once

#include "partition/graph/edge_source.h"
#include "partition/graph/view.h"
#include "partition/ranks/context.h"

enum { SOURCES_VIEW, TARGETS_VIEW, KINDS_VIEW, WEIGHTS_VIEW, VIEWS };

struct view_source {
  struct device *device;   /* the context's */
  struct device processor; /* for arrays on the host */
  struct view views[VIEWS];
  uint64_t entries;
};

/* Local. Opens the views, which the caller has described if they are given, and checks them. */
spate_status view_source_check(struct view_source *source, spate_context *context,
                               struct pool *pool);

/* Collective. Fills in all of `edges` but its name, vertices and symmetry. */
spate_status view_source_attach(struct view_source *source, struct team *team,
                                struct edge_source *edges);
