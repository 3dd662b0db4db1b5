/* Graphs from a caller's arrays: borrowed, or for spate_graph_from_arrays copied. */
#include "spate/views.h"

#include <inttypes.h>

#include "base/bitset.h"
#include "base/same_options.h"
#include "partition/graph/view_source.h"
#include "src/ids/numeric_ids.h"
#include "src/import/frame.h"
#include "src/import/view_names.h"

static const char NAME[] = "the graph";
static const char *const RUN_NAMES[ID_RUNS] = {"sources", "targets", "vertices"};
static const char *const OFFSET_NAMES[] = {"source_offsets", "target_offsets"};

static spate_status check_form(const spate_edge_views *given) {
  bool has_offsets[] = {is_given(&given->source_offsets), is_given(&given->target_offsets)};
  const struct {
    bool is_broken;
    const char *rule;
  } rules[] = {
      {(unsigned)given->ids > SPATE_IDS_NAMES, "ids must be INDICES, NUMBERS or NAMES"},
      {has_offsets[0] && has_offsets[1], "give source_offsets or target_offsets, not both"},
      {has_offsets[0] && is_given(&given->sources), "give sources or source_offsets, not both"},
      {has_offsets[1] && is_given(&given->targets), "give targets or target_offsets, not both"},
      {(has_offsets[0] || has_offsets[1]) && given->ids == SPATE_IDS_NUMBERS,
       "offsets need ids that are INDICES or NAMES"},
      {is_given(&given->vertices) && given->ids != SPATE_IDS_NUMBERS,
       "further vertices need ids that are NUMBERS"},
      {given->name_count && given->ids != SPATE_IDS_NAMES, "names need ids that are NAMES"},
      {given->vertex_numbers && given->ids != SPATE_IDS_INDICES,
       "vertex numbers need ids that are INDICES"},
  };
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (rules[i].is_broken)
      return FAIL(SPATE_ERROR_INPUT, "%s", rules[i].rule);
  uint64_t vertices = max_u64(given->vertex_count, given->name_count);
  if (vertices > MOST_VERTICES)
    return FAIL(SPATE_ERROR_INPUT, "%" PRIu64 " vertices are more than the limit of %" PRIu32,
                vertices, MOST_VERTICES);
  return SPATE_OK;
}

/* Clears what does not apply, so that the ranks need not agree on it. */
static spate_status check_options(struct team *team, spate_edge_views *given) {
  given->counts_vertices &= given->ids == SPATE_IDS_INDICES;
  if (given->ids != SPATE_IDS_INDICES || given->counts_vertices)
    given->vertex_count = 0;
  TRY(check_form(given));
  EXPECT_SAME_OPTIONS(
      team, "vertex count, type of ids and flags", *given, NOT_COMPARED(given->sources),
      NOT_COMPARED(given->targets), NOT_COMPARED(given->source_offsets),
      NOT_COMPARED(given->target_offsets), NOT_COMPARED(given->weights), NOT_COMPARED(given->kinds),
      NOT_COMPARED(given->kind_names), NOT_COMPARED(given->kind_count),
      NOT_COMPARED(given->vertices), NOT_COMPARED(given->names), NOT_COMPARED(given->name_count),
      BY_PRESENCE(given->vertex_numbers), BY_PRESENCE(given->frame));
  return team_agree(team, SPATE_OK);
}

static spate_status read_numbers(void *state, int run, uint64_t first, uint64_t count,
                                 int64_t *ids) {
  const spate_array array = *((spate_array **)state)[run];
  for (uint64_t i = 0; i < count; i++) {
    uint64_t number = integer_in(&array, first + i);
    if (number > INT64_MAX && array.type == SPATE_TYPE_UINT64)
      return FAIL(SPATE_ERROR_INPUT,
                  "%s[%" PRIu64 "] is %" PRIu64 ", which is out of range for a signed 64-bit id",
                  RUN_NAMES[run], first + i, number);
    ids[i] = (int64_t)number;
  }
  return SPATE_OK;
}

/* Leaves arrays of stored indices in place of the given ends. */
static spate_status number_ends(spate_graph *graph, spate_edge_views *given) {
  SCOPED_POOL(scratch);
  spate_array *arrays[ID_RUNS] = {&given->sources, &given->targets, &given->vertices};
  struct id_runs runs = {.read = read_numbers, .state = (void *)arrays, .reads_in_threads = true};
  for (int run = 0; run < ID_RUNS; run++) {
    TRY(check_array(&graph->context->device, arrays[run], RUN_NAMES[run], false));
    runs.counts[run] = is_given(arrays[run]) ? arrays[run]->count : 0;
    if (runs.counts[run] && arrays[run]->on_device)
      return FAIL(SPATE_ERROR_INPUT, "%s must lie on the host, unless it holds indices",
                  RUN_NAMES[run]);
    if (run != LONE_RUN)
      TRY(HOST_TOUCHED(&graph->pool, runs.indices[run], runs.counts[run]));
  }
  struct id_map map;
  TRY(id_map_make(graph, &runs, &graph->ids, &scratch, &map));
  given->vertex_count = map.count;
  for (int end = 0; end < 2; end++)
    *arrays[end] = (spate_array){runs.indices[end], runs.counts[end], 1, SPATE_TYPE_UINT32};
  return SPATE_OK;
}

static spate_status take_ends(spate_graph *graph, const struct frame *frame,
                              spate_edge_views *given) {
  uint64_t rows = frame->ends->rows;
  uint32_t *ends[2];
  if (is_given(&given->sources) || is_given(&given->targets) || is_given(&given->source_offsets) ||
      is_given(&given->target_offsets) || given->ids != SPATE_IDS_INDICES ||
      given->vertex_numbers || given->vertex_count)
    return FAIL(SPATE_ERROR_INPUT, "a frame's ends are the ids, so give no other ends or ids");
  for (int end = 0; end < 2; end++)
    TRY(HOST_TOUCHED(&graph->pool, ends[end], rows));
  given->sources = (spate_array){ends[0], rows, 1, SPATE_TYPE_UINT32};
  given->targets = (spate_array){ends[1], rows, 1, SPATE_TYPE_UINT32};
  given->counts_vertices = false;
  graph->info.format = "frame";
  return frame_number_ends(frame, graph, ends, &given->vertex_count);
}

static spate_status take_kinds(spate_graph *graph, const struct frame *frame, struct pool *scratch,
                               spate_edge_views *given) {
  struct string_table relations = {0};
  uint32_t *places;
  const char **names;
  if (is_given(&given->kinds) || given->kind_count || given->kinds_are_masks)
    return FAIL(SPATE_ERROR_INPUT, "give kinds as an array or in the frame, not both");
  TRY(HOST_TOUCHED(&graph->pool, places, frame->kinds.rows));
  TRY(frame_list_relations(frame, scratch, &relations, places));
  TRY(check_kind_count(relations.count));
  TRY(HOST_ARRAY(scratch, names, relations.count));
  for (uint64_t i = 0; i < relations.count; i++)
    TRY(text_copy(scratch, string_table_get(&relations, i), &names[i]));
  given->kinds = (spate_array){places, frame->kinds.rows, 1, SPATE_TYPE_UINT32};
  given->kind_names = names;
  given->kind_count = relations.count;
  return SPATE_OK;
}

/* Leaves arrays of the graph's own in place of the frame's columns. */
static spate_status take_frame(spate_graph *graph, struct pool *scratch, spate_edge_views *given) {
  struct frame frame;
  TRY(frame_open(&frame, graph, given->frame, NULL, scratch));
  if (frame.ends->name)
    TRY(take_ends(graph, &frame, given));
  if (frame.kinds.name)
    TRY(take_kinds(graph, &frame, scratch, given));
  if (!frame.weights.name)
    return SPATE_OK;
  if (is_given(&given->weights))
    return FAIL(SPATE_ERROR_INPUT, "give weights as an array or in the frame, not both");
  double *weights;
  TRY(HOST_TOUCHED(&graph->pool, weights, frame.weights.rows));
  given->weights = (spate_array){weights, frame.weights.rows, 1, SPATE_TYPE_FLOAT64};
  return frame_read_weights(&frame, graph, weights);
}

static spate_status describe_end(const spate_edge_views *given, int end, struct view *view) {
  const spate_array *offsets = end ? &given->target_offsets : &given->source_offsets;
  *view = (struct view){end ? given->targets : given->sources, RUN_NAMES[end],
                        .limit = given->vertex_count, .counted = "vertices"};
  if (given->ids == SPATE_IDS_NAMES) {
    view->limit = given->name_count;
    view->counted = "names";
  } else if (given->counts_vertices) {
    view->limit = MOST_VERTICES;
    view->counted = NULL;
  }
  if (!is_given(offsets))
    return SPATE_OK;
  view->array = *offsets;
  view->name = OFFSET_NAMES[end];
  view->role = VIEW_OFFSETS;
  if (view->counted && offsets->count != view->limit + 1)
    return FAIL(SPATE_ERROR_INPUT,
                "%s has %" PRIu64 " numbers, and must have one more than the %" PRIu64 " %s",
                view->name, offsets->count, view->limit, view->counted);
  if (offsets->count - 1 > view->limit)
    return FAIL(SPATE_ERROR_INPUT, "%s has %" PRIu64 " numbers, not 1 to %" PRIu64, view->name,
                offsets->count, view->limit + 1);
  return SPATE_OK;
}

static spate_status describe(const spate_edge_views *given, struct view views[VIEWS]) {
  const uint64_t any = 1ULL << 32;
  bool has_names = given->kind_names || given->kind_count;
  views[KINDS_VIEW] = (struct view){given->kinds, "kinds", VIEW_INTEGERS,
                                    has_names ? min_u64(given->kind_count, any) : any,
                                    has_names ? "kind names" : NULL};
  if (given->kinds_are_masks)
    views[KINDS_VIEW].name = "masks";
  if (given->kinds_are_masks && has_names) {
    views[KINDS_VIEW].limit = 1ULL << min_u64(given->kind_count, MASK_KINDS);
    views[KINDS_VIEW].counted = "masks of the kind names";
  }
  views[WEIGHTS_VIEW] = (struct view){given->weights, "weights", VIEW_WEIGHTS};
  TRY(describe_end(given, 0, &views[SOURCES_VIEW]));
  return describe_end(given, 1, &views[TARGETS_VIEW]);
}

static spate_status count_vertices(struct team *team, const struct view_source *source,
                                   uint64_t *count) {
  for (const struct view *view = source->views; view <= &source->views[TARGETS_VIEW]; view++)
    if (view->role == VIEW_OFFSETS)
      *count = max_u64(*count, view->array.count - 1);
    else if (source->entries > 0)
      *count = max_u64(*count, view->highest + 1ULL);
  return team_max(team, count);
}

static spate_status name_vertices(spate_graph *graph, spate_edge_views *given, struct view *views) {
  SCOPED_POOL(scratch);
  uint32_t *vertices;
  TRY(HOST_ARRAY(&scratch, vertices, given->name_count));
  TRY(name_vertices_by_lists(graph, given->names, given->name_count, vertices));
  given->vertex_count = graph->ids.count;
  bool is_identity = true;
  for (uint64_t i = 0; i < given->name_count; i++)
    is_identity &= vertices[i] == i;
  for (int end = SOURCES_VIEW; !is_identity && end <= TARGETS_VIEW; end++)
    TRY(view_translate(&views[end], vertices, given->name_count, &graph->pool));
  return SPATE_OK;
}

static spate_status name_kinds(spate_graph *graph, const spate_edge_views *given,
                               struct view *kinds) {
  SCOPED_POOL(scratch);
  struct team *team = &graph->context->team;
  uint64_t most[] = {given->kind_count, kinds->highest};
  TRY(team_reduce(team, most, COUNT_OF(most), MPI_UINT64_T, MPI_MAX));
  if (most[0] == 0)
    return graph_number_kinds(graph, bit_width(most[1]));
  if (kinds->entries && !is_given(&kinds->array))
    return FAIL(SPATE_ERROR_INPUT, "there are kind names, but no kinds");
  if (kinds->entries && !kinds->counted)
    return FAIL(SPATE_ERROR_INPUT, "some ranks gave kind names, and others did not");
  uint32_t *words;
  TRY(HOST_ARRAY(&scratch, words, given->kind_count));
  TRY(name_kinds_by_lists(graph, given->kind_names, given->kind_count, words));
  graph->edges.has_kinds = true;
  if (!given->kinds_are_masks)
    return view_translate(kinds, words, given->kind_count, &graph->pool);
  TRY(graph_check_masks(graph));
  for (uint64_t i = 0; i < given->kind_count; i++)
    if (words[i] != 1ULL << i)
      return FAIL(SPATE_ERROR_INPUT, "masks need distinct kind names, the same on all ranks");
  return SPATE_OK;
}

/* The source belongs to the pool. */
static spate_status borrow(spate_graph *graph, spate_edge_views given, struct pool *pool) {
  SCOPED_POOL(scratch);
  struct team *team = &graph->context->team;
  struct view_source *source;
  TRY(check_options(team, &given));
  graph->edges.name = NAME;
  if (given.frame)
    TRY(take_frame(graph, &scratch, &given));
  if (given.ids == SPATE_IDS_NUMBERS)
    TRY(number_ends(graph, &given));
  TRY(HOST_ARRAY(pool, source, 1));
  TRY(describe(&given, source->views));
  TRY(view_source_check(source, graph->context, pool));
  TRY(view_source_attach(source, team, &graph->edges));
  TRY(name_kinds(graph, &given, &source->views[KINDS_VIEW]));
  if (given.counts_vertices)
    TRY(count_vertices(team, source, &given.vertex_count));
  if (given.ids == SPATE_IDS_NAMES)
    TRY(name_vertices(graph, &given, source->views));
  graph->edges.vertex_count = (uint32_t)given.vertex_count;
  if (given.vertex_numbers)
    TRY(graph_number_vertices(graph, given.vertex_numbers, given.vertex_number_count));
  graph->edges.symmetry = given.undirected ? EDGES_MIRRORED : EDGES_DIRECTED;
  graph->info.entries = source->entries;
  return team_sum(team, &graph->info.entries);
}

static spate_status from_views(spate_context *context, const spate_edge_views *theirs,
                               spate_graph **graph) {
  spate_edge_views given;
  TRY(options_adopt(&given, sizeof given, theirs));
  TRY(graph_create(context, graph));
  return borrow(*graph, given, &(*graph)->pool);
}

spate_status spate_graph_from_views(spate_context *context, const spate_edge_views *edges,
                                    spate_graph **graph) {
  ENTER_CONTEXT(context);
  *graph = NULL;
  return graph_finish(context, from_views(context, edges, graph), graph);
}

static spate_status from_arrays(spate_context *context, const spate_edge_arrays *theirs,
                                spate_graph **graph) {
  SCOPED_POOL(scratch);
  spate_edge_arrays given;
  TRY(options_adopt(&given, sizeof given, theirs));
  TRY(graph_create(context, graph));
  uint64_t count = given.edge_count;
  spate_edge_views views = {
      .vertex_count = given.vertex_count,
      .sources = {(void *)given.sources, count, 1, SPATE_TYPE_INT64},
      .targets = {(void *)given.targets, count, 1, SPATE_TYPE_INT64},
      .kinds = {(void *)given.kinds, count, 1, given.kinds ? SPATE_TYPE_UINT32 : SPATE_TYPE_NONE},
      .weights = {(void *)given.weights, count, 1,
                  given.weights ? SPATE_TYPE_FLOAT32 : SPATE_TYPE_NONE},
      .undirected = given.undirected};
  TRY(borrow(*graph, views, &scratch));
  const struct edge_source borrowed = (*graph)->edges;
  struct pool *pool = &(*graph)->pool;
  struct edge_batch copy = {.count = count};
  TRY(HOST_ARRAY(pool, copy.sources, count));
  TRY(HOST_ARRAY(pool, copy.targets, count));
  if (given.kinds)
    TRY(HOST_ARRAY(pool, copy.kinds, count));
  if (given.weights)
    TRY(HOST_ARRAY(pool, copy.weights.upper, count));
  TRY(borrowed.read(borrowed.state, 0, &copy));
  return graph_use_edges(*graph, NAME, borrowed.vertex_count, borrowed.symmetry, &copy);
}

spate_status spate_graph_from_arrays(spate_context *context, const spate_edge_arrays *edges,
                                     spate_graph **graph) {
  ENTER_CONTEXT(context);
  *graph = NULL;
  return graph_finish(context, from_arrays(context, edges, graph), graph);
}
