/* The end of a long job on several ranks: once the unfinished vertices and their arcs fit a round's
 * memory, rank 0 takes them all and spares the others their rounds. */
#pragma once

#include "src/algorithms/strong/label_exchange.h"

/* Collective. If they fit, sets the roots of all own vertices. */
spate_status finish_remainder(struct label_exchange *exchange, bit_id *roots, bool *fitted);
