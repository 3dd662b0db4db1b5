/* Seeded trees, saved as people save tables, must come back as they were drawn. */
#include <inttypes.h>

#include "tests/graph/dump.h"

CPU_SUITE(table_forms)

enum { SOURCE, TARGET, KIND, WEIGHT, NOTE, FIELDS };

struct form {
  uint64_t seed;
  uint64_t draws;
  char separator;
  bool is_quoted;
  bool has_row_names;
  const char *line_end;
  uint32_t width;
  uint32_t order[FIELDS];
};

static uint32_t draw(struct form *form, uint32_t bound) {
  return (uint32_t)(random_u64(form->seed, form->draws++) % bound);
}

static struct form draw_form(uint64_t seed) {
  struct form form = {seed, .order = {SOURCE, TARGET}, .width = 2};
  form.separator = "\t,;| "[draw(&form, 5)];
  form.is_quoted = draw(&form, 3) == 0;
  form.has_row_names = form.separator != ' ' && draw(&form, 3) == 0;
  form.line_end = draw(&form, 2) ? "\n" : "\r\n";
  for (uint32_t field = KIND; field < FIELDS; field++)
    if (draw(&form, 2))
      form.order[form.width++] = field;
  for (uint32_t i = 1; i < form.width; i++) {
    uint32_t other = draw(&form, i + 1);
    uint32_t moved = form.order[i];
    form.order[i] = form.order[other];
    form.order[other] = moved;
  }
  return form;
}

static bool has(const struct form *form, uint32_t field) {
  for (uint32_t i = 0; i < form->width; i++)
    if (form->order[i] == field)
      return true;
  return false;
}

static const char *row_of(const struct form *form, const char *name, const char *const *fields) {
  const char *row = form->has_row_names ? text_of("%s%c", name, form->separator) : "";
  for (uint32_t i = 0; i < form->width; i++)
    row = text_of(form->is_quoted ? "%s\"%s\"%s" : "%s%s%s", row, fields[form->order[i]],
                  i + 1 < form->width ? (char[]){form->separator, 0} : form->line_end);
  return row;
}

RANK_TEST(table_forms, give_the_tree_that_was_drawn) {
  static const char *const HEADERS[][FIELDS] = {
      {"source.node", "target.node", "kind", "weight", "note"},
      {"FROM", "TO", "Type", "Cost", "Year"},
      {"src_id", "dst_id", "relation", "length_m", "lanes"},
      {"gene_a", "gene_b", "interaction", "score", "pmid"}};
  static const char *const ABOVE[] = {"", "# made, by; hand\n", "Links of 2024\n",
                                      "\uFEFFOur links, as of May\n\n", "\n\n"};
  for (uint64_t seed = 0; seed < 120; seed++) {
    struct form form = draw_form(seed);
    const char *const *headings = HEADERS[draw(&form, COUNT_OF(HEADERS))];
    const char *stem = draw(&form, 2) ? "" : "v";
    const char *text =
        text_of("%s%s", ABOVE[draw(&form, COUNT_OF(ABOVE))], row_of(&form, "", headings));
    const char *vertices = text_of("%s10", stem);
    const char *arcs = "";
    /* Parents never fall, so the order of the rows is stored order. */
    for (uint32_t child = 1, parent = 0, count = 2 + draw(&form, 9); child < count; child++) {
      parent += draw(&form, child - parent);
      const char *fields[] = {
          text_of("%s%" PRIu32, stem, 10 + parent), text_of("%s%" PRIu32, stem, 10 + child),
          draw(&form, 2) ? "bus" : "road", text_of("%" PRIu32 ".5", draw(&form, 50)), "1999"};
      text = text_of(
          "%s%s%s", text, row_of(&form, text_of("%" PRIu32, child), fields),
          (const char *[]){form.line_end, row_of(&form, "", headings), "", "", ""}[draw(&form, 5)]);
      vertices = text_of("%s %s", vertices, fields[TARGET]);
      arcs = text_of("%s %s>%s", arcs, fields[SOURCE], fields[TARGET]);
      arcs = has(&form, KIND) ? text_of("%s:%s", arcs, fields[KIND]) : arcs;
      arcs = has(&form, WEIGHT) ? text_of("%s=%s", arcs, fields[WEIGHT]) : arcs;
    }
    const char *path = text_of("seed-%" PRIu64, seed);
    write_shared_file(path, text);
    check_opens_as(context, path, NO_OPTIONS, text_of("%s |%s", vertices, arcs));
  }
}
