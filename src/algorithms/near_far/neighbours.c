/* Which sources share a search: a seed, and the nearest others by hops that have none yet. Only the
 * speed depends on it, so the query's filter and the arcs' direction play no part. */
#include "base/hooks.h"
#include "src/algorithms/near_far/searches.h"

/* A seed looks this much further than its lanes should take, or over this share of a search. Fewer
 * sources go to the next stage. */
enum { SPARE_FACTOR = 6, SPARE_SHARE = 256, FEWEST_LANES = 3 };

struct neighbourhood {
  struct rows sides[2];
  struct {
    uint32_t seen_by;    /* the latest seed, from 1 */
    uint32_t first_open; /* its sources, as places from 1 */
  } * vertices;
  uint32_t *next_open;
  bit_id *ball;
  uint32_t most_seen;
};

double neighbours_seconds(const spate_searcher *copy) {
  return 30e-9 * (double)(copy->sharded.numbering.facts.vertices + copy->sharded.arcs);
}

static spate_status bring_rows(spate_searcher *copy, struct pool *pool, struct rows *rows) {
  const struct shard_view *shard = copy->sharded.shards;
  uint64_t count = (rows->index ? shard->source_rows : shard->layout.owned) + 1ULL;
  TRY(BRING_TO_HOST(copy->device, pool, rows->narrow_offsets, count));
  TRY(BRING_TO_HOST(copy->device, pool, rows->wide_offsets, count));
  TRY(BRING_TO_HOST(copy->device, pool, rows->index, shard->layout.words));
  return BRING_TO_HOST(copy->device, pool, rows->ids, shard->arcs);
}

/* Gives how many it took. */
static uint32_t take_nearest(const struct neighbourhood *near, bit_id seed, uint32_t number,
                             uint32_t lanes, uint32_t *places) {
  uint32_t taken = 0;
  near->ball[0] = seed;
  near->vertices[seed].seen_by = number;
  for (uint32_t next = 0, end = 1; next < min_u32(end, near->most_seen) && taken < lanes; next++) {
    bit_id id = near->ball[next];
    for (uint32_t *open = &near->vertices[id].first_open; *open && taken < lanes;
         *open = near->next_open[*open - 1])
      places[taken++] = *open - 1;
    for (const struct rows *rows = near->sides; rows < near->sides + 2 && rows->ids; rows++) {
      struct arc_range row = rows_at(rows, id);
      for (uint64_t arc = row.begin; arc < row.begin + min_u32(row.length, near->most_seen); arc++)
        if (near->vertices[rows->ids[arc]].seen_by != number) {
          near->vertices[rows->ids[arc]].seen_by = number;
          near->ball[end++] = rows->ids[arc];
        }
    }
  }
  return taken;
}

spate_status queue_neighbours(struct searches *searches, uint32_t lanes) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = searches->copy;
  const struct shard_view *shard = copy->sharded.shards;
  uint32_t vertices = shard->layout.owned;
  uint32_t left = searches->count - searches->done;
  bool is_forced = hooks.near_far_lanes == 1;
  /* Sources that lie farther apart than their searches go have nothing to share. */
  double most_seen =
      fmin((double)SPARE_FACTOR * lanes * vertices / left + searches->touched / SPARE_SHARE,
           searches->touched / 2);
  struct neighbourhood near = {{shard->by_destination, shard->by_source},
                               .most_seen = is_forced ? vertices : (uint32_t)most_seen + 1};
  TRY(bring_rows(copy, &scratch, &near.sides[0]));
  if (copy->sharded.undirected)
    near.sides[1].ids = NULL;
  else
    TRY(bring_rows(copy, &scratch, &near.sides[1]));
  TRY(HOST_ARRAY(&scratch, near.vertices, vertices));
  TRY(HOST_ARRAY(&scratch, near.ball, vertices));
  TRY(HOST_ARRAY(&scratch, near.next_open, searches->count));
  for (uint32_t place = 0; place < searches->count; place++)
    if (!searches->is_done[place]) {
      near.next_open[place] = near.vertices[searches->ids[place]].first_open;
      near.vertices[searches->ids[place]].first_open = place + 1;
    }
  uint64_t capacity = 0;
  uint32_t number = 0;
  for (uint32_t place = 0; place < searches->count; place++)
    while (!searches->is_done[place] && near.vertices[searches->ids[place]].first_open) {
      if (searches->queued == capacity) {
        capacity += capacity / 2 + left / lanes + 1;
        TRY(HOST_RESIZE(searches->pool, searches->queue, capacity * lanes));
      }
      uint32_t *places = searches->queue + (uint64_t)searches->queued * lanes;
      memset(places, 0xff, lanes * sizeof *places);
      searches->queued +=
          take_nearest(&near, searches->ids[place], ++number, lanes, places) >= FEWEST_LANES;
      TRY(interrupt_poll());
    }
  /* The last are the most scattered and so the slowest, which should start first. */
  for (uint64_t low = 0, high = searches->queued; low + 1 < high--; low++)
    for (uint32_t lane = 0; lane < lanes; lane++) {
      uint32_t place = searches->queue[low * lanes + lane];
      searches->queue[low * lanes + lane] = searches->queue[high * lanes + lane];
      searches->queue[high * lanes + lane] = place;
    }
  return SPATE_OK;
}
