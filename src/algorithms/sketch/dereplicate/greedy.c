/* A genome's fate depends only on the representatives before it. So a range of the order is decided
 * in three steps: decide its first half; strike out of the second half all that the first's
 * representatives cover; decide what is left of that. A range with few genomes left, a batch, is
 * decided on the host from a bit for each of its pairs. At the end, all that were struck out meet
 * all representatives, to find their nearest.
 *
 * Outside a batch, genomes thus meet only representatives, and no pair is stored. Each rank sweeps
 * the genomes that it holds; all ranks have the panel, and know every fate. */
#include "src/algorithms/sketch/dereplicate/greedy.h"

#include <inttypes.h>

/* A fate only rises, so ranks agree by taking the greatest. */
enum fate { UNDECIDED, COVERED, CHOSEN };

/* Places in the order. */
struct range {
  uint32_t begin;
  uint32_t end;
};

struct greedy {
  struct clustering *clustering;
  struct team *team;
  const struct greedy_rule *rule;
  struct greedy_outcome *outcome;
  uint8_t *fates;    /* by place */
  uint32_t *members; /* the panel's genomes */
  uint32_t *asking;  /* the places of the staged queries */
  uint64_t *chosen;  /* a bit for each member of a batch */
  uint32_t decided;
  uint32_t representatives;
};

static uint32_t count_fate(const struct greedy *greedy, struct range range, enum fate fate) {
  uint32_t count = 0;
  for (uint32_t place = range.begin; place < range.end; place++)
    count += greedy->fates[place] == fate;
  return count;
}

static void report_progress(const struct greedy *greedy, uint32_t met) {
  if (greedy->decided < greedy->clustering->genomes)
    team_progress(greedy->team,
                  "decided %" PRIu32 " of %" PRIu32 " genomes: %" PRIu32 " representatives",
                  greedy->decided, greedy->clustering->genomes, greedy->representatives);
  else
    team_progress(greedy->team,
                  "finding the nearest: at %" PRIu32 " of %" PRIu32 " representatives", met,
                  greedy->representatives);
}

/* Stages this rank's next genomes of a fate, and moves the range's start past them. */
static uint32_t stage_queries(struct greedy *greedy, struct range *range, enum fate fate) {
  struct clustering *clustering = greedy->clustering;
  uint32_t count = 0;
  for (; range->begin < range->end && count < clustering->most_queries; range->begin++) {
    if (greedy->fates[range->begin] != fate)
      continue;
    struct panel_row row = clustering->rows[greedy->rule->order[range->begin]];
    row.rivals = clustering->panel.member_count;
    clustering->staged_queries[count] = row;
    greedy->asking[count] = range->begin;
    count += row.scores != NULL;
  }
  return count;
}

/* Panels come in order, so a tie stays with the earlier representative. */
static void note_nearest(struct greedy *greedy, uint32_t count) {
  struct greedy_outcome *outcome = greedy->outcome;
  for (uint32_t i = 0; i < count; i++) {
    struct nearest_member nearest = greedy->clustering->staged_nearest[i];
    uint32_t genome = greedy->rule->order[greedy->asking[i]];
    outcome->counted += nearest.counted;
    if (nearest.wkid > outcome->wkid[genome]) {
      greedy->fates[greedy->asking[i]] = COVERED;
      outcome->wkid[genome] = nearest.wkid;
      outcome->counts[genome] = nearest.counts;
      outcome->representative[genome] = greedy->members[nearest.member];
    }
  }
}

/* The genomes of a fate in `asking` meet the representatives in `answering`. */
static spate_status meet(struct greedy *greedy, struct range answering, struct range asking,
                         enum fate fate) {
  struct clustering *clustering = greedy->clustering;
  uint32_t total = count_fate(greedy, answering, CHOSEN);
  for (uint32_t met = 0; met < total && count_fate(greedy, asking, fate);) {
    uint32_t count = 0;
    for (; count < min_u32(clustering->most_members, total - met); answering.begin++)
      if (greedy->fates[answering.begin] == CHOSEN)
        greedy->members[count++] = greedy->rule->order[answering.begin];
    TRY(clustering_set_panel(clustering, greedy->members, count));
    struct range left = asking;
    for (uint64_t any_left = true; any_left;) {
      uint32_t queries = stage_queries(greedy, &left, fate);
      TRY(clustering_sweep(clustering, &greedy->rule->least, queries, 0));
      note_nearest(greedy, queries);
      any_left = left.begin < left.end;
      TRY(team_max(greedy->team, &any_left));
      report_progress(greedy, met);
    }
    TRY(team_reduce(greedy->team, greedy->fates + asking.begin, asking.end - asking.begin,
                    MPI_UINT8_T, MPI_MAX));
    met += count;
  }
  return SPATE_OK;
}

/* Stages a row of bits for each undecided genome: the earlier ones that it is near. */
static spate_status link_batch(struct greedy *greedy, struct range batch, uint32_t words) {
  struct clustering *clustering = greedy->clustering;
  struct device *device = &clustering->context->device;
  uint32_t count = 0, queries = 0;
  for (uint32_t place = batch.begin; place < batch.end; place++) {
    if (greedy->fates[place] != UNDECIDED)
      continue;
    struct panel_row row = clustering->rows[greedy->rule->order[place]];
    row.rivals = count;
    clustering->staged_queries[queries] = row;
    queries += row.scores != NULL;
    greedy->members[count++] = greedy->rule->order[place];
  }
  uint64_t link_words = (uint64_t)count * words;
  TRY(clustering_set_panel(clustering, greedy->members, count));
  device_fill(device, clustering->links, 0, link_words * sizeof *clustering->links);
  TRY(clustering_sweep(clustering, &greedy->rule->least, queries, words));
  for (uint32_t i = 0; i < queries; i++)
    greedy->outcome->counted += clustering->staged_nearest[i].counted;
  TRY(clustering_sum(clustering, clustering->links, link_words));
  return device_download(device, clustering->staged_links, clustering->links,
                         link_words * sizeof *clustering->links);
}

static spate_status decide_batch(struct greedy *greedy, struct range batch, uint32_t undecided) {
  uint32_t words = (uint32_t)divide_up(undecided, 64);
  if (undecided)
    TRY(link_batch(greedy, batch, words));
  memset(greedy->chosen, 0, words * sizeof *greedy->chosen);
  for (uint32_t place = batch.begin, member = 0; member < undecided; place++) {
    if (greedy->fates[place] != UNDECIDED)
      continue;
    uint64_t covering = 0;
    for (uint32_t word = 0; word <= member / 64; word++)
      covering |=
          greedy->clustering->staged_links[(uint64_t)member * words + word] & greedy->chosen[word];
    greedy->fates[place] = covering ? COVERED : CHOSEN;
    greedy->chosen[member / 64] |= (uint64_t)!covering << member % 64;
    greedy->representatives += !covering;
    member++;
  }
  greedy->decided = batch.end;
  return SPATE_OK;
}

/* The range's genomes have met every representative before it. */
static spate_status decide(struct greedy *greedy, struct range range) {
  uint32_t undecided = count_fate(greedy, range, UNDECIDED);
  if (undecided <= greedy->clustering->batch)
    return decide_batch(greedy, range, undecided);
  struct range first = {range.begin, range.begin};
  for (uint32_t taken = 0; taken < undecided / 2; first.end++)
    taken += greedy->fates[first.end] == UNDECIDED;
  struct range second = {first.end, range.end};
  TRY(decide(greedy, first));
  TRY(meet(greedy, first, second, UNDECIDED));
  return decide(greedy, second);
}

/* Only a genome's owner has filled its items, so sums spread them. */
static spate_status find_nearest(struct greedy *greedy, struct range all) {
  struct greedy_outcome *outcome = greedy->outcome;
  memset(outcome->wkid, 0, all.end * sizeof *outcome->wkid);
  TRY(meet(greedy, all, all, COVERED));
  TRY(team_reduce(greedy->team, outcome->wkid, all.end, MPI_DOUBLE, MPI_SUM));
  TRY(team_reduce(greedy->team, outcome->counts, all.end, MPI_UINT64_T, MPI_SUM));
  TRY(team_reduce(greedy->team, outcome->representative, all.end, MPI_UINT64_T, MPI_SUM));
  for (uint32_t place = 0; place < all.end; place++) {
    uint32_t genome = greedy->rule->order[place];
    if (greedy->fates[place] == CHOSEN) {
      outcome->representative[genome] = genome;
      outcome->wkid[genome] = 1;
    }
  }
  return team_sum(greedy->team, &outcome->counted);
}

spate_status greedy_run(struct clustering *clustering, const struct greedy_rule *rule,
                        struct greedy_outcome *outcome) {
  SCOPED_POOL(scratch);
  struct greedy greedy = {clustering, &clustering->context->team, rule,
                          outcome,    .decided = rule->kept,      .representatives = rule->kept};
  struct range kept = {0, rule->kept}, others = {rule->kept, clustering->genomes};
  TRY(HOST_ARRAY(&scratch, greedy.fates, clustering->genomes));
  TRY(HOST_ARRAY(&scratch, greedy.members, clustering->most_members));
  TRY(HOST_ARRAY(&scratch, greedy.asking, clustering->most_queries));
  TRY(HOST_ARRAY(&scratch, greedy.chosen, divide_up(clustering->batch, 64)));
  memset(greedy.fates, CHOSEN, rule->kept);
  TRY(meet(&greedy, kept, others, UNDECIDED));
  TRY(decide(&greedy, others));
  return find_nearest(&greedy, (struct range){0, clustering->genomes});
}
