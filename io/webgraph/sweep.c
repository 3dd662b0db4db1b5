/* The threads share a batch's bookmarks. */
#include "io/text.h"
#include "io/webgraph/webgraph.h"

/* The latest at this arc or before it. */
static uint64_t find_bookmark(const struct bookmarks *own, uint64_t arc) {
  uint64_t low = 0;
  for (uint64_t high = own->count; low + 1 < high;) {
    uint64_t middle = low + (high - low) / 2;
    *(own->items[middle].arc <= arc ? &low : &high) = middle;
  }
  return low;
}

/* Fills in the arcs that lie between this bookmark and the next. */
static spate_status read_from(const struct webgraph *graph, const struct bookmark *mark,
                              uint64_t first, const struct edge_batch *batch) {
  SCOPED_POOL(scratch);
  struct row_decoder decoder;
  TRY(row_decoder_open(&decoder, &scratch, &graph->file, &graph->properties));
  decoder.skims_all = !batch->targets;
  TRY(row_decoder_seek(&decoder, mark->vertex, mark->bit, graph->own.windows + mark->window));
  uint64_t end = min_u64(mark[1].arc, first + batch->count);
  uint32_t degree;
  for (uint64_t arc = mark->arc; arc < end; arc += degree) {
    uint64_t vertex = decoder.vertex;
    if (vertex == graph->properties.vertices)
      return FAIL(SPATE_ERROR_INPUT, INPUT_CHANGED, graph->file.name);
    const uint32_t *targets;
    TRY(row_decoder_next(&decoder, &degree, &targets));
    uint64_t from = max_u64(arc, first);
    uint64_t to = min_u64(arc + degree, end);
    for (uint64_t i = from; i < to; i++)
      batch->sources[i - first] = (stored_index)vertex;
    if (batch->targets && from < to)
      memcpy(batch->targets + (from - first), targets + (from - arc),
             (to - from) * sizeof *targets);
  }
  return SPATE_OK;
}

spate_status webgraph_read(const struct webgraph *graph, uint64_t first,
                           const struct edge_batch *batch) {
  if (batch->count == 0)
    return SPATE_OK;
  uint64_t low = find_bookmark(&graph->own, first);
  uint64_t high = find_bookmark(&graph->own, first + batch->count - 1);
  spate_status failure = SPATE_OK;
  char message[ERROR_MESSAGE_BYTES] = "";
#pragma omp parallel for schedule(dynamic) if (high > low)
  for (uint64_t i = low; i <= high; i++) {
    spate_status status = read_from(graph, &graph->own.items[i], first, batch);
    if (status == SPATE_OK)
      continue;
#pragma omp critical(webgraph_failure)
    if (failure == SPATE_OK) {
      failure = status;
      text_append(message, sizeof message, "%s", spate_error_message());
    }
  }
  TRY(input_file_check(&graph->file));
  return failure == SPATE_OK ? SPATE_OK : FAIL(failure, "%s", message);
}
