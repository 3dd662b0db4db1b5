/* The public face of a comparison. */
#include "src/sketch/pairs.h"

#include <inttypes.h>
#include <math.h>

#include "base/tuning.h"
#include "src/sketch/chance.h"
#include "src/sketch/sketches.h"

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

static spate_status adopt_options(const spate_sketches *references,
                                  const spate_compare_options *given,
                                  spate_compare_options *options) {
  TRY(options_adopt(options, sizeof *options, given));
  if (!(options->min_ani >= 0 && options->min_ani <= 100))
    return FAIL(SPATE_ERROR_INPUT, "the least ANI is %g, not a percentage", options->min_ani);
  TRY(check_pair_limits(references, options->min_matches, options->min_size_ratio));
  const spate_sketches *queries = options->queries;
  if (options->min_matches == 0)
    options->min_matches =
        (int32_t)default_min_matches(&references->table, queries ? &queries->table : NULL);
  else if (options->min_matches == SPATE_NO_MATCHES)
    options->min_matches = 0;
  if (!queries)
    return SPATE_OK;
  if (queries->context != references->context)
    return FAIL(SPATE_ERROR_INPUT, "the queries and the references belong to different contexts");
  return check_comparable(&queries->table.made, queries->source, &references->table.made,
                          references->source);
}

static spate_status add_names(spate_pairs *pairs, const spate_sketches *sketches) {
  const struct string_table *names = &sketches->table.all.names;
  for (uint64_t i = 0; i < names->count; i++)
    TRY(string_table_add(&pairs->names, &pairs->pool, string_table_get(names, i)));
  return SPATE_OK;
}

static spate_status join_shares(spate_pairs *pairs, const spate_sketches *queries,
                                const spate_sketches *references) {
  if (!references->quality.shares && !(queries && queries->quality.shares))
    return SPATE_OK;
  uint64_t first = queries ? queries->info.sketches : 0;
  TRY(HOST_ARRAY(&pairs->pool, pairs->shares, pairs->names.count));
  for (uint64_t i = 0; i < pairs->names.count; i++) {
    const uint32_t *shares = (queries && i < first ? queries : references)->quality.shares;
    pairs->shares[i] = shares ? shares[i < first ? i : i - first] : COMPLETE;
  }
  return SPATE_OK;
}

static spate_status find_pairs(spate_pairs *pairs, const struct comparison_request *request,
                               struct comparison *comparison) {
  struct comparison_outcome outcome;
  uint64_t method = METHOD_CHEAPEST;
  TRY(tuning_read("SPATE_PAIR_METHOD", METHOD_CHEAPEST, METHOD_INDEXED, &method));
  TRY(team_max(&pairs->context->team, &method));
  TRY(comparison_open(pairs->context, request, comparison));
  TRY(comparison_run(comparison, (enum pair_method)method, &pairs->pool, &outcome));
  pairs->kept = outcome.kept;
  pairs->first_reference = comparison->first_reference;
  pairs->info = (spate_pairs_info){
      .compared = comparison->pairs,
      .counted = outcome.counted,
      .kept = outcome.kept.count,
      .kept_here = outcome.kept.count,
      .bucket_shards = comparison->grid.shards,
  };
  return team_sum(&pairs->context->team, &pairs->info.kept);
}

static spate_status compare(const spate_sketches *references, const spate_compare_options *given,
                            struct comparison *comparison, spate_pairs **made) {
  spate_compare_options options;
  struct pool pool = {0};
  TRY(adopt_options(references, given, &options));
  team_expect_same(
      &references->context->team, "comparison",
      HASH_OF(references->info.sketches, options.queries ? options.queries->info.sketches : 0,
              hash_of_real(options.min_ani), (uint64_t)options.min_matches,
              hash_of_real(options.min_size_ratio), options.top, options.bucket_shards));
  TRY(HOST_ARRAY(&pool, *made, 1));
  spate_pairs *pairs = *made;
  *pairs = (spate_pairs){pool, references->context, references->table.made.scheme, options};
  pairs->options.queries = NULL;
  if (options.queries)
    TRY(add_names(pairs, options.queries));
  TRY(add_names(pairs, references));
  TRY(join_shares(pairs, options.queries, references));
  struct comparison_request request = {
      .queries = options.queries ? &options.queries->table : NULL,
      .references = &references->table,
      .least = {(uint32_t)options.min_matches, wkid_of_ani(options.min_ani, pairs->scheme.k),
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
  };
  pair.both_empty = pairs->scheme.buckets - pair.lower - pair.equal - pair.higher;
  struct identity identity = kept_identity(&pairs->kept, index, pairs->shares);
  pair.wkid = ratio(identity.shared, identity.divisor);
  pair.ani = ani_of(identity, pairs->scheme.k);
  pair.containment = ratio(pair.equal, pair.equal + pair.higher);
  pair.completeness = fmin(1, ratio(pair.equal + pair.higher, pair.equal + pair.lower));
  return pair;
}

const spate_pair *spate_pairs_get(spate_pairs *pairs, uint64_t index) {
  if (index >= pairs->kept.count)
    return NULL;
  pairs->lent = pair_at(pairs, index);
  return &pairs->lent;
}

void spate_pairs_free(spate_pairs *pairs) {
  if (!pairs)
    return;
  ENTER_CONTEXT(pairs->context);
  pool_release(&pairs->pool);
}
