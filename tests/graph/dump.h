/* Small graphs as text that a test can compare: the ids in stored order, a bar, and the arcs in
 * that order, as in "a b | a>b:call+jump=0.5 b>a:call=2". */
#pragma once

#include "src/graph/graph.h"
#include "tests/harness/ranks.h"

#define NO_OPTIONS ((spate_import_options){0})

/* All are collective. */

/* Sweeps the edges into a dense matrix, so it shares nothing with sorting and saving. */
const char *dump_graph(spate_graph *graph);

/* `expected` is a dump, or "!" and a part of the message that refuses the file. */
void check_opens_as(spate_context *context, const char *path, spate_import_options options,
                    const char *expected);

/* The same, and the graph must come back from our own file as it was. */
void check_imports_as(spate_context *context, const char *path, spate_import_options options,
                      const char *expected);

spate_graph *open_graph(spate_context *context, const char *path, spate_import_options options);

/* Writes the text to that file first. */
spate_graph *graph_of_text(spate_context *context, const char *path, const char *text);

/* Opens one file, and saves its graph as the other. */
spate_status import_file(spate_context *context, const char *from, const char *to);

/* Rank 0 runs the command line, which must succeed. */
void run_once(spate_context *context, const char *command);

/* The same for Python code, after h5py's import. It may hold no single quote. */
void run_h5py(spate_context *context, const char *code);
