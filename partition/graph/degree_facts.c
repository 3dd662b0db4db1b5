/* What the planner knows of the degrees. Every rank learns it by groups of ids, which grow with
 * the ranks, so that this table too shrinks as they are added. */
#include <string.h>

#include "partition/graph/numbering.h"
#include "partition/ranks/device_arrays.h"

uint32_t group_bits_for(uint32_t ranks) {
  return min_u32(4 + bit_width(ranks), bit_width(EXACT_DEGREE_IDS) - 1);
}

/* The sum of degree_bound over a group. */
static uint64_t out_bound(const struct group_summaries *groups, uint64_t group) {
  uint64_t first = group << groups->group_bits;
  if (first >= EXACT_DEGREE_IDS)
    return (uint64_t)groups->vertices[group] * groups->degree_bounds[EXACT_DEGREE_IDS + group];
  uint64_t sum = 0;
  for (uint64_t id = first; id < (group + 1) << groups->group_bits; id++)
    sum += groups->degree_bounds[id];
  return sum;
}

static void cap_arcs(const struct group_summaries *groups, uint64_t count,
                     struct graph_facts *facts) {
  /* By the least k for which 2^k is a group's mean in-degree or more. */
  double arcs[34] = {0};
  double vertices[34] = {0};
  for (uint64_t group = 0; group < count; group++) {
    if (groups->in_arcs[group] == 0)
      continue;
    uint32_t k = bit_width(divide_up(groups->in_arcs[group], groups->vertices[group]) - 1);
    arcs[k] += (double)groups->in_arcs[group];
    vertices[k] += groups->vertices[group];
  }
  for (uint32_t cap = 0; cap < ROW_CAPS; cap++)
    for (uint32_t k = 0; k < COUNT_OF(arcs); k++)
      facts->capped_arcs[cap] += (float)(k <= cap ? arcs[k] : vertices[k] * (1U << cap));
}

static void find_hubs(const struct group_summaries *groups, uint64_t count,
                      struct numbering *numbering) {
  uint64_t total = numbering->facts.edges;
  uint64_t edges = 0;
  uint64_t group = 0;
  for (uint32_t percent = 0; percent < COUNT_OF(numbering->hubs); percent++) {
    while (group < count && (edges + out_bound(groups, group)) * 100 <= total * percent)
      edges += out_bound(groups, group++);
    numbering->hubs[percent] =
        (struct hub_set){(uint32_t)(group << groups->group_bits), (float)edges / (float)total};
  }
}

static void read_facts(const struct group_summaries *groups, uint64_t count,
                       struct numbering *numbering) {
  struct graph_facts *facts = &numbering->facts;
  for (uint64_t group = 0; group < count; group++) {
    bit_id end = (bit_id)min_u64((group + 1) << groups->group_bits, numbering_ids(numbering));
    uint32_t longest_out = groups->degree_bounds[EXACT_DEGREE_IDS + group];
    facts->longest_in = max_u32(facts->longest_in, groups->longest_in[group]);
    facts->longest_out = max_u32(facts->longest_out, longest_out);
    facts->edges += out_bound(groups, group);
    if (groups->longest_in[group] > 1)
      numbering->single_words_from = end / 32;
    for (uint32_t k = 0; k < 32 && longest_out > 1U << k; k++)
      numbering->longer_ends[k] = end;
  }
  cap_arcs(groups, count, facts);
  if (numbering->skewed)
    find_hubs(groups, count, numbering);
}

spate_status learn_degree_facts(spate_context *context, struct degrees degrees, struct pool *pool,
                                struct numbering *numbering) {
  SCOPED_POOL(scratch);
  struct device *device = &context->device;
  struct group_summaries groups = {numbering->group_bits = group_bits_for(numbering->layout.ranks)};
  uint64_t count = divide_up(numbering_ids(numbering), 1ULL << groups.group_bits);
  const struct {
    void *array;
    uint64_t count;
    bool is_wide;
    MPI_Op operation;
  } parts[] = {{&groups.vertices, count, false, MPI_SUM},
               {&groups.in_arcs, count, true, MPI_SUM},
               {&groups.longest_in, count, false, MPI_MAX},
               {&groups.degree_bounds, EXACT_DEGREE_IDS + count, false, MPI_MAX}};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    TRY(device_allocate(device, &scratch, parts[i].array, parts[i].count, 4U << parts[i].is_wide,
                        true, "degrees"));
  FOR_EACH(device, summarise_words, numbering->by_id.count / 32, .degrees = degrees,
           .stored_of = numbering->stored_of, .layout = numbering->layout,
           .first = (place_index)numbering->by_id.first, .groups = groups);
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    void *values;
    TRY(device_bring_to_host(device, &scratch, parts[i].array,
                             parts[i].count * 4 << parts[i].is_wide));
    memcpy(&values, parts[i].array, sizeof values);
    TRY(team_reduce(&context->team, values, parts[i].count,
                    parts[i].is_wide ? MPI_UINT64_T : MPI_UINT32_T, parts[i].operation));
  }
  read_facts(&groups, count, numbering);
  TRY(DEVICE_ARRAY(device, pool, numbering->degree_bounds, EXACT_DEGREE_IDS + count));
  device_copy(device, numbering->degree_bounds, groups.degree_bounds,
              (EXACT_DEGREE_IDS + count) * sizeof(uint32_t));
  return device_wait(device);
}
