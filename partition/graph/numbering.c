#include "partition/graph/numbering.h"

#include <inttypes.h>

#include "partition/ranks/device_arrays.h"

/* A graph is skewed if its heaviest vertex passes both of these; the second is times the mean. */
enum { SKEWED_DEGREE = 256, SKEWED_RATIO = 16 };

/* Slices come in multiples of this, which is 128 bytes of a bitset. */
enum { SLICE_VERTICES = 1024 };

struct numberer {
  struct device *device;
  struct pool *pool;
  struct pool scratch;
  struct degrees degrees;
  struct numbering *numbering;
  uint32_t heaviest;
  uint64_t *order; /* stored indices, the connected first */
  uint64_t *cuts;  /* on the device; NULL if vertices are dealt in turn */
};

static spate_status survey(struct numberer *work) {
  struct device *device = work->device;
  uint64_t *connected_tally;
  uint64_t *weight_tally;
  uint32_t *heaviest;
  TRY(DEVICE_ZEROS(device, &work->scratch, connected_tally, SUM_SLOTS));
  TRY(DEVICE_ZEROS(device, &work->scratch, weight_tally, SUM_SLOTS));
  TRY(DEVICE_ZEROS(device, &work->scratch, heaviest, 1));
  FOR_EACH(device, survey_degrees, divide_up(work->degrees.vertices, ENTRIES_PER_RUN),
           work->degrees, connected_tally, weight_tally, heaviest);
  uint64_t connected;
  uint64_t weight;
  TRY(device_read_sum(device, connected_tally, &connected));
  TRY(device_read_sum(device, weight_tally, &weight));
  TRY(device_download(device, &work->heaviest, heaviest, sizeof *heaviest));
  work->numbering->facts.vertices = (uint32_t)connected;
  work->numbering->skewed =
      work->heaviest > SKEWED_DEGREE && work->heaviest * connected / SKEWED_RATIO > weight;
  return SPATE_OK;
}

static spate_status order_vertices(struct numberer *work) {
  struct device *device = work->device;
  uint64_t vertices = work->degrees.vertices;
  uint32_t ceiling = work->numbering->skewed ? work->heaviest : 1;
  struct sort_arrays arrays = {0};
  TRY(DEVICE_ARRAY(device, &work->scratch, arrays.keys, vertices));
  TRY(DEVICE_ARRAY(device, &work->scratch, arrays.values, vertices));
  FOR_EACH(device, make_order_keys, vertices, work->degrees, ceiling, arrays.keys, arrays.values);
  if (work->numbering->skewed || work->numbering->facts.vertices < vertices) {
    TRY(DEVICE_ARRAY(device, &work->scratch, arrays.spare_keys, vertices));
    TRY(DEVICE_ARRAY(device, &work->scratch, arrays.spare_values, vertices));
    TRY(device->sort->sort(device, &arrays, vertices, bit_width(ceiling)));
  }
  pool_free(&work->scratch, arrays.keys);
  pool_free(&work->scratch, arrays.spare_keys);
  pool_free(&work->scratch, arrays.spare_values);
  work->order = arrays.values;
  return SPATE_OK;
}

/* Runs of the stored order keep neighbours on one rank. But every slice is padded to the longest,
 * so this makes no cuts if the arcs end too unevenly, as when users point at a few items. */
static spate_status cut_into_runs(struct numberer *work, uint32_t ranks) {
  SCOPED_POOL(scratch);
  struct device *device = work->device;
  uint64_t connected = work->numbering->facts.vertices;
  uint64_t *before;
  uint64_t *cuts;
  TRY(DEVICE_ARRAY(device, &scratch, before, connected + 1));
  TRY(HOST_ARRAY(&scratch, cuts, ranks + 1));
  FOR_EACH(device, weigh_positions, connected + 1, work->degrees.in, work->order, connected,
           before);
  TRY(device->sort->scan(device, before, connected + 1));
  uint64_t longest_run = connected / ranks * 3 / 2 + SLICE_VERTICES;
  for (uint32_t rank = 1; rank <= ranks; rank++) {
    TRY(device_balanced_cut(device, before, connected, rank, ranks, &cuts[rank]));
    if (cuts[rank] - cuts[rank - 1] > longest_run)
      return SPATE_OK;
    work->numbering->owned[rank - 1] = (uint32_t)(cuts[rank] - cuts[rank - 1]);
  }
  TRY(DEVICE_ARRAY(device, &work->scratch, work->cuts, ranks));
  device_copy(device, work->cuts, cuts, ranks * sizeof *cuts);
  return device_wait(device);
}

static spate_status lay_out(struct numberer *work, uint32_t ranks) {
  struct numbering *numbering = work->numbering;
  TRY(HOST_ARRAY(work->pool, numbering->owned, ranks));
  if (ranks > 1 && !numbering->skewed)
    TRY(cut_into_runs(work, ranks));
  uint32_t most_owned = 1;
  for (uint32_t rank = 0; rank < ranks; rank++) {
    if (!work->cuts)
      numbering->owned[rank] =
          numbering->facts.vertices / ranks + (rank < numbering->facts.vertices % ranks);
    most_owned = max_u32(most_owned, numbering->owned[rank]);
  }
  uint64_t slice_words = round_up(most_owned, SLICE_VERTICES) / 32;
  if (slice_words * ranks * 32 > MOST_VERTICES)
    return FAIL(SPATE_ERROR_INPUT,
                "%u equal slices of %" PRIu64 " vertices are more than 32-bit ids can number",
                ranks, slice_words * 32);
  bool dealt = ranks > 1 && !work->cuts;
  numbering->layout = (struct layout){.ranks = ranks,
                                      .slice_words = (uint32_t)slice_words,
                                      .words = (uint32_t)slice_words * ranks,
                                      .rank_step = dealt ? 1 : (uint32_t)slice_words,
                                      .word_step = dealt ? ranks : 1};
  numbering->facts.words = numbering->layout.words;
  return SPATE_OK;
}

static spate_status assign_ids(struct numberer *work, struct pool *places_pool,
                               struct row_places *places) {
  struct device *device = work->device;
  struct numbering *numbering = work->numbering;
  uint64_t ids = numbering_ids(numbering);
  TRY(DEVICE_ARRAY(device, work->pool, numbering->id_of, numbering->vertices));
  TRY(DEVICE_ARRAY(device, work->pool, numbering->stored_of, ids));
  TRY(DEVICE_ZEROS(device, places_pool, places->arcs_before, ids + 1));
  places->place_of = numbering->id_of;
  if (numbering->layout.word_step > 1)
    TRY(DEVICE_ARRAY(device, places_pool, places->place_of, numbering->vertices));
  /* An input that changes between sweeps may name an isolated vertex, which must have no row. */
  device_fill(device, places->place_of, 0xff, numbering->vertices * sizeof(uint32_t));
  device_fill(device, numbering->id_of, 0xff, numbering->vertices * sizeof(uint32_t));
  device_fill(device, numbering->stored_of, 0xff, ids * sizeof(uint32_t));
  FOR_EACH(device, assign_ids, numbering->facts.vertices, .layout = numbering->layout,
           .in_degrees = work->degrees.in, .order = work->order, .cuts = work->cuts,
           .id_of = numbering->id_of, .stored_of = numbering->stored_of,
           .place_of = places->place_of, .arcs_at_place = places->arcs_before);
  return device->sort->scan(device, places->arcs_before, ids + 1);
}

static void cap_arcs(const struct word_summary *summaries, struct graph_facts *facts) {
  /* By the least k for which 2^k is a word's mean in-degree or more. */
  double arcs[34] = {0};
  double vertices[34] = {0};
  for (uint32_t word = 0; word < facts->words; word++) {
    struct word_summary summary = summaries[word];
    if (summary.in_arcs < 1)
      continue;
    uint32_t k = bit_width(divide_up((uint64_t)summary.in_arcs, summary.vertices) - 1);
    arcs[k] += summary.in_arcs;
    vertices[k] += summary.vertices;
  }
  for (uint32_t cap = 0; cap < ROW_CAPS; cap++)
    for (uint32_t k = 0; k < COUNT_OF(arcs); k++)
      facts->capped_arcs[cap] += (float)(k <= cap ? arcs[k] : vertices[k] * (1U << cap));
}

static void find_hubs(const struct word_summary *summaries, struct numbering *numbering) {
  uint64_t total = numbering->facts.edges;
  uint64_t edges = 0;
  uint32_t word = 0;
  for (uint32_t percent = 0; percent < COUNT_OF(numbering->hubs); percent++) {
    while (word < numbering->facts.words &&
           (edges + summaries[word].out_bound) * 100 <= total * percent)
      edges += summaries[word++].out_bound;
    numbering->hubs[percent] = (struct hub_set){word * 32, (float)edges / (float)total};
  }
}

static spate_status learn_facts(struct numberer *work) {
  struct device *device = work->device;
  struct numbering *numbering = work->numbering;
  struct graph_facts *facts = &numbering->facts;
  struct word_summary *on_device;
  struct word_summary *summaries;
  TRY(DEVICE_ZEROS(device, work->pool, numbering->degree_bounds, EXACT_DEGREE_IDS + facts->words));
  TRY(DEVICE_ARRAY(device, &work->scratch, on_device, facts->words));
  TRY(HOST_ARRAY(&work->scratch, summaries, facts->words));
  FOR_EACH(device, summarise_words, facts->words, work->degrees, numbering->stored_of,
           numbering->degree_bounds, on_device);
  TRY(device_download(device, summaries, on_device, facts->words * sizeof *summaries));
  for (uint32_t word = 0; word < facts->words; word++) {
    struct word_summary summary = summaries[word];
    facts->longest_in = max_u32(facts->longest_in, summary.longest_in);
    facts->longest_out = max_u32(facts->longest_out, summary.longest_out);
    facts->edges += summary.out_bound;
    if (summary.longest_in > 1)
      numbering->single_words_from = word + 1;
    for (uint32_t k = 0; k < 32 && summary.longest_out > 1U << k; k++)
      numbering->longer_ends[k] = (word + 1) * 32;
  }
  cap_arcs(summaries, facts);
  if (numbering->skewed)
    find_hubs(summaries, numbering);
  return SPATE_OK;
}

static spate_status number_vertices(struct numberer *work, uint32_t ranks, struct pool *places_pool,
                                    struct row_places *places) {
  TRY(survey(work));
  TRY(order_vertices(work));
  TRY(lay_out(work, ranks));
  TRY(assign_ids(work, places_pool, places));
  return learn_facts(work);
}

spate_status numbering_make(struct device *device, const struct census *census, uint32_t vertices,
                            uint32_t ranks, struct pool *pool, struct numbering *numbering,
                            struct pool *scratch, struct row_places *places) {
  *numbering = (struct numbering){.vertices = vertices};
  struct numberer work = {.device = device,
                          .pool = pool,
                          .degrees = {census->row_degrees, census->column_degrees, vertices},
                          .numbering = numbering};
  spate_status status = number_vertices(&work, ranks, scratch, places);
  pool_release(&work.scratch);
  return status;
}
