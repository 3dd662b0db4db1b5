#include "src/searcher/path.h"

#include <math.h>
#include <stdlib.h>

#include "partition/ranks/device_arrays.h"

spate_status path_start(spate_searcher *searcher, spate_vertex target, bit_id *id) {
  TRY(RESULT_START(searcher, spate_path_result));
  *path_of(searcher) = (spate_path_result){.length = -1, .distance = INFINITY};
  TRY(check_vertex(searcher, "target", target));
  return find_id(searcher, (stored_index)target, id);
}

/* The chain of parents passes from rank to rank, and each notes its stretches among zeros. */
spate_status path_trace(spate_searcher *searcher, const struct parent_table *table, uint32_t target,
                        struct pool *pool, struct path *path) {
  enum { FIRST_ROOM = 1024, GROWTH = 8 };
  struct device *device = searcher->device;
  struct trace trace = {target};
  struct trace *next;
  stored_index *noted = NULL;
  TRY(DEVICE_ARRAY(device, pool, next, 1));
  for (uint32_t room = 0; trace.at != NO_VERTEX;) {
    if (trace.vertices == room) {
      const stored_index *so_far = noted;
      room = (uint32_t)min_u64(FIRST_ROOM + (uint64_t)GROWTH * room, table->vertices.total);
      TRY(DEVICE_ZEROS(device, pool, noted, room));
      if (so_far)
        device_copy(device, noted, so_far, trace.vertices * sizeof *noted);
    }
    int owner = (int)spread_owner(&table->vertices, trace.at);
    if (owner == searcher->team->rank) {
      FOR_EACH(device, trace_path, 1, .table = *table, .from = trace, .room = room, .path = noted,
               .next = next);
      TRY(device_download(device, &trace, next, sizeof trace));
    }
    TRY(team_broadcast(searcher->team, &trace, sizeof trace, owner));
  }
  TRY(device_bring_to_host(device, pool, &noted, trace.vertices * sizeof *noted));
  TRY(team_reduce(searcher->team, noted, trace.vertices, MPI_UINT32_T, MPI_BOR));
  *path = (struct path){.length = trace.vertices - 1};
  TRY(HOST_ARRAY(pool, path->vertices, trace.vertices));
  for (uint32_t step = 0; step < trace.vertices; step++)
    path->vertices[step] = noted[path->length - step];
  return SPATE_OK;
}

spate_status sweep_for_steps(void *user, struct path path, const struct path_steps *found) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = user;
  struct device *device = searcher->device;
  uint64_t *steps;
  const uint64_t *device_steps;
  TRY(HOST_ARRAY(&scratch, steps, path.length));
  for (uint64_t step = 1; step <= path.length; step++)
    steps[step - 1] = (uint64_t)path.vertices[step] << 32 | step;
  qsort(steps, path.length, sizeof *steps, compare_u64);
  TRY(DEVICE_COPY(device, &scratch, device_steps, steps, path.length));
  struct edge_reader reader;
  TRY(query_reader_open(&reader, &scratch, searcher, READ_WEIGHTS));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    FOR_EACH(device, match_path, batch.count, .batch = batch, .found = *found,
             .steps = device_steps, .numbers_kinds = reader.source.numbers_kinds,
             .forwards = follows_forwards(searcher), .backwards = follows_backwards(searcher));
  }
  return device_wait(device);
}

/* Brings all ranks what each has found among zeros. */
static spate_status join_words(spate_searcher *searcher, uint32_t *words, const uint32_t *found,
                               uint64_t count) {
  TRY(device_download(searcher->device, words, found, count * sizeof *words));
  return team_reduce(searcher->team, words, count, MPI_UINT32_T, MPI_BOR);
}

static spate_status list_numbers(spate_searcher *searcher, const struct path_steps *steps,
                                 const uint64_t *starts, uint32_t *numbers) {
  SCOPED_POOL(scratch);
  struct find_step_kinds_args args = {*searcher->sharded.shards, *steps};
  uint64_t total = starts[steps->length + 1];
  TRY(DEVICE_COPY(searcher->device, &scratch, args.starts, starts, steps->length + 1ULL));
  TRY(DEVICE_ZEROS(searcher->device, &scratch, args.numbers, total));
  TWIN(searcher->device, find_step_kinds)(searcher->device, &args, steps->length);
  return join_words(searcher, numbers, args.numbers, total);
}

/* Closes the lists up, and makes each step's mask anew. */
static void keep_taken_kinds(struct path path, uint64_t *starts, uint32_t *numbers,
                             uint32_t *masks) {
  uint64_t kept = 0;
  for (uint64_t step = 1, next = 0; step <= path.length; step++) {
    for (masks[step] = 0; next < starts[step + 1]; next++)
      if (path.takes(path.user, (uint32_t)step, numbers[next])) {
        masks[step] |= bit_of(numbers[next]);
        numbers[kept++] = numbers[next];
      }
    starts[step + 1] = kept;
  }
}

static spate_status find_kinds(spate_searcher *searcher, struct path path,
                               const struct path_steps *steps, spate_path_result *found) {
  struct pool *pool = &searcher->result.pool;
  bool numbers_kinds = searcher->graph->edges.numbers_kinds;
  uint64_t count = path.length + 1ULL;
  uint32_t named = bits_below(searcher->graph->info.kind_count, 0); /* a file may have others */
  uint32_t *words;
  uint64_t *starts;
  uint32_t *numbers;
  TRY(HOST_ARRAY(pool, words, count));
  TRY(HOST_ARRAY(pool, starts, count + 1));
  FOR_EACH(searcher->device, find_step_kinds, path.length, .shard = *searcher->sharded.shards,
           .steps = *steps);
  TRY(join_words(searcher, words, steps->kinds, count));
  for (uint64_t i = 0; i < count; i++)
    starts[i + 1] = starts[i] + (numbers_kinds ? words[i] : count_bits(words[i] & named));
  TRY(HOST_ARRAY(pool, numbers, starts[count]));
  if (numbers_kinds)
    TRY(list_numbers(searcher, steps, starts, numbers));
  for (uint64_t i = 0, next = 0; !numbers_kinds && i < count; i++)
    for (struct kind_cursor at = {.mask = words[i] & named}; next_kind(&at);)
      numbers[next++] = at.kind;
  if (path.takes)
    keep_taken_kinds(path, starts, numbers, words);
  found->kinds = numbers_kinds ? NULL : words;
  found->kind_starts = starts;
  found->kind_numbers = numbers;
  return SPATE_OK;
}

/* `words` are the ranks of weights, which take two each, and then the ways. */
static spate_status find_steps(spate_searcher *searcher, struct path path, step_finder find,
                               void *user, uint32_t *words, spate_path_result *found) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  uint64_t count = path.length + 1ULL;
  uint32_t *arrays;
  TRY(DEVICE_ZEROS(device, &scratch, arrays, 6 * count));
  struct path_steps steps = {.length = path.length,
                             .weight_ranks = (uint64_t *)arrays,
                             .ways = arrays + 2 * count,
                             .kinds = arrays + 3 * count,
                             .vertices = arrays + 4 * count,
                             .ids = arrays + 5 * count};
  device_fill(device, steps.weight_ranks, 0xff, count * sizeof *steps.weight_ranks);
  device_copy(device, steps.vertices, path.vertices, count * sizeof *path.vertices);
  if (path.against)
    TRY(DEVICE_COPY(device, &scratch, steps.against, path.against, count));
  TRY(find_ids(searcher, steps.vertices, count, steps.ids));
  if (searcher->graph->edges.has_kinds)
    TRY(find_kinds(searcher, path, &steps, found));
  if (!find)
    return SPATE_OK;
  if (path.takes && found->kind_starts) {
    TRY(DEVICE_COPY(device, &scratch, steps.kind_starts, found->kind_starts, count + 1));
    TRY(DEVICE_COPY(device, &scratch, steps.kind_numbers, found->kind_numbers,
                    found->kind_starts[count]));
  }
  TRY(find(user, path, &steps));
  TRY(device_download(device, words, arrays, 3 * count * sizeof *words));
  TRY(team_reduce(searcher->team, words, count, MPI_UINT64_T, MPI_MIN));
  return team_reduce(searcher->team, words + 2 * count, count, MPI_UINT32_T, MPI_BOR);
}

spate_status path_describe(spate_searcher *searcher, struct path path, bool has_weights,
                           step_finder find, void *user) {
  struct pool *pool = &searcher->result.pool;
  uint64_t count = path.length + 1ULL;
  spate_vertex *vertices;
  uint32_t *words;
  uint8_t *ways;
  double *weights;
  TRY(HOST_ARRAY(pool, vertices, count));
  TRY(HOST_ARRAY(pool, words, 3 * count));
  TRY(HOST_ARRAY(pool, ways, count));
  TRY(HOST_ARRAY(pool, weights, count));
  spate_path_result found = {.length = path.length,
                             .vertices = vertices,
                             .seconds = path_of(searcher)->seconds,
                             .ways = has_ways(searcher) ? ways : NULL,
                             .distance = path.length,
                             .weights = has_weights ? weights : NULL};
  memset(words, 0xff, 2 * count * sizeof *words);
  if (searcher->graph->edges.has_kinds || find)
    TRY(find_steps(searcher, path, find, user, words, &found));
  for (uint64_t i = 0; i < count; i++) {
    uint64_t rank;
    memcpy(&rank, words + 2 * i, sizeof rank);
    bool is_along = follows_forwards(searcher) != (path.against && path.against[i]);
    vertices[i] = path.vertices[i];
    ways[i] = (uint8_t)words[2 * count + i];
    if (!ways[i] && i > 0)
      ways[i] = is_along ? WAY_ALONG : WAY_AGAINST;
    weights[i] = weight_of_rank(rank, true);
  }
  *path_of(searcher) = found;
  return SPATE_OK;
}

spate_status describe_by_hops(spate_searcher *searcher, struct path path, step_finder find,
                              void *user) {
  bool has_weights = searcher->graph->edges.has_weights;
  bool needs_input = has_weights || (has_ways(searcher) && follows_forwards(searcher) &&
                                     follows_backwards(searcher));
  TRY(path_describe(searcher, path, has_weights, needs_input ? find : NULL, user));
  warn_of_lost_weights(searcher);
  return SPATE_OK;
}

/* What only a path's table needs. */
struct step_table {
  uint64_t *steps;
  int64_t *directions;
  struct string_table kinds; /* if they are numbered */
};

static void tabulate_path(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                          struct table *table) {
  const spate_path_result *found = path_of(searcher);
  const struct edge_source *edges = &searcher->graph->edges;
  const struct step_table *made = searcher->result.derived;
  table->is_list = true;
  table->listed = (uint64_t)(found->length + 1);
  *columns++ = (struct column){"step", COLUMN_COUNTS, made ? made->steps : NULL};
  *columns++ = (struct column){"vertex", COLUMN_IDS, found->vertices};
  if (edges->numbers_kinds)
    *columns++ = (struct column){"kinds", COLUMN_TEXTS, made ? made->steps : NULL,
                                 .texts = made ? &made->kinds : NULL};
  else if (edges->has_kinds)
    *columns++ = (struct column){"kinds", COLUMN_KINDS, found->kinds, .is_large = true};
  if (edges->has_weights)
    *columns++ = (struct column){"weight", COLUMN_WEIGHTS, found->weights};
  if (searcher->query.given.pattern && has_ways(searcher))
    *columns = (struct column){"direction", COLUMN_INTEGERS, made ? made->directions : NULL};
}

static spate_status make_step_table(spate_searcher *searcher) {
  const spate_path_result *found = path_of(searcher);
  struct pool *pool = &searcher->result.pool;
  uint64_t count = (uint64_t)(found->length + 1);
  const uint64_t *starts = found->kind_starts;
  struct step_table *made;
  TRY(HOST_ARRAY(pool, made, 1));
  TRY(HOST_ARRAY(pool, made->steps, count));
  TRY(HOST_ARRAY(pool, made->directions, count));
  for (uint64_t step = 0; step < count; step++) {
    made->steps[step] = step;
    if (found->ways)
      made->directions[step] =
          (found->ways[step] == WAY_ALONG) - (found->ways[step] == WAY_AGAINST);
    if (searcher->graph->edges.numbers_kinds)
      TRY(graph_join_kinds(searcher->graph, found->kind_numbers + starts[step],
                           starts[step + 1] - starts[step], pool, &made->kinds));
  }
  searcher->result.derived = made;
  return SPATE_OK;
}

const struct result_type PATH_RESULT = {tabulate_path, make_step_table};
