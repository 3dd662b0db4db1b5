/* The public calls between stored indices and ids in Arrow's columns. */
#include <omp.h>

#include "base/in_threads.h"
#include "io/arrow_column.h"
#include "io/table/numbers.h"
#include "partition/graph/view.h"
#include "src/graph/graph.h"

/* A thread's part of a piece stays in its cache from one step to the next. */
enum { IDS_PER_THREAD = 1 << 13, LEAST_SPREAD_PIECE = 1 << 18 };

/* Room for a piece of a column: numbers if both it and the graph hold such, and else texts. */
struct piece {
  int64_t *numbers;
  struct text *texts;
  arrow_spelling *spellings;
  uint32_t *found;
};

static spate_status find_piece(spate_graph *graph, const struct arrow_column *column,
                               struct share rows, const struct piece *piece,
                               spate_vertex *vertices) {
  if (piece->numbers) {
    TRY(arrow_read_ids(column, rows.first, rows.count, piece->numbers));
    TRY(graph_find_numbers(graph, piece->numbers, rows.count, piece->found));
  } else {
    TRY(arrow_read_texts(column, rows.first, rows.count, 1, piece->texts, piece->spellings));
    TRY(graph_find_texts(graph, piece->texts, rows.count, piece->found));
  }
  const uint32_t *found = piece->found;
  int unknown = 0;
#pragma omp parallel for reduction(| : unknown) if (rows.count > IDS_PER_THREAD)
  for (uint64_t i = 0; i < rows.count; i++) {
    vertices[rows.first + i] = found[i];
    unknown |= found[i] == NO_VERTEX;
  }
  char digits[TSV_INTEGER_BYTES];
  for (uint64_t i = 0; unknown; i++)
    if (found[i] == NO_VERTEX)
      return graph_fail_as_unknown(graph, piece->numbers ? integer_text(digits, piece->numbers[i])
                                                         : piece->texts[i]);
  return SPATE_OK;
}

static spate_status find_column(spate_graph *graph, const spate_frame_column *ids,
                                spate_vertex *vertices) {
  SCOPED_POOL(scratch);
  struct arrow_column column;
  struct piece piece = {0};
  TRY(arrow_column_open(&column, ids, NULL, &scratch));
  uint64_t step = IDS_PER_THREAD * (uint64_t)omp_get_max_threads();
  uint64_t most = column.rows;
  if (ids_are_spread(&graph->ids)) {
    step = LEAST_SPREAD_PIECE;
    TRY(team_max(&graph->context->team, &most));
  }
  uint64_t room = min_u64(step, column.rows);
  TRY(HOST_ARRAY(&scratch, piece.found, room));
  if (graph->ids.form != IDS_NAMED && !holds_strings(&column)) {
    TRY(HOST_ARRAY(&scratch, piece.numbers, room));
  } else {
    TRY(HOST_ARRAY(&scratch, piece.texts, room));
    TRY(HOST_ARRAY(&scratch, piece.spellings, holds_strings(&column) ? 0 : room));
  }
  for (uint64_t done = 0; done < most; done += step) {
    uint64_t first = min_u64(done, column.rows);
    TRY(interrupt_poll());
    TRY(find_piece(graph, &column, (struct share){first, min_u64(step, column.rows - first)},
                   &piece, vertices));
  }
  return SPATE_OK;
}

spate_status spate_graph_find_column(spate_graph *graph, const spate_frame_column *ids,
                                     spate_vertex *vertices) {
  ENTER_CONTEXT(graph->context);
  return team_finish(&graph->context->team, find_column(graph, ids, vertices));
}

/* What an exported array owns. */
struct exported {
  struct pool pool; /* holds this too */
  const void *buffers[3];
};

static void release_exported(struct ArrowArray *array) {
  pool_release(&((struct exported *)array->private_data)->pool);
  array->release = NULL;
}

/* Those of a result's column are checked where they lie, as -1 is NO_VERTEX. */
static spate_status narrow_vertices(const spate_graph *graph, const spate_array *given,
                                    struct pool *pool, const uint32_t **vertices) {
  const spate_array array = *given;
  uint32_t *copy = NULL;
  if (array.on_device || !is_given(&array))
    return FAIL(SPATE_ERROR_INPUT, "vertices must be an array on the host");
  TRY(check_array(&graph->context->device, &array, "vertices", false));
  if (array.type != SPATE_TYPE_INT32 || array.stride != 1)
    TRY(HOST_ARRAY(pool, copy, array.count));
  uint64_t highest = 0; /* counted from -1 */
  IN_THREADS_IF(
      array.count > IDS_PER_THREAD,
      reduction(max
                : highest),
      for (uint64_t i = 0; i < array.count; i++) {
        uint64_t vertex = copy ? integer_in(&array, i) : (uint64_t)((const int32_t *)array.data)[i];
        highest = max_u64(highest, vertex + 1);
        if (copy)
          copy[i] = (uint32_t)vertex;
      });
  *vertices = copy ? copy : array.data;
  return highest > 0 ? graph_check_vertex(graph, (spate_vertex)(highest - 1)) : SPATE_OK;
}

static spate_status export_ids(const spate_graph *graph, const spate_array *given,
                               struct pool *pool, struct ArrowArray *array) {
  SCOPED_POOL(scratch);
  struct id_list ids;
  struct share slab = team_share(&graph->context->team, graph->edges.vertex_count);
  if (given) {
    const uint32_t *vertices;
    TRY(narrow_vertices(graph, given, &scratch, &vertices));
    TRY(vertex_ids_fetch(&graph->ids, vertices, given->count, pool, &ids));
  } else {
    TRY(vertex_ids_copy_slab(&graph->ids, slab, pool, &ids));
  }
  struct exported *owner;
  TRY(HOST_ARRAY(pool, owner, 1));
  owner->buffers[1] = ids.numbers ? (void *)ids.numbers : (void *)ids.names.offsets;
  owner->buffers[2] = ids.names.bytes;
  owner->pool = *pool;
  *array = (struct ArrowArray){(int64_t)(given ? given->count : slab.count),
                               .n_buffers = ids.numbers ? 2 : 3, .buffers = owner->buffers,
                               .release = release_exported, .private_data = owner};
  return SPATE_OK;
}

spate_status spate_graph_export_ids(const spate_graph *graph, const spate_array *vertices,
                                    struct ArrowArray *ids) {
  ENTER_CONTEXT(graph->context);
  SCOPED_POOL(pool);
  struct ArrowArray made = *ids = (struct ArrowArray){0};
  team_expect_same(&graph->context->team, "choice of vertices or slabs", vertices != NULL);
  TRY(team_finish(&graph->context->team, export_ids(graph, vertices, &pool, &made)));
  pool = (struct pool){NULL}; /* the array has it now */
  *ids = made;
  return SPATE_OK;
}
