/* The graph files of earlier releases open whole. */
#include "tests/graph/dump.h"

CPU_SUITE(versions)

/* Release e5b8e0d wrote the last two, from weights of 0.1, which it rounded. */
RANK_TEST(versions, open_and_are_saved_as_they_were) {
  static const char *const FILES[][2] = {
      {"version1.h5", "quay mill ford | quay>mill:cart+barge=4 mill>ford:cart=3"},
      {"version1-numbers.h5", "10 20 35 | 10>20=0.1 20>10=0.1 20>35=3 35>20=3"},
      {"version2.h5", "quay mill ford | quay>mill:cart+barge=0.1 mill>ford:cart=0.25"},
  };
  for (size_t i = 0; i < COUNT_OF(FILES); i++)
    check_imports_as(context, source_file(text_of("tests/graph/%s", FILES[i][0])), NO_OPTIONS,
                     FILES[i][1]);
}

CPU_TEST(versions, keep_their_weights_to_the_bit) {
  const char *old = source_file("tests/graph/version2.h5");
  spate_ok(launch, "import %s -o new.h5", old);
  const char *files[] = {old, "new.h5"};
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    const char *query = text_of("sssp %s --source quay --json", files[i]);
    cr_assert(real_at(report_of(run_spate(launch, "%s", query)), "max_distance") == 0.1F + 0.25);
    cr_assert(real_at(report_of(run_spate(launch, "%s --allow cart", query)), "max_distance") ==
              40.25);
  }
}

/* The release made it of "a b 0.1 road, b c 0.4 road, c d 0.7 road, d e 1e300 ferry". */
CPU_TEST(versions, rounded_weights_are_known_as_such_after_an_import_too) {
  const char *old = source_file("tests/graph/version1-rounded.h5");
  spate_ok(launch, "import %s -o new.h5", old);
  const char *files[] = {old, "new.h5"};
  for (int i = 0; i < 2; i++) {
    const json_t *info = spate_json(launch, "info %s --min-weight 0.7", files[i]);
    cr_assert(flag_at(info, "rounded_weights") &&
              integer_at(info, "format_version") == (i ? 3 : 1));
    cr_assert_eq(integer_at(info, "arcs"), 2);
    const char *query = text_of("sssp %s --source a --validate --json", files[i]);
    assert_refused(run_spate(launch, "%s", query), "from 'd' to 'e' has an infinite weight");
    static const char *const LIMITS[] = {"0.09999999", "0.1", "0.5"};
    for (int steps = 0; steps < 3; steps++) {
      struct outcome run =
          run_spate(launch, "%s --allow road --max-distance %s", query, LIMITS[steps]);
      cr_assert_eq(integer_at(report_of(run), "reached"), 1 + steps);
      assert_contains(run.err, "rounded to floats");
    }
  }
}
