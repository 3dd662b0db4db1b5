#pragma once

#include "kernels/pattern/automaton.h"
#include "src/algorithms/pattern/syntax.h"
#include "src/searcher/searcher.h"

/* Local. For the searcher's direction and the kinds that its query allows. In a graph of numbered
 * kinds, class i is the pattern's kinds[i], and the next class is all others. */
void automaton_build(const spate_searcher *searcher, const struct pattern *pattern,
                     struct automaton *automaton);
