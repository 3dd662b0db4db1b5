/* The number of paths. It passes a double's range on a grid of side 520, and ranks add its terms in
 * different orders. So it has an exponent of its own, and twice the digits that are ever shown. */
#include <inttypes.h>

#include "src/algorithms/acyclic/pass.h"
#include "src/algorithms/all_paths/all_paths.h"

__extension__ typedef unsigned __int128 wide_digits;

/* digits * 2^shift. The digits are below 2^127, and if they are shifted at least half of that. */
struct __attribute__((packed, aligned(4))) path_count {
  stored_index vertex;
  uint32_t shift;
  wide_digits digits;
};

static wide_digits digits_at(const struct path_count *count, uint32_t shift) {
  return shift - count->shift < 128 ? count->digits >> (shift - count->shift) : 0;
}

static void add_paths(void *end, const void *start) {
  struct path_count *sum = end;
  const struct path_count *term = start;
  uint32_t shift = max_u32(sum->shift, term->shift);
  wide_digits digits = digits_at(sum, shift) + digits_at(term, shift);
  uint32_t carry = (uint32_t)(digits >> 127);
  sum->shift = shift + carry;
  sum->digits = digits >> carry;
}

/* Twelve digits, which no locale changes. */
static void show_rounded(struct path_count count, char *text, size_t size) {
  enum { STEP_BITS = 512 };
  const uint64_t first_digit = 100000000000;
  long double value = (long double)count.digits;
  uint64_t exponent = 11;
  for (uint32_t left = count.shift; left > 0; left -= min_u32(left, STEP_BITS))
    for (value = ldexpl(value, (int)min_u32(left, STEP_BITS)); value >= 1e120L; exponent += 100)
      value /= 1e100L;
  for (; roundl(value) >= 10.0L * first_digit; exponent++)
    value /= 10;
  uint64_t digits = (uint64_t)roundl(value);
  text_append(text, size, "%" PRIu64 ".%011" PRIu64 "e+%" PRIu64, digits / first_digit,
              digits % first_digit, exponent);
}

static void show_count(struct path_count count, struct all_paths *paths) {
  spate_all_paths_result *totals = &paths->totals;
  bool is_exact = count.digits <= INT64_MAX;
  totals->paths = is_exact ? (uint64_t)count.digits : UINT64_MAX;
  totals->rounded_paths = ldexp((double)count.digits, (int)min_u32(count.shift, INT32_MAX));
  totals->paths_text = paths->paths_text;
  if (is_exact)
    text_append(paths->paths_text, sizeof paths->paths_text, "%" PRIu64, totals->paths);
  else
    show_rounded(count, paths->paths_text, sizeof paths->paths_text);
}

/* The members that no arc leads to are sources. */
spate_status count_paths(const spate_searcher *searcher, struct all_paths *paths) {
  static const struct path_count one = {.digits = 1};
  static const struct pass_rule rule = {&one, sizeof one, add_paths};
  SCOPED_POOL(scratch);
  struct path_count found = {.digits = isfinite(paths->totals.distance) != 0};
  const struct path_count *counts;
  uint64_t members = 0;
  if (paths->totals.arcs)
    TRY(pass_along_arcs(searcher, paths->arcs, &rule, &scratch, (void *)&counts, &members));
  for (uint64_t i = 0; i < members; i++)
    if (counts[i].vertex == paths->target)
      found = counts[i];
  TRY(team_broadcast(searcher->team, &found, sizeof found,
                     team_owner(searcher->team, searcher->info.vertices, paths->target)));
  show_count(found, paths);
  return SPATE_OK;
}
