/* The public calls of dereplication. greedy.c has the method. */
#include <inttypes.h>

#include "base/same_options.h"
#include "io/genome/genome_match.h"
#include "src/algorithms/sketch/dereplicate/dereplication.h"
#include "src/algorithms/sketch/dereplicate/greedy.h"
#include "src/algorithms/sketch/interval.h"
#include "src/algorithms/sketch/pairs.h"

/* No partial assembly that is worth keeping is so much smaller than another. */
enum { DOUBTFUL_SIZE_FACTOR = 5 };

static spate_status adopt_options(const spate_sketches *sketches,
                                  const spate_dereplicate_options *given,
                                  spate_dereplicate_options *options) {
  TRY(options_adopt(options, sizeof *options, given));
  /* No pair with a match is this far apart at a usual k, so it can only be a mistake. */
  if (options->ani > 0 && options->ani <= 1)
    return FAIL(SPATE_ERROR_INPUT, "the ANI is in percent: for %g%%, write %g", 100 * options->ani,
                100 * options->ani);
  if (!(options->ani > 0 && options->ani <= 100))
    return FAIL(SPATE_ERROR_INPUT, "the ANI is %g; give a percentage, such as 95 for species",
                options->ani);
  TRY(check_pair_limits(sketches, options->min_matches, options->min_size_ratio));
  /* order_genomes compares what is kept. */
  EXPECT_SAME_OPTIONS(&sketches->context->team, "dereplication", *options,
                      BY_PRESENCE(options->keep), NOT_COMPARED(options->kept),
                      NOT_COMPARED(options->kept_count), NOT_COMPARED(options->keep_names),
                      BY_HASH(options->keep_name_count, options->keep_name_count > 0));
  team_expect_same(&sketches->context->team, "dereplication", sketches->info.sketches);
  return SPATE_OK;
}

static spate_status count_clusters(spate_dereplication_info *info) {
  SCOPED_POOL(scratch);
  uint32_t *sizes;
  TRY(HOST_ARRAY(&scratch, sizes, info->genomes));
  for (uint64_t genome = 0; genome < info->genomes; genome++) {
    info->representatives += info->representative[genome] == genome;
    info->largest = max_u64(info->largest, ++sizes[info->representative[genome]]);
  }
  return SPATE_OK;
}

/* The ANIs take the place of the wkids. */
static spate_status measure_anis(const spate_sketches *sketches, struct greedy_outcome *outcome,
                                 spate_dereplication *dereplication) {
  const struct sketch_scheme *scheme = &sketches->table.made.scheme;
  const struct genome_facts *facts = sketches->table.all.facts;
  spate_dereplication_info *info = &dereplication->info;
  double *ani = outcome->wkid, *low, *high;
  TRY(HOST_ARRAY(&dereplication->pool, low, info->genomes));
  TRY(HOST_ARRAY(&dereplication->pool, high, info->genomes));
#pragma omp parallel for
  for (uint32_t genome = 0; genome < (uint32_t)info->genomes; genome++) {
    uint32_t chosen = (uint32_t)outcome->representative[genome];
    struct interval interval = {100, 100};
    ani[genome] = ani_of_wkid(outcome->wkid[genome], scheme->k);
    if (chosen != genome)
      interval =
          ani_interval(scheme, &facts[genome], &facts[chosen], outcome->counts[genome],
                       pair_completeness(sketches->quality.shares, genome, chosen), ani[genome]);
    low[genome] = interval.low;
    high[genome] = interval.high;
  }
  info->ani = ani;
  info->ani_low = low;
  info->ani_high = high;
  return SPATE_OK;
}

spate_status dereplicate_resident(const spate_sketches *sketches,
                                  const spate_dereplicate_options *options,
                                  struct clustering *clustering,
                                  spate_dereplication *dereplication) {
  SCOPED_POOL(scratch);
  uint64_t genomes = sketches->info.sketches;
  uint32_t matches = max_u32(matches_in_use(sketches, NULL, options->min_matches), 1);
  struct greedy_rule rule = {
      .least = {matches, wkid_of_ani(options->ani, sketches->info.k), options->min_size_ratio}};
  struct greedy_outcome outcome = {0};
  uint32_t *order;
  TRY(HOST_ARRAY(&scratch, order, genomes));
  TRY(HOST_ARRAY(&dereplication->pool, outcome.representative, genomes));
  TRY(HOST_ARRAY(&dereplication->pool, outcome.wkid, genomes));
  TRY(HOST_ARRAY(&scratch, outcome.counts, genomes));
  TRY(order_genomes(sketches, options, order, &rule.kept));
  rule.order = order;
  TRY(greedy_run(clustering, &rule, &outcome));
  dereplication->info = (spate_dereplication_info){
      .genomes = genomes,
      .kept = rule.kept,
      .counted = outcome.counted,
      .min_matches = rule.least.matches,
      .representative = outcome.representative,
  };
  TRY(measure_anis(sketches, &outcome, dereplication));
  return count_clusters(&dereplication->info);
}

static void warn_of_small_genomes(const spate_sketches *sketches,
                                  const spate_dereplicate_options *options,
                                  const spate_dereplication_info *info) {
  const struct sketch_rows *all = &sketches->table.all;
  struct named tiny = {0}, unlike = {0};
  for (uint64_t genome = 0; genome < info->genomes; genome++) {
    double own = all->facts[genome].cardinality;
    double other = all->facts[info->representative[genome]].cardinality;
    if (info->representative[genome] == genome && own + 0.5 < (double)info->min_matches)
      named_add(&tiny, string_table_get(&all->names, genome));
    if (own * DOUBTFUL_SIZE_FACTOR < other || other * DOUBTFUL_SIZE_FACTOR < own)
      named_add(&unlike, string_table_get(&all->names, genome));
  }
  struct team *team = &sketches->context->team;
  if (tiny.count)
    team_warn(team,
              "with fewer k-mers than the %" PRIu64 " matches that a pair needs, these represent "
              "only themselves: %s",
              info->min_matches, named_finish(&tiny));
  if (unlike.count && options->min_size_ratio == 0)
    team_warn(
        team,
        "these differ over %d-fold in size from their representatives, as a plasmid does from "
        "its host, and --min-size-ratio would keep them apart: %s",
        DOUBTFUL_SIZE_FACTOR, named_finish(&unlike));
}

static spate_status dereplicate(const spate_sketches *sketches,
                                const spate_dereplicate_options *given,
                                struct clustering *clustering, spate_dereplication **made) {
  spate_dereplicate_options options;
  struct pool pool = {0};
  TRY(adopt_options(sketches, given, &options));
  TRY(HOST_ARRAY(&pool, *made, 1));
  spate_dereplication *dereplication = *made;
  *dereplication = (spate_dereplication){pool, sketches->context, .threshold = options.ani};
  dereplication->inputs.pool = &dereplication->pool;
  TRACK_INPUTS(&dereplication->inputs);
  TRY(inputs_inherit(&sketches->inputs, false));
  TRY(strings_add(&dereplication->names, NULL, &dereplication->pool, &sketches->table.all.names));
  TRY(clustering_open(sketches->context, &sketches->table, sketches->quality.shares, clustering));
  TRY(dereplicate_resident(sketches, &options, clustering, dereplication));
  warn_of_small_genomes(sketches, &options, &dereplication->info);
  return SPATE_OK;
}

spate_status spate_dereplicate(const spate_sketches *sketches,
                               const spate_dereplicate_options *options,
                               spate_dereplication **dereplication) {
  ENTER_CONTEXT(sketches->context);
  struct clustering clustering = {0};
  *dereplication = NULL;
  spate_status status = team_finish(&sketches->context->team,
                                    dereplicate(sketches, options, &clustering, dereplication));
  pool_release(&clustering.pool);
  if (status != SPATE_OK) {
    spate_dereplication_free(*dereplication);
    *dereplication = NULL;
  }
  return status;
}

const spate_dereplication_info *
spate_dereplication_get_info(const spate_dereplication *dereplication) {
  return &dereplication->info;
}

void spate_dereplication_free(spate_dereplication *dereplication) {
  if (dereplication)
    pool_release(&dereplication->pool);
}
