#include "src/algorithms/strong/remainder.h"

#include "src/algorithms/strong/depth_first.h"

/* What rank 0 holds: an arc as listed, as received and in its row; a vertex's offset, id, root and
 * answer, and the search's own. */
enum { ARC_BYTES = 20, VERTEX_BYTES = 20 + 4 * DEPTH_FIRST_WORDS };

/* A rank with more arcs than its first room lists them again. A GPU is slow to allocate that. */
enum { FIRST_ROOM_OF_GPU = 1 << 16 };

spate_status remainder_equip(struct marker *marker, struct pool *pool, struct remainder *rest) {
  const spate_searcher *searcher = marker->searcher;
  uint64_t even_share = searcher->team->round_bytes / ARC_BYTES / (uint64_t)searcher->team->size;
  uint64_t most = searcher->device->is_gpu ? FIRST_ROOM_OF_GPU : even_share;
  *rest = (struct remainder){marker, .room = min_u64(most, query_shard(searcher, 0).arcs)};
  return STAGING_ARRAY(searcher->device, pool, rest->listed, rest->room);
}

spate_status remainder_measure(struct remainder *rest) {
  struct marker *marker = rest->marker;
  struct team *team = marker->searcher->team;
  TRY(team_agree(team, SPATE_OK));
  TRY(marker_share_closed(marker));
  TRY(marker_list(marker, rest->listed, rest->room, &rest->own_arcs));
  rest->all.arcs = rest->own_arcs;
  rest->all.ranks = rest->own_arcs > 0;
  TRY(team_reduce(team, &rest->all, 2, MPI_UINT64_T, MPI_SUM));
  uint64_t vertices = min_u64(rest->all.arcs, marker->searcher->sharded.numbering.facts.vertices);
  rest->fits = vertices * VERTEX_BYTES + rest->all.arcs * ARC_BYTES <= team->round_bytes;
  return SPATE_OK;
}

/* The destinations in one word of ids. They have the rows of the graph. */
struct bucket {
  uint32_t word;
  struct row_index index;
};

struct gathered {
  struct open_arc *arcs;
  uint64_t arc_count;
  struct bucket *buckets;
  uint64_t bucket_count;
  bool is_hashed; /* the arcs may be far fewer than the words */
  struct host_graph graph;
};

/* The id's word has this one, or none. */
static struct bucket *bucket_of(const struct gathered *all, bit_id id) {
  if (!all->is_hashed)
    return &all->buckets[id >> 5];
  for (uint64_t place = mix_u64(id >> 5);; place++) {
    struct bucket *bucket = &all->buckets[place % all->bucket_count];
    if (!bucket->index.present || bucket->word == id >> 5)
      return bucket;
  }
}

static spate_status number_destinations(struct gathered *all, uint64_t words, struct pool *pool) {
  uint32_t rows = 0;
  all->bucket_count = min_u64(words, 8 * all->arc_count);
  all->is_hashed = all->bucket_count < words;
  TRY(HOST_ARRAY(pool, all->buckets, all->bucket_count));
  for (const struct open_arc *arc = all->arcs; arc < all->arcs + all->arc_count; arc++) {
    struct bucket *bucket = bucket_of(all, arc->destination);
    bucket->word = arc->destination >> 5;
    bucket->index.present |= bit_of(arc->destination);
  }
  for (uint64_t i = 0; i < all->bucket_count; i++) {
    all->buckets[i].index.before = rows;
    rows += count_bits(all->buckets[i].index.present);
  }
  all->graph.layout = (struct layout){.ranks = 1, .word_step = 1, .owned = rows};
  return SPATE_OK;
}

/* An arc from a vertex that is no destination is on no cycle, and becomes a loop. */
static spate_status make_rows(struct gathered *all, struct pool *pool) {
  uint64_t rows = all->graph.layout.owned;
  uint32_t *offsets;
  uint32_t *sources;
  TRY(HOST_ARRAY(pool, offsets, rows + 2));
  TRY(HOST_ARRAY(pool, sources, all->arc_count));
  for (struct open_arc *arc = all->arcs; arc < all->arcs + all->arc_count; arc++) {
    struct row_index index = bucket_of(all, arc->source)->index;
    arc->destination = indexed_row(bucket_of(all, arc->destination)->index, arc->destination);
    arc->source =
        index.present & bit_of(arc->source) ? indexed_row(index, arc->source) : arc->destination;
    offsets[arc->destination + 2]++;
  }
  for (uint64_t row = 0; row < rows; row++)
    offsets[row + 2] += offsets[row + 1];
  for (const struct open_arc *arc = all->arcs; arc < all->arcs + all->arc_count; arc++)
    sources[offsets[arc->destination + 1]++] = arc->source;
  all->graph.rows = (struct rows){.narrow_offsets = offsets, .ids = sources};
  return SPATE_OK;
}

/* Gives the ids that are not the root of their component, with that root. */
static spate_status solve(const struct remainder *rest, struct gathered *all, struct pool *pool,
                          struct message *joined) {
  const struct marker *marker = rest->marker;
  bit_id *ids;
  bit_id *roots;
  uint32_t *scratch;
  TRY(number_destinations(all, marker->search.trees->layout.words, pool));
  TRY(make_rows(all, pool));
  uint32_t count = all->graph.layout.owned;
  TRY(HOST_ARRAY(pool, ids, count));
  TRY(HOST_ARRAY(pool, roots, count));
  TRY(HOST_ARRAY(pool, scratch, (uint64_t)DEPTH_FIRST_WORDS * count));
  TRY(search_depth_first(marker->searcher->team, &all->graph, scratch, ids, roots));
  for (uint32_t i = 0, row = 0; i < all->bucket_count; i++)
    for (uint32_t bits = all->buckets[i].index.present; bits; bits &= bits - 1)
      ids[row++] = all->buckets[i].word << 5 | lowest_bit(bits);
  uint32_t *pairs = (uint32_t *)rest->listed;
  if (count > rest->room)
    TRY(STAGING_ARRAY(marker->searcher->device, pool, pairs, 2ULL * count));
  *joined = (struct message){0, words_of(pairs, 2, 0), {words_of(pairs, 2, 1)}};
  for (uint32_t i = 0; i < count; i++) {
    pairs[2 * joined->count] = ids[i];
    pairs[2 * joined->count + 1] = ids[roots[i]];
    joined->count += roots[i] != i;
  }
  return SPATE_OK;
}

spate_status remainder_finish(struct remainder *rest, struct router *router, bit_id *joins) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = rest->marker->searcher;
  if (rest->all.arcs == 0)
    return SPATE_OK;
  if (rest->own_arcs > rest->room) {
    rest->room = rest->own_arcs;
    TRY(STAGING_ARRAY(searcher->device, &scratch, rest->listed, rest->room));
    TRY(marker_list(rest->marker, rest->listed, rest->room, &rest->own_arcs));
  }
  struct gathered all = {.arc_count = rest->own_arcs};
  struct message joined = {0, plain_words(joins), {plain_words(joins)}};
  TRY(team_collect(searcher->team, rest->listed, sizeof *rest->listed, &scratch, (void **)&all.arcs,
                   &all.arc_count));
  if (all.arc_count)
    TRY(solve(rest, &all, &scratch, &joined));
  return spread_store(router, &searcher->sharded.numbering.by_id, joined,
                      TABLES(plain_words(joins)));
}
