/* Kahn's method: a vertex passes its value on once it waits for no more arcs. A rank goes as far
 * as it can alone, and then all trade the values that cross between slabs. A deep graph may cross
 * at every arc, so rank 0 does all the work if that fits a round's memory. */
#include "src/algorithms/acyclic/pass.h"

#include <inttypes.h>

enum { POLLED_VERTICES = 1 << 16 };

/* Its *members* are the vertices of the slab that have an arc, numbered in order. */
struct passing {
  struct team *team;
  const struct pass_rule *rule;
  uint64_t vertices;
  struct arc_list list;
  struct share slab;
  struct row_index *index;
  uint32_t members;
  char *values;
  uint32_t *waits;
  uint64_t *firsts; /* of each member's arcs */
  uint32_t *ready;
  uint32_t ready_count;
  uint32_t passed;
  uint64_t *crossing; /* a member above an end in another slab, since the last trade */
  uint64_t crossing_count;
};

static bool is_own(const struct passing *pass, stored_index vertex) {
  return vertex - pass->slab.first < pass->slab.count;
}

static void mark_member(const struct passing *pass, stored_index vertex) {
  uint64_t place = vertex - pass->slab.first;
  pass->index[place >> 5].present |= bit_of(place);
}

static uint32_t member_of(const struct passing *pass, stored_index vertex) {
  uint32_t place = (uint32_t)(vertex - pass->slab.first);
  return indexed_row(pass->index[place >> 5], place);
}

static char *value_of(const struct passing *pass, uint32_t member) {
  return pass->values + (uint64_t)member * pass->rule->value_bytes;
}

/* Gives the ends that other ranks' arcs have in this slab. */
static spate_status find_members(struct passing *pass, struct pool *scratch,
                                 struct keyed_items *entered) {
  uint64_t words = bitset_words(pass->slab.count);
  stored_index *ends;
  TRY(HOST_ARRAY(scratch, pass->index, words));
  TRY(HOST_ARRAY(scratch, ends, pass->team->size > 1 ? pass->list.count : 0));
  *entered = (struct keyed_items){ends, 0, 1, 0, pass->vertices};
  for (const uint64_t *arc = pass->list.arcs; arc < pass->list.arcs + pass->list.count; arc++) {
    mark_member(pass, start_of(*arc));
    if (is_own(pass, end_of(*arc)))
      mark_member(pass, end_of(*arc));
    else
      ends[entered->count++] = end_of(*arc);
  }
  TRY(HOST_ARRAY(scratch, pass->crossing, entered->count));
  TRY(send_to_shares(pass->team, scratch, entered));
  ends = entered->items;
  for (uint64_t i = 0; i < entered->count; i++)
    mark_member(pass, ends[i]);
  for (uint64_t word = 0; word < words; word++) {
    pass->index[word].before = pass->members;
    pass->members += count_bits(pass->index[word].present);
  }
  return SPATE_OK;
}

static void start_members(struct passing *pass) {
  for (uint32_t word = 0, member = 0; member < pass->members; word++)
    for (uint32_t bits = pass->index[word].present; bits; bits &= bits - 1, member++) {
      stored_index vertex = (stored_index)pass->slab.first + (word << 5 | lowest_bit(bits));
      if (pass->waits[member] == 0) {
        memcpy(value_of(pass, member), pass->rule->first, pass->rule->value_bytes);
        pass->ready[pass->ready_count++] = member;
      }
      memcpy(value_of(pass, member), &vertex, sizeof vertex);
      pass->firsts[member + 1] += pass->firsts[member];
    }
}

static spate_status equip(struct passing *pass, struct pool *scratch, struct pool *pool) {
  struct keyed_items entered;
  pass->slab = team_share(pass->team, pass->vertices);
  TRY(find_members(pass, scratch, &entered));
  TRY(HOST_ARRAY(pool, pass->values, (uint64_t)pass->members * pass->rule->value_bytes));
  TRY(HOST_ARRAY(scratch, pass->waits, pass->members));
  TRY(HOST_ARRAY(scratch, pass->firsts, pass->members + 1ULL));
  TRY(HOST_ARRAY(scratch, pass->ready, pass->members));
  for (uint64_t i = 0; i < entered.count; i++)
    pass->waits[member_of(pass, ((const stored_index *)entered.items)[i])]++;
  for (const uint64_t *arc = pass->list.arcs; arc < pass->list.arcs + pass->list.count; arc++) {
    pass->firsts[member_of(pass, start_of(*arc)) + 1]++;
    if (is_own(pass, end_of(*arc)))
      pass->waits[member_of(pass, end_of(*arc))]++;
  }
  start_members(pass);
  return interrupt_poll();
}

static void arrive(struct passing *pass, stored_index end, const void *value) {
  uint32_t member = member_of(pass, end);
  pass->rule->take(value_of(pass, member), value);
  if (--pass->waits[member] == 0)
    pass->ready[pass->ready_count++] = member;
}

static spate_status pass_within(struct passing *pass) {
  while (pass->passed < pass->ready_count) {
    uint32_t member = pass->ready[pass->passed++];
    for (uint64_t i = pass->firsts[member]; i < pass->firsts[member + 1]; i++) {
      stored_index end = end_of(pass->list.arcs[i]);
      if (is_own(pass, end))
        arrive(pass, end, value_of(pass, member));
      else
        pass->crossing[pass->crossing_count++] = (uint64_t)member << 32 | end;
    }
    if (pass->passed % POLLED_VERTICES == 0)
      TRY(interrupt_poll());
  }
  return SPATE_OK;
}

/* A value travels with the arc's end in place of its own vertex. */
static spate_status trade(struct passing *pass) {
  SCOPED_POOL(scratch);
  uint32_t bytes = pass->rule->value_bytes;
  char *values;
  TRY(HOST_ARRAY(&scratch, values, pass->crossing_count * bytes));
  for (uint64_t i = 0; i < pass->crossing_count; i++) {
    memcpy(values + i * bytes, value_of(pass, start_of(pass->crossing[i])), bytes);
    memcpy(values + i * bytes, &(stored_index){end_of(pass->crossing[i])}, sizeof(stored_index));
  }
  struct keyed_items sent = {values, pass->crossing_count, bytes / 4, 0, pass->vertices};
  TRY(send_to_shares(pass->team, &scratch, &sent));
  pass->crossing_count = 0;
  const stored_index *value = sent.items;
  for (uint64_t i = 0; i < sent.count; i++, value += sent.item_words)
    arrive(pass, *value, value);
  return SPATE_OK;
}

static spate_status run(struct passing *pass, struct pool *pool) {
  SCOPED_POOL(scratch);
  TRY(equip(pass, &scratch, pool));
  for (uint64_t round = 1;; round++) {
    TRY(pass_within(pass));
    uint64_t most = pass->crossing_count;
    TRY(team_max(pass->team, &most));
    if (most == 0)
      return SPATE_OK;
    TRY(trade(pass));
    team_progress(pass->team, "passing along arcs: round %" PRIu64, round);
  }
}

static spate_status run_on_first_rank(struct passing pass, struct pool *pool,
                                      struct keyed_items *values) {
  SCOPED_POOL(scratch);
  struct team *team = pass.team;
  struct team alone = team_alone(team);
  TRY(team_collect(team, pass.list.arcs, sizeof *pass.list.arcs, &scratch, (void *)&pass.list.arcs,
                   &pass.list.count));
  pass.team = &alone;
  pass.vertices = team->rank == 0 ? pass.vertices : 0;
  TRY(run(&pass, pool));
  values->items = pass.values;
  values->count = pass.members;
  return send_to_shares(team, pool, values);
}

spate_status pass_along_arcs(const spate_searcher *searcher, struct arc_list list,
                             const struct pass_rule *rule, struct pool *pool, void **values,
                             uint64_t *count) {
  enum { MEMBER_BYTES = 16 };
  struct passing pass = {searcher->team, rule, searcher->info.vertices, list};
  uint64_t arcs = list.count;
  TRY(team_sum(pass.team, &arcs));
  uint64_t bytes = arcs * sizeof *list.arcs +
                   min_u64(2 * arcs, pass.vertices) * (MEMBER_BYTES + rule->value_bytes);
  struct keyed_items found = {.item_words = rule->value_bytes / 4, .total = pass.vertices};
  bool gathers = pass.team->size > 1 && bytes <= pass.team->round_bytes;
  TRY(gathers ? run_on_first_rank(pass, pool, &found) : run(&pass, pool));
  *values = gathers ? found.items : pass.values;
  *count = gathers ? found.count : pass.members;
  return SPATE_OK;
}
