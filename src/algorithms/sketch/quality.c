/* Gives a collection the completeness and contamination of its genomes. */
#include <inttypes.h>
#include <math.h>

#include "base/same_options.h"
#include "io/genome/genome_match.h"
#include "io/table/numbers.h"
#include "kernels/sketch/pairs.h"
#include "src/algorithms/sketch/sketches.h"

enum { COMPLETENESS, CONTAMINATION };
static const char *const VALUE_NAMES[] = {"completeness", "contamination"};
static const struct genome_roles ROLES = {&GENOME_ROLE, {&COMPLETENESS_ROLE, &CONTAMINATION_ROLE}};

static spate_status check_values(const spate_sketches *sketches, const char *source,
                                 const double *const values[2]) {
  struct named doubtful = {0};
  for (uint64_t i = 0; i < sketches->info.sketches; i++) {
    struct text name = string_table_get(&sketches->table.all.names, i);
    for (int kind = COMPLETENESS; kind <= CONTAMINATION; kind++) {
      /* CheckM's contamination has no upper bound. */
      double value = values[kind] ? values[kind][i] : 0;
      if (!(value >= 0 && isfinite(value)) || (kind == COMPLETENESS && value > 100))
        return FAIL(SPATE_ERROR_INPUT, "%s: the %s of %.*s is %g, not a percentage", source,
                    VALUE_NAMES[kind], QUOTED(name), value);
    }
    if (values[COMPLETENESS][i] < LEAST_CORRECTED_PERCENT)
      named_add(&doubtful, name);
  }
  if (doubtful.count)
    team_warn(&sketches->context->team,
              "%s: no ANI is corrected for a completeness under %d%%, which is that of %s", source,
              LEAST_CORRECTED_PERCENT, named_finish(&doubtful));
  return SPATE_OK;
}

/* Changes nothing unless all ranks can. */
static spate_status attach(spate_sketches *sketches, const char *source, const double *completeness,
                           const double *contamination) {
  struct team *team = &sketches->context->team;
  struct genome_quality *quality = &sketches->quality;
  uint64_t count = sketches->info.sketches;
  TRY(check_values(sketches, source, (const double *const[]){completeness, contamination}));
  team_expect_same(team, "completeness", XXH3_64bits(completeness, count * sizeof *completeness));
  team_expect_same(team, "contamination",
                   contamination ? XXH3_64bits(contamination, count * sizeof *contamination) : 0);
  struct genome_quality room = *quality;
  if (!room.shares) {
    TRY(HOST_ARRAY(&sketches->table.pool, room.completeness, count));
    TRY(HOST_ARRAY(&sketches->table.pool, room.contamination, count));
    TRY(HOST_ARRAY(&sketches->table.pool, room.shares, count));
  }
  TRY(team_agree(team, SPATE_OK));
  *quality = room;
  for (uint64_t i = 0; i < count; i++) {
    quality->completeness[i] = completeness[i];
    quality->contamination[i] = contamination ? contamination[i] : 0;
    quality->shares[i] = (uint32_t)lround(completeness[i] / 100 * COMPLETE);
  }
  return SPATE_OK;
}

static spate_status parse_percent(const struct genome_table *table, int kind, uint32_t row,
                                  double *value) {
  struct text field = string_table_get(&table->values[kind], row);
  struct text number = field;
  number.length -= number.length > 0 && number.start[number.length - 1] == '%';
  if (parse_real(text_trimmed(number), value))
    return SPATE_OK;
  return FAIL(SPATE_ERROR_INPUT, "%s, line %" PRIu64 ": the %s is '%.*s', not a number",
              table->source, table->lines[row], VALUE_NAMES[kind], QUOTED(field));
}

static spate_status take_values(const spate_quality_rows *rows, const struct genome_table *table,
                                const uint32_t *row_of, uint64_t genomes, double *completeness,
                                double *contamination) {
  double highest = 0;
  for (uint64_t i = 0; i < genomes; i++) {
    uint32_t row = row_of[i];
    completeness[i] = 100;
    if (row == NO_ROW)
      continue;
    if (rows->path) {
      TRY(parse_percent(table, COMPLETENESS, row, &completeness[i]));
      TRY(parse_percent(table, CONTAMINATION, row, &contamination[i]));
    } else {
      completeness[i] = rows->completeness[row];
      contamination[i] = rows->contamination ? rows->contamination[row] : 0;
    }
    highest = fmax(highest, completeness[i]);
  }
  if (highest > 0 && highest <= 1)
    return FAIL(SPATE_ERROR_INPUT,
                "%s: completeness is in percent, and the highest is %g: for %g%%, write %g",
                table->source, highest, 100 * highest, 100 * highest);
  return SPATE_OK;
}

/* The queries come first. */
static spate_status find_rows(const spate_sketches *sketches, const spate_quality_rows *rows,
                              const struct genome_table *table, struct pool *pool,
                              struct genome_match *match) {
  struct string_table names = {0}, given = {0}, gone = {0};
  const spate_sketches *both[] = {rows->queries, sketches};
  for (size_t side = !rows->queries; side < 2; side++) {
    const struct sketch_table *own = &both[side]->table;
    TRY(strings_add(&names, NULL, pool, &own->all.names));
    TRY(strings_add(&given, NULL, pool, sketch_table_given_names(own)));
    TRY(strings_add(&gone, NULL, pool, &own->gone));
  }
  TRY(genome_match_values(&sketches->context->team, table,
                          &(struct genome_names){&names, &given, &gone}, pool, match));
  if (!match->missing.count)
    return SPATE_OK;
  if (!rows->allow_missing || match->missing.count == names.count)
    return FAIL(SPATE_ERROR_INPUT, "%s has no row, by path, file name or stem, for %s",
                table->source, named_finish(&match->missing));
  team_warn(&sketches->context->team, "%s has no row for these, which count as complete: %s",
            table->source, named_finish(&match->missing));
  return SPATE_OK;
}

static spate_status match_quality(spate_sketches *sketches, const spate_quality_rows *given) {
  SCOPED_POOL(scratch);
  spate_quality_rows rows;
  struct genome_table table;
  struct genome_match match;
  TRY(options_adopt(&rows, sizeof rows, given));
  if (!rows.path == !rows.completeness)
    return FAIL(SPATE_ERROR_INPUT, "quality needs either a path, or names and their completeness");
  if (rows.queries && rows.queries->context != sketches->context)
    return FAIL(SPATE_ERROR_INPUT, "the queries and the references belong to different contexts");
  EXPECT_SAME_OPTIONS(&sketches->context->team, "quality", rows, BY_PRESENCE(rows.path),
                      NOT_COMPARED(rows.names), NOT_COMPARED(rows.completeness),
                      NOT_COMPARED(rows.contamination), NOT_COMPARED(rows.count),
                      NOT_COMPARED(rows.unused), BY_PRESENCE(rows.queries));
  if (rows.path)
    TRY(genome_table_read(&sketches->context->team, rows.path, &ROLES, &scratch, &table));
  else
    TRY(genome_table_of_names("the quality table", rows.names, rows.count, &scratch, &table));
  TRY(find_rows(sketches, &rows, &table, &scratch, &match));
  uint64_t first = rows.queries ? rows.queries->info.sketches : 0;
  uint64_t genomes = first + sketches->info.sketches;
  double *completeness, *contamination;
  TRY(HOST_ARRAY(&scratch, completeness, genomes));
  TRY(HOST_ARRAY(&scratch, contamination, genomes));
  TRY(take_values(&rows, &table, match.rows, genomes, completeness, contamination));
  if (rows.queries)
    TRY(attach(rows.queries, table.source, completeness, contamination));
  return attach(sketches, table.source, completeness + first, contamination + first);
}

spate_status spate_sketches_match_quality(spate_sketches *sketches,
                                          const spate_quality_rows *rows) {
  ENTER_CONTEXT(sketches->context);
  TRACK_INPUTS(&sketches->inputs);
  return team_finish(&sketches->context->team, match_quality(sketches, rows));
}

spate_status spate_sketches_read_quality(spate_sketches *sketches, const char *path) {
  return spate_sketches_match_quality(
      sketches, &(spate_quality_rows){.size = sizeof(spate_quality_rows), .path = path});
}

static spate_status set_quality(spate_sketches *sketches, const double *completeness,
                                const double *contamination) {
  struct genome_quality *quality = &sketches->quality;
  if (completeness)
    return attach(sketches, "the quality", completeness, contamination);
  if (contamination)
    return FAIL(SPATE_ERROR_INPUT, "contamination was given without completeness");
  team_expect_same(&sketches->context->team, "completeness", 0);
  TRY(team_agree(&sketches->context->team, SPATE_OK));
  pool_free(&sketches->table.pool, quality->completeness);
  pool_free(&sketches->table.pool, quality->contamination);
  pool_free(&sketches->table.pool, quality->shares);
  *quality = (struct genome_quality){0};
  return SPATE_OK;
}

spate_status spate_sketches_set_quality(spate_sketches *sketches, const double *completeness,
                                        const double *contamination) {
  ENTER_CONTEXT(sketches->context);
  return team_finish(&sketches->context->team, set_quality(sketches, completeness, contamination));
}
