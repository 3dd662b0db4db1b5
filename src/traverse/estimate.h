/* What a rank needs to load a graph, search it, validate the result and write it. */
#ifndef SRC_TRAVERSE_ESTIMATE_H
#define SRC_TRAVERSE_ESTIMATE_H

#include "partition/graph/footprint.h"
#include "spate/estimate.h"
#include "src/traverse/searcher.h"

/* Local. The fullest rank's peak on the device. */
spate_status estimate_device_bytes(const struct team *team, const struct graph_shape *shape,
                                   uint32_t ranks, uint64_t *bytes);

/* Local. The fewest ranks that would do with this much each, or 0 if none would. */
spate_status estimate_fewest_ranks(const struct team *team, const struct graph_shape *shape,
                                   uint64_t room, uint32_t *ranks);

/* Collective. What is known of a graph's shape without reading its edges. */
spate_status estimate_shape(spate_graph *graph, spate_direction direction,
                            struct graph_shape *shape);

/* Collective. Refuses a graph that will not fit on this many ranks, before anything large is
 * allocated. The error gives the bytes needed, the bytes free and a rank count that would do. */
spate_status check_graph_fits(spate_graph *graph, spate_direction direction, uint32_t ranks);

#endif
