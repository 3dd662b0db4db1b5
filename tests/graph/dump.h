/* Small graphs as text that a test can compare: the ids in stored order, a bar, and the arcs in
 * that order, as in "a b | a>b:call+jump=0.5 b>a:call=2". */
#pragma once

#include "src/graph/graph.h"
#include "tests/harness/ranks.h"

/* All are collective. */

/* Sweeps the edges into a dense matrix, so it shares nothing with sorting and saving. */
const char *dump_graph(spate_graph *graph);

/* `expected` is a dump, or "!" and a part of the message that refuses the file. */
void check_opens_as(spate_context *context, const char *path, spate_import_options options,
                    const char *expected);

/* The same, and the graph must come back from our own file as it was. */
void check_imports_as(spate_context *context, const char *path, spate_import_options options,
                      const char *expected);

/* Rank 0 runs the command line, which must succeed. */
void run_once(spate_context *context, const char *command);
