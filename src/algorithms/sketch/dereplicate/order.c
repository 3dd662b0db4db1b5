/* The order in which genomes are taken: the kept ones first, and within each part the best. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "io/genome/genome_match.h"
#include "src/algorithms/sketch/dereplicate/dereplication.h"

enum { CONTAMINATION_WEIGHT = 5 };

struct candidate {
  double sort_key;
  uint32_t genome;
  bool is_kept;
};

/* Scores that are equal in a table's decimals must tie, whatever binary rounding makes of them. */
static double sort_key_of_genome(const spate_sketches *sketches, uint32_t genome) {
  const struct genome_quality *quality = &sketches->quality;
  const struct genome_facts *facts = &sketches->table.all.facts[genome];
  if (quality->completeness)
    return round(1e6 * (quality->completeness[genome] -
                        CONTAMINATION_WEIGHT * quality->contamination[genome]));
  return facts->bases ? (double)facts->bases : facts->cardinality;
}

static int first_taken(const void *left, const void *right) {
  const struct candidate *one = left, *other = right;
  if (one->is_kept != other->is_kept)
    return one->is_kept ? -1 : 1;
  if (one->sort_key != other->sort_key)
    return one->sort_key > other->sort_key ? -1 : 1;
  return one->genome < other->genome ? -1 : one->genome > other->genome;
}

static spate_status keep_named(const spate_sketches *sketches, const struct genome_table *table,
                               struct candidate *candidates) {
  SCOPED_POOL(scratch);
  struct team *team = &sketches->context->team;
  struct genome_match match;
  struct genome_names names = {&sketches->table.all.names,
                               sketch_table_given_names(&sketches->table), &sketches->table.gone};
  TRY(genome_match(team, table, &names, &scratch, &match));
  if (match.strays.count && match.missing.count == sketches->info.sketches)
    return FAIL(SPATE_ERROR_INPUT,
                "none of the genomes that %s keeps is in %s; merge their sketches with it. They "
                "are %s",
                table->source, sketches->source, named_finish(&match.strays));
  if (!table->names.count)
    team_warn(team, "%s names no genome to keep", table->source);
  if (match.strays.count)
    team_warn(team, "%s keeps genomes that are not in %s, and so represent nothing: %s",
              table->source, sketches->source, named_finish(&match.strays));
  for (uint64_t genome = 0; genome < sketches->info.sketches; genome++)
    candidates[genome].is_kept |= match.rows[genome] != NO_ROW;
  return SPATE_OK;
}

static spate_status keep_numbered(const spate_sketches *sketches,
                                  const spate_dereplicate_options *options,
                                  struct candidate *candidates) {
  if (options->kept_count && !options->kept)
    return FAIL(SPATE_ERROR_INPUT, "there is a count of genomes to keep, but no array of them");
  for (uint64_t i = 0; i < options->kept_count; i++) {
    if (options->kept[i] >= sketches->info.sketches)
      return FAIL(SPATE_ERROR_INPUT, "sketch %" PRIu64 " cannot be kept, as there are %" PRIu64,
                  options->kept[i], sketches->info.sketches);
    candidates[options->kept[i]].is_kept = true;
  }
  return SPATE_OK;
}

spate_status order_genomes(const spate_sketches *sketches, const spate_dereplicate_options *options,
                           uint32_t *order, uint32_t *kept) {
  SCOPED_POOL(scratch);
  struct team *team = &sketches->context->team;
  uint32_t count = (uint32_t)sketches->info.sketches;
  struct candidate *candidates;
  TRY(HOST_ARRAY(&scratch, candidates, count));
  for (uint32_t genome = 0; genome < count; genome++)
    candidates[genome] = (struct candidate){sort_key_of_genome(sketches, genome), genome};
  TRY(keep_numbered(sketches, options, candidates));
  struct genome_table table;
  if (options->keep) {
    TRY(read_representatives(team, options->keep, &scratch, &table));
    TRY(keep_named(sketches, &table, candidates));
  }
  if (options->keep_name_count) {
    TRY(genome_table_of_names("the list", options->keep_names, options->keep_name_count, &scratch,
                              &table));
    TRY(keep_named(sketches, &table, candidates));
  }
  qsort(candidates, count, sizeof *candidates, first_taken);
  *kept = 0;
  for (uint32_t place = 0; place < count; place++) {
    order[place] = candidates[place].genome;
    *kept += candidates[place].is_kept;
  }
  team_expect_same(team, "genomes to keep", XXH3_64bits(order, *kept * sizeof *order));
  return team_agree(team, SPATE_OK);
}
