/* The fields of our tables, against the C library's printing and reading. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "src/results/real_text.h"
#include "tests/harness/ranks.h"

static void check_integer(uint64_t bits) {
  char ours[TSV_INTEGER_BYTES + 1];
  char theirs[TSV_INTEGER_BYTES + 1];
  *tsv_put_count(ours, bits) = '\0';
  (void)snprintf(theirs, sizeof theirs, "%" PRIu64, bits);
  CHECK_THAT(strcmp(ours, theirs) == 0, "%s, not %s", ours, theirs);
  *tsv_put_integer(ours, (int64_t)bits) = '\0';
  (void)snprintf(theirs, sizeof theirs, "%" PRId64, (int64_t)bits);
  CHECK_THAT(strcmp(ours, theirs) == 0, "%s, not %s", ours, theirs);
}

Test(printed_fields, integers_of_every_length) {
  for (uint64_t i = 0; i < 20000; i++) {
    check_integer(i * 10001 % 100000000);
    check_integer(random_u64(1, i) >> i % 64);
    check_integer(0 - (random_u64(2, i) >> i % 64));
  }
  for (uint64_t i = 0, power = 1; i < 20; i++, power *= 10) {
    check_integer(power);
    check_integer(power - 1);
  }
  check_integer(1ULL << 63);
  check_integer(UINT64_MAX);
}

/* Where 15 digits are enough, %.15g is the shortest form of a normal number. */
static void check_real(double value) {
  struct real_text ours = real_text(value, false);
  char theirs[32];
  CHECK_THAT(strtod(ours.text, NULL) == value, "%s, not %a", ours.text, value);
  for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    (void)snprintf(theirs, sizeof theirs, "%.*g", digits, value);
    if (strtod(theirs, NULL) != value)
      continue;
    CHECK_THAT(digits == DBL_DIG && isnormal(value) ? strcmp(ours.text, theirs) == 0
                                                    : strlen(ours.text) <= strlen(theirs),
               "%s, not %s", ours.text, theirs);
    return;
  }
}

Test(printed_fields, reals_are_short_and_read_back) {
  for (uint64_t i = 0; i < 20000; i++) {
    uint64_t bits = random_u64(3, i);
    double any;
    memcpy(&any, &bits, sizeof any);
    check_real(isnan(any) ? 1 : any);
    check_real(ldexp((double)(bits >> 11), (int)(i % 90) - 75));
    char typed[32];
    (void)snprintf(typed, sizeof typed, "-%" PRIu64 "e%d", bits >> (14 + i % 50),
                   (int)(i % 41) - 24);
    check_real(strtod(typed, NULL));
  }
  const struct {
    double value;
    const char *text;
  } looks[] = {{0, "0"},
               {1e14, "100000000000000"},
               {1e15, "1e+15"},
               {0x1p53, "9007199254740992"},
               {0.1 + 0.2, "0.30000000000000004"},
               {1e-4, "0.0001"},
               {1e-5, "1e-05"},
               {DBL_TRUE_MIN, "5e-324"},
               {-DBL_MIN, "-2.2250738585072014e-308"},
               {0.1F, "0.10000000149011612"},
               {INFINITY, "inf"},
               {-INFINITY, "-inf"},
               {NAN, "nan"}};
  for (size_t i = 0; i < COUNT_OF(looks); i++)
    CHECK_THAT(strcmp(IN_FULL(looks[i].value), looks[i].text) == 0, "%s", looks[i].text);
  CHECK(strcmp(real_text(97.31F, true).text, "97.31") == 0);
}

Test(printed_fields, a_byte_brings_quotes_wherever_it_stands) {
  for (size_t length = 1; length <= 25; length++)
    for (size_t place = 0; place < length; place++)
      for (int byte = 1; byte < 256; byte++) {
        char name[25];
        char field[52];
        memset(name, 'a', length);
        name[place] = (char)byte;
        bool is_quoted = strchr("\t\n\r\"", byte) || (place == 0 && strchr("#% ", byte)) ||
                         (place + 1 == length && byte == ' ');
        size_t bytes = (size_t)(tsv_put_text(field, name, length) - field);
        CHECK(bytes == length + (is_quoted ? 2 : 0) + (byte == '"'));
        CHECK(memcmp(field + is_quoted, name, byte == '"' ? place + 1 : length) == 0);
      }
}
