/* A libFuzzer target for WebGraph's files; tests/fuzz/run.sh builds and runs it. An input that
 * starts with '#' is a .properties file. In any other the first bytes choose the properties, and
 * the rest is the rows. Surveys in three shares must then agree with decoding from the first row
 * on, by true offsets and by damaged ones. */
#include "io/webgraph/webgraph.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hooks.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { VERTICES, WINDOW, INTERVAL, ORDER, DAMAGE, CODES, HEAD_BYTES = CODES + PART_OFFSETS };
enum { MOST_BYTES = 1024, MOST_ARCS = 256 * 256, SHARES = 3 };

struct arcs {
  uint64_t count;
  uint32_t ends[2][MOST_ARCS];
};

static void require(bool condition) {
  if (!condition)
    abort();
}

static struct input_file file_of(const uint8_t *bytes, size_t size) {
  int descriptor = memfd_create("input", 0);
  require(write(descriptor, bytes, size) == (ssize_t)size);
  return (struct input_file){"input", descriptor, identity_of_descriptor(descriptor)};
}

/* Gives the bit after the last row, or 0 at a fault. The offsets are in unary. */
static uint64_t decode_in_order(const struct webgraph *graph, struct arcs *arcs, uint8_t *offsets) {
  SCOPED_POOL(pool);
  struct row_decoder decoder;
  require(row_decoder_open(&decoder, &pool, &graph->file, &graph->properties) == SPATE_OK &&
          row_decoder_seek(&decoder, 0, 0, NULL) == SPATE_OK);
  arcs->count = 0;
  offsets[0] = 0x80;
  for (uint32_t vertex = 0; vertex < graph->properties.vertices; vertex++) {
    uint32_t degree;
    const uint32_t *targets;
    if (row_decoder_next(&decoder, &degree, &targets) != SPATE_OK)
      return 0;
    for (uint32_t i = 0; i < degree; i++) {
      require(targets[i] < graph->properties.vertices && (i == 0 || targets[i] > targets[i - 1]));
      arcs->ends[0][arcs->count] = vertex;
      arcs->ends[1][arcs->count++] = targets[i];
    }
    uint64_t bit = bit_position(&decoder.bits) + vertex + 1;
    offsets[bit / 8] |= 0x80 >> bit % 8;
  }
  return bit_position(&decoder.bits);
}

/* Whether all shares are accepted, in which case they must be those arcs. */
static bool survey_shares(struct webgraph *graph, const struct input_file *offsets,
                          const struct arcs *expected) {
  static struct arcs found;
  bool is_accepted = true;
  found.count = 0;
  for (uint64_t share = 0; share < SHARES; share++) {
    SCOPED_POOL(pool);
    struct survey *survey;
    if (survey_begin(graph, offsets, share, SHARES, &pool, &survey) != SPATE_OK)
      return false;
    while (survey_advance(survey) > 0)
      continue;
    is_accepted &= survey_finish(survey, &pool, &graph->own) == SPATE_OK;
    if (!is_accepted)
      continue;
    require(found.count + graph->own.arcs <= expected->count);
    struct edge_batch batch = {found.ends[0] + found.count, found.ends[1] + found.count,
                               .count = graph->own.arcs};
    require(webgraph_read(graph, 0, &batch) == SPATE_OK);
    found.count += batch.count;
  }
  for (int end = 0; is_accepted && end < 2; end++)
    require(found.count == expected->count &&
            memcmp(found.ends[end], expected->ends[end], found.count * sizeof(uint32_t)) == 0);
  return is_accepted;
}

static void read_rows(const uint8_t *head, const uint8_t *body, size_t size) {
  static struct arcs expected;
  struct webgraph graph = {{1 + (uint64_t)head[VERTICES], 0, head[WINDOW] % 12, head[INTERVAL] % 6,
                            .is_little_endian = head[ORDER] % 2}};
  for (int part = 0; part < PART_OFFSETS; part++)
    graph.properties.codes[part] = head[CODES + part] % (CODE_DELTA + 1);
  /* Ones make the last rows empty. A sound graph then loses those that are left over. */
  uint8_t bytes[MOST_BYTES];
  uint8_t offsets[2 * MOST_BYTES] = {0};
  memset(bytes, 0xff, sizeof bytes);
  memcpy(bytes, body, size);
  graph.file = file_of(bytes, head[ORDER] & 2 ? size : sizeof bytes);
  uint64_t end = decode_in_order(&graph, &expected, offsets);
  if (end > 0) {
    close(graph.file.descriptor);
    for (uint64_t bit = end; bit % 8; bit++)
      bytes[bit / 8] &=
          (uint8_t) ~(graph.properties.is_little_endian ? 1 << bit % 8 : 0x80 >> bit % 8);
    graph.file = file_of(bytes, divide_up(end, 8));
  }
  require(survey_shares(&graph, NULL, &expected) == (end > 0));
  for (int is_damaged = 0; is_damaged < 2; is_damaged++) {
    struct input_file file = file_of(offsets, sizeof offsets);
    require(survey_shares(&graph, &file, &expected) == (end > 0) || (is_damaged && end > 0));
    close(file.descriptor);
    offsets[head[DAMAGE]] ^= head[ORDER];
  }
  close(graph.file.descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < HEAD_BYTES || size > MOST_BYTES)
    return 0;
  omp_set_num_threads(1);
  hooks.bookmark_work = 1 + data[INTERVAL] / 6;
  if (*data != '#') {
    read_rows(data, data + HEAD_BYTES, size - HEAD_BYTES);
    return 0;
  }
  struct input_file file = file_of(data, size);
  char path[32];
  (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file.descriptor);
  struct webgraph_properties properties;
  (void)webgraph_properties_read(path, &properties);
  close(file.descriptor);
  return 0;
}
