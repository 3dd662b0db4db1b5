/* The kept pairs as our table or as Mash's. */
#include "io/text_rows.h"
#include "src/algorithms/sketch/pairs.h"

enum { NUMBER_BYTES = 128, HEADER_BYTES = 160, FRACTION_UNIT = 1000000, MASH_DIGITS = 6 };

static char *put_table_row(char *to, const void *user, uint64_t index) {
  const spate_pairs *pairs = user;
  spate_pair pair = pair_with_interval(pairs, index);
  uint64_t reference = pairs->first_reference + pair.reference;
  to = put_text(to, string_table_get(&pairs->names, pair.query));
  to = put_text(to, string_table_get(&pairs->names, reference));
  to = put_ani(to, pair.ani);
  const double fractions[] = {pair.wkid, pair.containment, pair.completeness};
  for (size_t i = 0; i < COUNT_OF(fractions); i++)
    to = end_field(tsv_put_fixed(to, fractions[i], FRACTION_UNIT));
  const uint32_t counts[] = {pair.lower, pair.equal, pair.higher, pair.both_empty};
  for (size_t i = 0; i < COUNT_OF(counts); i++)
    to = end_field(tsv_put_count(to, counts[i]));
  if (pairs->labels_queries)
    to = put_text(to, optional_text(&pairs->labels, pair.query));
  if (pairs->labels_references)
    to = put_text(to, optional_text(&pairs->labels, reference));
  if (pairs->ranks)
    to = end_field(tsv_put_count(to, pair.rank));
  to = put_ani(to, pair.ani_low);
  to = put_ani(to, pair.ani_high);
  return end_row(to);
}

static char *put_mash_row(char *to, const void *user, uint64_t index) {
  const spate_pairs *pairs = user;
  spate_pair pair = pair_at(pairs, index);
  to = put_text(to, string_table_get(&pairs->names, pairs->first_reference + pair.reference));
  to = put_text(to, string_table_get(&pairs->names, pair.query));
  to = end_field(tsv_put_real(to, 1 - pair.ani / 100, MASH_DIGITS));
  to = end_field(tsv_put_real(to, p_value_at(pairs, index), MASH_DIGITS));
  to = tsv_put_count(to, pair.equal);
  *to++ = '/';
  /* Scripts divide by it, also for two empty genomes. */
  return end_row(end_field(tsv_put_count(to, max_u32(pair.lower + pair.equal + pair.higher, 1))));
}

static uint64_t row_bytes(const spate_pairs *pairs) {
  return 2 * tsv_text_bytes(pairs->most_text_bytes) + NUMBER_BYTES;
}

spate_status pairs_write_table(const spate_pairs *pairs, const char *path) {
  char header[HEADER_BYTES] = "";
  struct text_rows rows = {header, pairs->kept.count, row_bytes(pairs), put_table_row, pairs};
  text_append(header, sizeof header,
              "query\treference\tani\twkid\tcontainment\tcompleteness\tlower\tequal\thigher\t"
              "both_empty%s%s%s\tani_low\tani_high\n",
              pairs->labels_queries ? "\tquery_label" : "",
              pairs->labels_references ? "\treference_label" : "", pairs->ranks ? "\trank" : "");
  return text_rows_write(&pairs->context->team, path, &rows);
}

spate_status spate_pairs_save_mash(const spate_pairs *pairs, const char *path) {
  ENTER_CONTEXT(pairs->context);
  struct team *team = &pairs->context->team;
  struct text_rows rows = {"", pairs->kept.count, row_bytes(pairs), put_mash_row, pairs};
  TRACK_INPUTS(&pairs->inputs);
  TRY(spate_check_output(pairs->context, path, SPATE_OUTPUT_TEXT));
  return team_finish(team, text_rows_write(team, path, &rows));
}
