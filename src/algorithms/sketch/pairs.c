/* The public calls of a comparison. */
#include "src/algorithms/sketch/pairs.h"

#include <inttypes.h>
#include <math.h>

#include "base/hooks.h"
#include "base/same_options.h"
#include "src/algorithms/sketch/chance.h"
#include "src/algorithms/sketch/interval.h"
#include "src/algorithms/sketch/sketches.h"

double wkid_of_ani(double ani, uint32_t k) {
  return pow(ani / 100, k);
}

double ani_of_wkid(double wkid, uint32_t k) {
  return 100 * pow(wkid, 1.0 / k);
}

double ani_of(struct identity identity, uint32_t k) {
  return ani_of_wkid((double)identity.shared / identity.divisor, k);
}

spate_status check_pair_limits(const spate_sketches *sketches, int32_t min_matches,
                               double min_size_ratio) {
  if (!(min_size_ratio >= 0 && min_size_ratio <= 1))
    return FAIL(SPATE_ERROR_INPUT, "the least size ratio is %g, not from 0 to 1", min_size_ratio);
  if (min_matches < SPATE_NO_MATCHES || min_matches > (int32_t)sketches->info.buckets)
    return FAIL(SPATE_ERROR_INPUT, "%" PRId32 " matches cannot be had of %" PRIu32 " buckets",
                min_matches, sketches->info.buckets);
  return SPATE_OK;
}

uint32_t matches_in_use(const spate_sketches *references, const spate_sketches *queries,
                        int32_t asked) {
  if (asked)
    return asked == SPATE_NO_MATCHES ? 0 : (uint32_t)asked;
  return default_min_matches(&references->table, queries ? &queries->table : NULL);
}

static spate_status adopt_options(const spate_sketches *references,
                                  const spate_compare_options *given,
                                  spate_compare_options *options) {
  TRY(options_adopt(options, sizeof *options, given));
  if (!(options->min_ani >= 0 && options->min_ani <= 100))
    return FAIL(SPATE_ERROR_INPUT, "the least ANI is %g, not a percentage", options->min_ani);
  TRY(check_pair_limits(references, options->min_matches, options->min_size_ratio));
  const spate_sketches *queries = options->queries;
  if (!queries)
    return SPATE_OK;
  if (queries->context != references->context)
    return FAIL(SPATE_ERROR_INPUT, "the queries and the references belong to different contexts");
  return check_comparable(&queries->table.made, queries->source, &references->table.made,
                          references->source);
}

static spate_status add_genomes(spate_pairs *pairs, const spate_sketches *sketches) {
  const struct sketch_rows *all = &sketches->table.all;
  for (uint64_t i = 0; i < all->names.count; i++) {
    uint64_t place = pairs->names.count;
    struct text name = string_table_get(&all->names, i);
    struct text label = sketch_label(all, i);
    TRY(string_table_add(&pairs->names, &pairs->pool, name));
    TRY(optional_text_add(&pairs->labels, &pairs->pool, place, label));
    pairs->most_text_bytes = max_u64(pairs->most_text_bytes, name.length + label.length);
    pairs->facts[place] = all->facts[i];
    if (pairs->shares)
      pairs->shares[place] = sketches->quality.shares ? sketches->quality.shares[i] : COMPLETE;
  }
  return SPATE_OK;
}

/* So that the sketches may be freed. */
static spate_status copy_genomes(spate_pairs *pairs, const spate_sketches *queries,
                                 const spate_sketches *references) {
  pairs->info.queries = queries ? queries->info.sketches : 0;
  pairs->info.references = references->info.sketches;
  pairs->labels_queries = (queries ? queries : references)->info.labelled > 0;
  pairs->labels_references = references->info.labelled > 0;
  uint64_t genomes = pairs->info.queries + pairs->info.references;
  TRY(HOST_ARRAY(&pairs->pool, pairs->facts, genomes));
  if (references->quality.shares || (queries && queries->quality.shares))
    TRY(HOST_ARRAY(&pairs->pool, pairs->shares, genomes));
  if (queries)
    TRY(add_genomes(pairs, queries));
  TRY(add_genomes(pairs, references));
  return HOST_ARRAY(&pairs->pool, pairs->lent_texts, pairs->most_text_bytes + 2);
}

static spate_status find_pairs(spate_pairs *pairs, const struct comparison_request *request,
                               struct comparison *comparison) {
  struct comparison_outcome outcome;
  uint32_t method = hook_or(hooks.pair_method, METHOD_CHEAPEST);
  TRY(comparison_open(pairs->context, request, comparison));
  TRY(comparison_run(comparison, (enum pair_method)method, &pairs->pool, &outcome));
  pairs->kept = outcome.kept;
  pairs->first_reference = comparison->first_reference;
  pairs->info.compared = comparison->pairs;
  pairs->info.counted = outcome.counted;
  pairs->info.kept = pairs->info.kept_here = outcome.kept.count;
  pairs->info.bucket_shards = comparison->grid.shards;
  TRY(team_sum(&pairs->context->team, &pairs->info.kept));
  return request->queries ? pairs_review_hits(pairs) : SPATE_OK;
}

static spate_status compare(const spate_sketches *references, const spate_compare_options *given,
                            struct comparison *comparison, spate_pairs **made) {
  spate_compare_options options;
  struct pool pool = {0};
  TRY(adopt_options(references, given, &options));
  struct team *team = &references->context->team;
  EXPECT_SAME_OPTIONS(
      team, "comparison", options,
      BY_HASH(options.queries, options.queries ? 1 + options.queries->info.sketches : 0));
  team_expect_same(team, "comparison", references->info.sketches);
  TRY(HOST_ARRAY(&pool, *made, 1));
  spate_pairs *pairs = *made;
  *pairs = (spate_pairs){pool, references->context, references->table.made.scheme, options};
  pairs->options.queries = NULL;
  pairs->inputs.pool = &pairs->pool;
  TRACK_INPUTS(&pairs->inputs);
  TRY(inputs_inherit(&references->inputs, false));
  if (options.queries)
    TRY(inputs_inherit(&options.queries->inputs, false));
  pairs->info.min_matches = matches_in_use(references, options.queries, options.min_matches);
  TRY(copy_genomes(pairs, options.queries, references));
  struct comparison_request request = {
      .queries = options.queries ? &options.queries->table : NULL,
      .references = &references->table,
      .least = {pairs->info.min_matches, wkid_of_ani(options.min_ani, pairs->scheme.k),
                options.min_size_ratio},
      .top = options.top,
      .shards = options.bucket_shards,
      .shares = pairs->shares,
  };
  return find_pairs(pairs, &request, comparison);
}

spate_status spate_compare(const spate_sketches *references, const spate_compare_options *options,
                           spate_pairs **pairs) {
  ENTER_CONTEXT(references->context);
  struct comparison comparison = {0};
  *pairs = NULL;
  spate_status status =
      team_finish(&references->context->team, compare(references, options, &comparison, pairs));
  comparison_close(&comparison);
  if (status != SPATE_OK) {
    spate_pairs_free(*pairs);
    *pairs = NULL;
  }
  return status;
}

const spate_pairs_info *spate_pairs_get_info(const spate_pairs *pairs) {
  return &pairs->info;
}

static double ratio(uint32_t part, uint32_t whole) {
  return whole ? (double)part / whole : 0;
}

spate_pair pair_at(const spate_pairs *pairs, uint64_t index) {
  uint64_t counts = pairs->kept.counts[index];
  spate_pair pair = {
      .query = pairs->kept.ids[index] >> 32,
      .reference = (uint32_t)pairs->kept.ids[index] - pairs->first_reference,
      .lower = lower_of(counts),
      .equal = equal_of(counts),
      .higher = higher_of(counts),
      .rank = pairs->ranks ? pairs->ranks[index] : 0,
  };
  pair.both_empty = pairs->scheme.buckets - pair.lower - pair.equal - pair.higher;
  struct identity identity = kept_identity(&pairs->kept, index, pairs->shares);
  pair.wkid = ratio(identity.shared, identity.divisor);
  pair.ani = ani_of(identity, pairs->scheme.k);
  pair.containment = ratio(pair.equal, pair.equal + pair.higher);
  pair.completeness = fmin(1, ratio(pair.equal + pair.higher, pair.equal + pair.lower));
  return pair;
}

spate_pair pair_with_interval(const spate_pairs *pairs, uint64_t index) {
  spate_pair pair = pair_at(pairs, index);
  uint32_t one = (uint32_t)pair.query, other = (uint32_t)pairs->kept.ids[index];
  struct interval interval = ani_interval(&pairs->scheme, &pairs->facts[one], &pairs->facts[other],
                                          pairs->kept.counts[index],
                                          pair_completeness(pairs->shares, one, other), pair.ani);
  pair.ani_low = interval.low;
  pair.ani_high = interval.high;
  return pair;
}

double p_value_at(const spate_pairs *pairs, uint64_t index) {
  uint64_t id = pairs->kept.ids[index];
  return chance_of_matches(&pairs->scheme, pairs->facts[id >> 32].cardinality,
                           pairs->facts[(uint32_t)id].cardinality,
                           equal_of(pairs->kept.counts[index]));
}

static spate_status check_range(const spate_pairs *pairs, uint64_t first, uint64_t count) {
  if (first > pairs->kept.count || count > pairs->kept.count - first)
    return FAIL(SPATE_ERROR_INPUT,
                "%" PRIu64 " pairs from %" PRIu64 " on were asked for, and this rank has %" PRIu64,
                count, first, pairs->kept.count);
  return SPATE_OK;
}

spate_status spate_pairs_read(const spate_pairs *pairs, uint64_t first, uint64_t count,
                              size_t pair_size, spate_pair *rows) {
  ENTER_CONTEXT(pairs->context);
  TRY(check_range(pairs, first, count));
  if (pair_size > sizeof *rows)
    return FAIL(SPATE_ERROR_INPUT,
                "a pair of %zu bytes is of a later release, as this one's has %zu", pair_size,
                sizeof *rows);
#pragma omp parallel for
  for (uint64_t i = 0; i < count; i++) {
    spate_pair pair = pair_with_interval(pairs, first + i);
    memcpy((char *)rows + i * pair_size, &pair, pair_size);
  }
  return SPATE_OK;
}

spate_status spate_pairs_read_p_values(const spate_pairs *pairs, uint64_t first, uint64_t count,
                                       double *values) {
  ENTER_CONTEXT(pairs->context);
  TRY(check_range(pairs, first, count));
#pragma omp parallel for
  for (uint64_t i = 0; i < count; i++)
    values[i] = p_value_at(pairs, first + i);
  return SPATE_OK;
}

const spate_compared_genome *spate_pairs_get_genome(spate_pairs *pairs, uint64_t index) {
  if (index >= pairs->names.count)
    return NULL;
  char *room = pairs->lent_texts;
  pairs->lent_genome.name = text_put(&room, string_table_get(&pairs->names, index));
  pairs->lent_genome.label = text_put(&room, optional_text(&pairs->labels, index));
  return &pairs->lent_genome;
}

void spate_pairs_free(spate_pairs *pairs) {
  if (!pairs)
    return;
  ENTER_CONTEXT(pairs->context);
  pool_release(&pairs->pool);
}
