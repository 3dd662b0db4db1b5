/* Spate: distributed graph traversal and genome similarity on GPUs and CPUs.
 *
 * A *collective* call must be made by every rank of the context, with the same arguments unless
 * it says otherwise; it returns the same status and message on all of them. A *local* call
 * involves no other rank. Use a context, and all that was made from it, from one thread at a time.
 *
 * Structs that you fill start with their size and take their defaults from zero, so initialise
 * them with their _INIT macro; NULL stands for all defaults. Structs that the library fills are
 * handed out by pointer. A member named `unused` stands where padding would, so that the ranks can
 * compare their options byte for byte. */
#ifndef SPATE_H
#define SPATE_H

#include "spate/all_paths.h"
#include "spate/arrays.h"
#include "spate/bfs.h"
#include "spate/centrality.h"
#include "spate/columns.h"
#include "spate/compare.h"
#include "spate/components.h"
#include "spate/context.h"
#include "spate/dereplicate.h"
#include "spate/diameter.h"
#include "spate/estimate.h"
#include "spate/frames.h"
#include "spate/graph.h"
#include "spate/matrix.h"
#include "spate/multi_source.h"
#include "spate/routes.h"
#include "spate/searcher.h"
#include "spate/sketch.h"
#include "spate/sssp.h"
#include "spate/status.h"
#include "spate/strong.h"
#include "spate/subgraph.h"
#include "spate/views.h"

#endif
