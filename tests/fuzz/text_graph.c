/* A libFuzzer target for the text parsers; tests/fuzz/run.sh builds and runs it. The first byte
 * chooses the options. Lines that stand alone must give the same edges one by one, without the fast
 * path, and if they can be shared in three ranges too. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/text/edge_parser.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct team quiet = {.rank = 1};

static void require(bool condition) {
  if (!condition)
    abort();
}

static void require_equal(const struct edge_list *a, const struct edge_list *b) {
  require(a->edges.count == b->edges.count && a->names.count == b->names.count);
  for (uint64_t i = 0; i < a->edges.count; i++) {
    for (int end = 0; end < 2; end++)
      require(id_at(&a->edges, end, i) == id_at(&b->edges, end, i));
    require(!a->has_kinds || a->relations_of[i] == b->relations_of[i]);
    require(!a->has_weights || weight_bits_at(a->weights, i) == weight_bits_at(b->weights, i));
  }
}

static void compare_ranges(const char *path, const struct text_layout *layout,
                           const struct edge_list *whole) {
  SCOPED_POOL(pool);
  struct edge_list parts = {&pool, whole->has_kinds, whole->has_weights};
  struct line_reader reader;
  struct edge_parser parser = {&quiet, &reader, layout, &parts};
  uint64_t bytes = layout->file_bytes - min_u64(layout->body_start, layout->file_bytes);
  require(line_reader_open_ranges(&reader, &pool, path) == SPATE_OK);
  for (uint64_t part = 0; part < 3; part++) {
    uint64_t start = share_start(bytes, part, 3);
    require(line_reader_take_range(&reader, layout->body_start + start,
                                   layout->body_start + share_start(bytes, part + 1, 3),
                                   start == 0) == SPATE_OK);
    require(parse_body(&parser) == SPATE_OK);
  }
  require_equal(&parts, whole);
}

static spate_status parse_line_by_line(struct edge_parser *parser) {
  for (struct text line; line_reader_next(parser->reader, &line) == SPATE_OK && line.start;)
    TRY(parse_line(parser, line));
  return SPATE_OK;
}

static void parse(const char *path, const spate_import_options *options) {
  SCOPED_POOL(pool);
  struct line_reader reader;
  struct text_layout layout;
  if (line_reader_open(&reader, &pool, path) != SPATE_OK ||
      text_layout_read(&quiet, &reader, path, options, &layout) != SPATE_OK)
    return;
  struct edge_list list = {&pool, layout_has(&layout, ROLE_KIND), layout_has(&layout, ROLE_WEIGHT)};
  struct edge_parser parser = {&quiet, &reader, &layout, &list};
  struct edge_list plain = list;
  spate_status status = parse_body(&parser);
  if (lines_stand_alone(&layout)) {
    struct line_reader again;
    require(line_reader_open(&again, &pool, path) == SPATE_OK &&
            text_layout_read(&quiet, &again, path, options, &layout) == SPATE_OK);
    require(parse_line_by_line(&(struct edge_parser){&quiet, &again, &layout, &plain}) == status);
    require(again.line == reader.line);
    require_equal(&list, &plain);
  }
  if (status != SPATE_OK)
    return;
  for (uint64_t i = 0; layout.declares_vertices && i < list.edges.count; i++)
    for (int end = 0; end < 2; end++)
      require((uint64_t)id_at(&list.edges, end, i) < layout.vertices);
  if (layout.file_bytes && lines_stand_alone(&layout))
    compare_ranges(path, &layout, &list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const spate_import_options OPTIONS[] = {
      {0},
      {.format = "metis"},
      {.format = "adjacency"},
      {.format = "triples"},
      {.format = "dimacs"},
      {.format = "sif"},
      {.format = "tntp", .weight = "4"},
      {.format = "ntriples"},
      {.separator = ":", .comment = "// -"},
      {.columns = "a,b,,c"},
      {.columns = "2,1,3", .header = SPATE_HEADER_YES},
  };
  if (size == 0)
    return 0;
  int descriptor = memfd_create("input", 0);
  require(write(descriptor, data + 1, size - 1) == (ssize_t)size - 1);
  char path[32];
  (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  size_t choice = (uint8_t)(data[0] - '0') % (COUNT_OF(OPTIONS) + 1);
  if (choice < COUNT_OF(OPTIONS)) {
    parse(path, &OPTIONS[choice]);
  } else {
    SCOPED_POOL(pool);
    struct edge_list list = {&pool};
    (void)parse_vertex_file(&quiet, path,
                            &(struct text_layout){.shape = {.separator = data[0] & 8 ? ' ' : ',',
                                                            .expects_numbers = data[0] & 16},
                                                  .ids_are_numbers = data[0] & 32},
                            &list);
  }
  close(descriptor);
  return 0;
}
