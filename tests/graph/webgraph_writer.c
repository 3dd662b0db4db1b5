#include "tests/graph/webgraph_writer.h"

#include "tests/harness/ranks.h"

/* Long runs of zeros become holes in the file. */
struct bit_file {
  FILE *file;
  bool is_little_endian;
  uint64_t bits;
  uint64_t place; /* of `byte`, which is not yet written */
  int byte;
};

static struct bit_file open_bits(const char *name, const char *ending, bool is_little_endian) {
  FILE *file = fopen(text_of("%s%s", name, ending), "w");
  CHECK(file);
  return (struct bit_file){file, is_little_endian};
}

static void put_bit(struct bit_file *out, uint64_t bit) {
  if (out->bits / 8 > out->place) {
    (void)fputc(out->byte, out->file);
    if (out->bits / 8 > out->place + 1)
      (void)fseeko(out->file, (off_t)(out->bits / 8), SEEK_SET);
    out->place = out->bits / 8;
    out->byte = 0;
  }
  out->byte |= (int)(bit & 1) << (out->is_little_endian ? out->bits % 8 : 7 - out->bits % 8);
  out->bits++;
}

static void close_bits(struct bit_file *out) {
  (void)fputc(out->byte, out->file);
  CHECK(fclose(out->file) == 0);
}

static void put_binary(struct bit_file *out, uint64_t value, int count) {
  for (int i = 0; i < count; i++)
    put_bit(out, value >> (out->is_little_endian ? i : count - 1 - i));
}

static int log_of(uint64_t value) {
  return value > 1 ? 1 + log_of(value / 2) : 0;
}

/* The minimal binary code of a value below `bound`. */
static void put_minimal(struct bit_file *out, uint64_t value, uint64_t bound) {
  int count = log_of(bound);
  uint64_t short_ones = (2ULL << count) - bound;
  put_binary(out, value < short_ones ? value : (value + short_ones) / 2, count);
  if (value >= short_ones)
    put_bit(out, value + short_ones);
}

static void put(struct bit_file *out, char code, uint64_t value) {
  int log = log_of(value + 1);
  if (code == 'u') {
    out->bits += value;
    put_bit(out, 1);
  } else if (code == 'g' || code == 'd') {
    put(out, code == 'g' ? 'u' : 'g', (uint64_t)log);
    put_binary(out, value + 1, log);
  } else {
    int k = code - '0';
    uint64_t least = 1ULL << log / k * k;
    put(out, 'u', (uint64_t)(log / k));
    put_minimal(out, value + 1 - least, (least << k) - least);
  }
}

enum { DEGREES, REFERENCES, BLOCK_COUNTS, BLOCKS, INTERVALS, RESIDUALS, OFFSETS, CODES };

struct writer {
  struct bit_file out;
  const struct plain_graph *graph;
  struct webgraph_style style;
  char codes[CODES];
  uint32_t vertex;
  uint32_t *left; /* the row's targets that are still to be written */
  uint64_t count;
  uint64_t *numbers;
};

static uint64_t gap_from_vertex(const struct writer *writer, uint64_t target) {
  uint64_t vertex = writer->vertex;
  return target >= vertex ? 2 * (target - vertex) : 2 * (vertex - target) - 1;
}

static bool take_out(struct writer *writer, uint32_t target, uint64_t count) {
  for (uint64_t i = 0; i < writer->count; i++)
    if (writer->left[i] == target) {
      writer->count -= count;
      memmove(writer->left + i, writer->left + i + count, (writer->count - i) * sizeof(uint32_t));
      return true;
    }
  return false;
}

static void put_blocks(struct writer *writer, uint32_t reference) {
  const struct plain_graph *graph = writer->graph;
  uint64_t blocks = 0;
  writer->numbers[0] = 0;
  for (uint64_t i = graph->starts[reference]; i < graph->starts[reference + 1]; i++) {
    if (take_out(writer, graph->targets[i], 1) != (blocks % 2 == 0))
      writer->numbers[++blocks] = 0;
    writer->numbers[blocks]++;
  }
  put(&writer->out, writer->codes[BLOCK_COUNTS], blocks);
  for (uint64_t i = 0; i < blocks; i++)
    put(&writer->out, writer->codes[BLOCKS], writer->numbers[i] - (i > 0));
}

static void put_intervals(struct writer *writer) {
  uint64_t count = 0;
  for (uint64_t i = 0, last = 0; i < writer->count;) {
    uint32_t first = writer->left[i];
    uint64_t length = 1;
    while (i + length < writer->count && writer->left[i + length] == first + length)
      length++;
    if (length < writer->style.least_interval) {
      i += length;
      continue;
    }
    writer->numbers[count] = count ? first - last - 2 : gap_from_vertex(writer, first);
    writer->numbers[count + 1] = length - writer->style.least_interval;
    count += 2;
    last = first + length - 1;
    take_out(writer, first, length);
  }
  put(&writer->out, writer->codes[INTERVALS], count / 2);
  for (uint64_t i = 0; i < count; i++)
    put(&writer->out, writer->codes[INTERVALS], writer->numbers[i]);
}

static void put_row(struct writer *writer) {
  const uint64_t *start = writer->graph->starts + writer->vertex;
  writer->count = start[1] - start[0];
  memcpy(writer->left, writer->graph->targets + *start, writer->count * sizeof(uint32_t));
  put(&writer->out, writer->codes[DEGREES], writer->count);
  if (writer->count > 0 && writer->style.window > 0) {
    uint32_t most = min_u32(writer->style.window, writer->vertex);
    uint32_t distance = writer->style.always_refers
                            ? most > 0
                            : (uint32_t)(random_u64(*start, writer->vertex) % (most + 1));
    put(&writer->out, writer->codes[REFERENCES], distance);
    if (distance > 0)
      put_blocks(writer, writer->vertex - distance);
  }
  if (writer->count > 0 && writer->style.least_interval > 0)
    put_intervals(writer);
  const uint32_t *left = writer->left;
  for (uint64_t i = 0; i < writer->count; i++)
    put(&writer->out, writer->codes[RESIDUALS],
        i ? left[i] - left[i - 1] - 1 : gap_from_vertex(writer, left[0]));
}

static void write_properties(const char *name, const struct writer *writer) {
  static const char *const PARTS[] = {"OUTDEGREES", "REFERENCES", "BLOCK_COUNT", "BLOCKS",
                                      "INTERVALS",  "RESIDUALS",  "OFFSETS"};
  const struct webgraph_style *style = &writer->style;
  const char *flags = "";
  char k = (char)(writer->codes[RESIDUALS] > '9' ? '3' : writer->codes[RESIDUALS]);
  for (int part = 0; part < CODES; part++) {
    char code = writer->codes[part];
    const char *word = code == 'u' ? "UNARY" : code == 'g' ? "GAMMA" : "DELTA";
    if (code <= '9')
      word = code == k ? "ZETA" : text_of("ZETA%c", code);
    bool is_implied = part == BLOCK_COUNTS && style->is_little_endian;
    if (code != (part == RESIDUALS ? k : USUAL_STYLE.codes[part]) && !is_implied)
      flags = text_of("%s%s%s_%s", flags, *flags ? " | " : "", PARTS[part], word);
  }
  uint32_t vertices = writer->graph->vertices;
  write_file(text_of("%s.properties", name),
             text_of("#BVGraph properties\ngraphclass=it.unimi.dsi.webgraph.BVGraph\nversion=%s\n"
                     "nodes=%u\narcs=%" PRIu64 "\nwindowsize=%u\nminintervallength=%u\nzetak=%c\n"
                     "compressionflags=%s\n",
                     style->is_little_endian ? "1\nendianness=little" : "0", vertices,
                     writer->graph->starts[vertices], style->window, style->least_interval, k,
                     flags));
}

void write_webgraph(const char *name, const struct plain_graph *graph,
                    struct webgraph_style style) {
  struct writer writer = {open_bits(name, ".graph", style.is_little_endian), graph, style,
                          .left = test_array(graph->vertices, sizeof(uint32_t)),
                          .numbers = test_array(graph->vertices + 2, sizeof(uint64_t))};
  memcpy(writer.codes, style.codes, CODES);
  if (style.is_little_endian)
    writer.codes[BLOCK_COUNTS] = writer.codes[BLOCKS];
  struct bit_file offsets = open_bits(name, ".offsets", false);
  put(&offsets, writer.codes[OFFSETS], 0);
  for (; writer.vertex < graph->vertices; writer.vertex++) {
    uint64_t start = writer.out.bits;
    put_row(&writer);
    put(&offsets, writer.codes[OFFSETS], writer.out.bits - start);
  }
  close_bits(&writer.out);
  close_bits(&offsets);
  write_properties(name, &writer);
}

struct plain_graph random_web(uint64_t seed, uint32_t vertices) {
  struct plain_graph graph = {vertices, test_array(vertices + 1, sizeof(uint64_t)),
                              test_array((size_t)vertices * vertices, sizeof(uint32_t))};
  bool *has = test_array(vertices, sizeof *has);
  uint64_t drawn = 0;
  uint64_t arcs = 0;
  for (uint32_t vertex = 0; vertex < vertices; vertex++) {
    uint64_t sort = random_u64(seed, drawn++) % 32;
    if (sort < 6)
      memset(has, sort == 0, vertices);
    for (uint64_t change = 0; change < sort % 4; change++) {
      uint64_t first = random_u64(seed, drawn++) % vertices;
      uint64_t length = 1 + random_u64(seed, drawn++) % (sort < 16 ? 12 : 1);
      for (uint64_t i = first; i < min_u64(first + length, vertices); i++)
        has[i] ^= true;
    }
    for (uint32_t target = 0; sort != 8 && target < vertices; target++)
      if (has[target])
        graph.targets[arcs++] = target;
    graph.starts[vertex + 1] = arcs;
  }
  return graph;
}
