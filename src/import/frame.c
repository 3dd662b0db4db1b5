#include "src/import/frame.h"

#include <inttypes.h>
#include <omp.h>

#include "src/ids/numeric_ids.h"
#include "src/import/view_names.h"

enum { WEIGHTS_PER_POLL = 1 << 22 };

spate_status frame_check_rows(const struct frame *frame, const struct arrow_column *column) {
  if (frame->ends->name && column->name && column->rows != frame->ends->rows)
    return FAIL(SPATE_ERROR_INPUT, "column '%s' has %" PRIu64 " rows, but '%s' has %" PRIu64,
                column->name, column->rows, frame->ends->name, frame->ends->rows);
  return SPATE_OK;
}

spate_status frame_open(struct frame *frame, spate_graph *graph, const spate_frame *given,
                        const char *path, struct pool *pool) {
  struct team *team = &graph->context->team;
  spate_frame own;
  frame->listed = NULL;
  TRY(options_adopt(&own, sizeof own, given));
  const spate_frame_column theirs[] = {own.sources, own.targets, own.kinds, own.weights};
  struct arrow_column *ours[] = {frame->ends, frame->ends + 1, &frame->kinds, &frame->weights};
  if (!own.sources.schema != !own.targets.schema)
    return FAIL(SPATE_ERROR_INPUT, "a frame needs both sources and targets, or neither");
  for (size_t i = 0; i < COUNT_OF(theirs); i++) {
    TRY(arrow_column_open(ours[i], &theirs[i], path, pool));
    team_expect_same(team, "columns of a frame", theirs[i].schema != NULL);
    TRY(frame_check_rows(frame, ours[i]));
  }
  uint64_t before;
  uint64_t all;
  TRY(team_prefix(team, frame->ends->rows, &before, &all));
  for (size_t i = 0; path && i < COUNT_OF(theirs); i++)
    ours[i]->first_row = before;
  return SPATE_OK;
}

/* Names end at a zero byte in many places. */
static spate_status refuse_zero_bytes(const struct string_table *names) {
  const char *zero = names->count ? memchr(names->bytes, 0, string_table_bytes(names)) : NULL;
  for (uint64_t i = 0; zero; i++) {
    struct text name = string_table_get(names, i);
    if (name.start + name.length > zero) {
      struct text before = text_take(&name, 0);
      return FAIL(SPATE_ERROR_INPUT, "a name cannot be '%.*s\\x00%.*s'", QUOTED(before),
                  QUOTED(name));
    }
  }
  return SPATE_OK;
}

/* The distinct texts of `width` columns, row by row, and the place of each value among them. */
static spate_status intern_columns(const struct arrow_column *columns, uint64_t width,
                                   struct pool *pool, struct string_table *distinct,
                                   uint32_t *const *places) {
  SCOPED_POOL(scratch);
  uint64_t rows = columns->rows;
  uint64_t piece = min_u64(rows, TEXTS_PER_THREAD / width * (uint64_t)omp_get_max_threads());
  struct string_index index = {0};
  struct text *texts;
  arrow_spelling *spellings;
  uint32_t *found;
  TRY(HOST_TOUCHED(&scratch, texts, piece * width));
  TRY(HOST_ARRAY(&scratch, spellings, piece * width));
  TRY(HOST_ARRAY(&scratch, found, piece * width));
  for (uint64_t done = 0; done < rows; done += piece) {
    uint64_t count = min_u64(piece, rows - done);
    for (uint64_t c = 0; c < width; c++)
      TRY(arrow_read_texts(&columns[c], done, count, width, texts + c, spellings + c));
    TRY(string_index_intern_all(&index, distinct, pool, texts, count * width, found));
#pragma omp parallel for if (count * width > TEXTS_PER_THREAD)
    for (uint64_t i = 0; i < count; i++)
      for (uint64_t c = 0; c < width; c++)
        places[c][done + i] = found[i * width + c];
  }
  string_index_free(&index, pool);
  return refuse_zero_bytes(distinct);
}

static spate_status number_names(const struct frame *frame, spate_graph *graph, uint32_t *ends[2]) {
  SCOPED_POOL(scratch);
  struct string_table distinct = {0};
  uint32_t *vertices;
  if (frame->listed) {
    if (!frame->listed->has_names)
      TRY(edge_list_use_names(frame->listed));
    distinct = frame->listed->names;
    frame->listed->names = (struct string_table){0};
  }
  TRY(intern_columns(frame->ends, 2, &graph->pool, &distinct, ends));
  TRY(name_vertices_by_tables(graph, &distinct, &scratch, &vertices));
  for (int end = 0; vertices && end < 2; end++)
#pragma omp parallel for if (frame->ends->rows > TEXTS_PER_THREAD)
    for (uint64_t i = 0; i < frame->ends->rows; i++)
      ends[end][i] = vertices[ends[end][i]];
  return SPATE_OK;
}

static spate_status read_ids(void *state, int run, uint64_t first, uint64_t count, int64_t *ids) {
  const struct frame *frame = state;
  if (run != LONE_RUN)
    return arrow_read_ids(&frame->ends[run], first, count, ids);
  id_pairs_copy(&frame->listed->lone, 0, first, count, ids);
  return SPATE_OK;
}

/* An empty share does not show whether the ends are names, so its peers say. */
static spate_status agree_on_names(const struct frame *frame, struct team *team, bool *are_names) {
  /* With ends that are numbers, with ends that are names, and with names among those listed. */
  int64_t last_ranks[] = {-1, -1, frame->listed && frame->listed->has_names ? team->rank : -1};
  if (frame->ends->rows > 0)
    last_ranks[holds_strings(&frame->ends[0]) || holds_strings(&frame->ends[1])] = team->rank;
  TRY(team_reduce(team, last_ranks, COUNT_OF(last_ranks), MPI_INT64_T, MPI_MAX));
  *are_names = last_ranks[1] >= 0 || last_ranks[2] >= 0;
  if (last_ranks[1] >= 0 && last_ranks[0] >= 0)
    return FAIL(SPATE_ERROR_INPUT,
                "the ends are integers on rank %" PRId64 ", but names on rank %" PRId64,
                last_ranks[0], last_ranks[1]);
  return SPATE_OK;
}

spate_status frame_number_ends(const struct frame *frame, spate_graph *graph, uint32_t *ends[2],
                               uint64_t *vertex_count) {
  SCOPED_POOL(scratch);
  bool are_names;
  TRY(agree_on_names(frame, &graph->context->team, &are_names));
  if (are_names) {
    TRY(number_names(frame, graph, ends));
    *vertex_count = graph->ids.count;
    return SPATE_OK;
  }
  uint64_t rows = frame->ends->rows;
  const struct id_runs runs = {{rows, rows, frame->listed ? frame->listed->lone.count : 0},
                               read_ids,
                               (void *)frame,
                               {ends[0], ends[1]},
                               .reads_in_threads = true};
  struct id_map map;
  TRY(id_map_make(graph, &runs, &graph->ids, &scratch, &map));
  *vertex_count = map.count;
  return SPATE_OK;
}

spate_status frame_list_relations(const struct frame *frame, struct pool *pool,
                                  struct string_table *relations, uint32_t *places) {
  return intern_columns(&frame->kinds, 1, pool, relations, &places);
}

spate_status frame_read_weights(const struct frame *frame, spate_graph *graph, double *weights) {
  const struct arrow_column *column = &frame->weights;
  struct team *team = &graph->context->team;
  uint64_t rounded = 0;
  for (uint64_t done = 0; done < column->rows; done += WEIGHTS_PER_POLL) {
    TRY(interrupt_poll());
    TRY(arrow_read_weights(column, done, min_u64(WEIGHTS_PER_POLL, column->rows - done),
                           weights + done, &rounded));
  }
  TRY(team_sum(team, &rounded));
  if (rounded)
    team_warn(team,
              "a double does not hold %" PRIu64
              " of the weights in column '%s', so they are rounded",
              rounded, column->name);
  return text_copy(&graph->pool, whole_text(column->name), &graph->info.weight);
}
