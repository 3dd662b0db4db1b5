/* Giving each group of ranks a copy of the graph. */
#pragma once

#include "src/searcher/searcher.h"

/* Collective. Does nothing if all ranks are to share one copy. */
spate_status copies_load(spate_searcher *searcher, spate_searcher_options options);
