/* Where our own file keeps the parallel edges that its arcs cannot stand for: with masks those that
 * weigh more, and with numbered kinds all but one. */
#pragma once

#include "partition/graph/edge_source.h"

struct parallel_names {
  const char *group;
  const char *arcs;
  const char *targets;
  const char *kinds;
  const char *weights;
};

static inline const struct parallel_names *parallel_names_of(const struct edge_source *source) {
  static const struct parallel_names names[] = {
      {"heavier", "heavier/arcs", "heavier/targets", "heavier/kinds", "heavier/weights"},
      {"parallel", "parallel/arcs", "parallel/targets", "parallel/kinds", "parallel/weights"}};
  return &names[source->numbers_kinds];
}
