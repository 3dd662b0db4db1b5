#include "io/webgraph/properties.h"

#include <inttypes.h>

#include "io/table/line_reader.h"
#include "io/table/numbers.h"
#include "kernels/shard/edges.h"

enum { MOST_WINDOW = 1 << 16, USUAL_ZETA_K = 3 };

enum key { CLASS, VERSION, NODES, ARCS, WINDOW, INTERVAL, ZETA_K, FLAGS, ENDIANNESS, KEYS };

static const char *const KEY_NAMES[KEYS] = {"graphclass", "version",          "nodes",
                                            "arcs",       "windowsize",       "minintervallength",
                                            "zetak",      "compressionflags", "endianness"};

static const char *const PART_NAMES[CODED_PARTS] = {
    "OUTDEGREES", "REFERENCES", "BLOCK_COUNT", "BLOCKS", "INTERVALS", "RESIDUALS", "OFFSETS"};

struct values {
  const char *path;
  const char *texts[KEYS]; /* NULL for a key that is absent */
  uint64_t lines[KEYS];
};

#define KEY_FAIL(values, key, ...)                                                                 \
  (ERROR_AT((values)->path, (values)->lines[key], __VA_ARGS__), SPATE_ERROR_INPUT)

static spate_status read_values(struct pool *pool, struct values *values) {
  SCOPED_POOL(scratch);
  struct line_reader reader;
  TRY(line_reader_open(&reader, &scratch, values->path));
  for (;;) {
    struct text line;
    TRY(line_reader_next(&reader, &line));
    if (!line.start)
      return SPATE_OK;
    struct text name = text_trimmed(text_take(&line, '='));
    for (enum key key = 0; line.start && key < KEYS; key++)
      if (text_is(name, KEY_NAMES[key])) {
        TRY(text_copy(pool, text_trimmed(line), &values->texts[key]));
        values->lines[key] = reader.line;
      }
  }
}

static spate_status check_class(const struct values *values) {
  if (!values->texts[CLASS])
    return FAIL(SPATE_ERROR_INPUT,
                "%s has no graphclass, so it describes no WebGraph; for a graph in another format, "
                "give --format",
                values->path);
  const char *last_word = strrchr(values->texts[CLASS], ' '); /* old files start with "class " */
  struct text name = whole_text(last_word ? last_word + 1 : values->texts[CLASS]);
  if (text_is_any(name, "it.unimi.dsi.webgraph.BVGraph|it.unimi.dsi.big.webgraph.BVGraph"))
    return SPATE_OK;
  return KEY_FAIL(values, CLASS,
                  "the graph class '%.*s' is not supported; Spate reads only BVGraph",
                  QUOTED(name));
}

static spate_status take_number(const struct values *values, enum key key, uint64_t least,
                                uint64_t most, uint64_t *number) {
  if (!values->texts[key])
    return FAIL(SPATE_ERROR_INPUT, "%s lacks the key '%s'", values->path, KEY_NAMES[key]);
  struct text text = whole_text(values->texts[key]);
  if (parse_count(text, number) && *number >= least && *number <= most)
    return SPATE_OK;
  return KEY_FAIL(values, key, "%s is '%.*s', but Spate reads only %" PRIu64 " to %" PRIu64,
                  KEY_NAMES[key], QUOTED(text), least, most);
}

static bool parse_code(struct text name, uint64_t k, enum bit_code *code) {
  if (text_is_any(name, "UNARY|GAMMA|DELTA")) {
    *code = text_is(name, "UNARY") ? CODE_UNARY : text_is(name, "GAMMA") ? CODE_GAMMA : CODE_DELTA;
    return true;
  }
  struct text stem = {name.start, min_u64(name.length, strlen("ZETA"))};
  struct text own_k = {name.start + stem.length, name.length - stem.length};
  bool is_zeta = text_is(stem, "ZETA") && (own_k.length == 0 || parse_count(own_k, &k));
  *code = (enum bit_code)k;
  return is_zeta && k >= 1 && k <= MOST_ZETA_K;
}

/* A flag is PART_CODE. */
static spate_status take_flag(const struct values *values, struct text flag, uint64_t k,
                              enum bit_code *codes) {
  const char *bar = memrchr(flag.start, '_', flag.length);
  for (enum coded_part part = 0; bar && part < CODED_PARTS; part++) {
    struct text name = {flag.start, (size_t)(bar - flag.start)};
    if (!text_is(name, PART_NAMES[part]) ||
        !parse_code((struct text){bar + 1, flag.length - name.length - 1}, k, &codes[part]))
      continue;
    /* WebGraph in Rust, which alone names the byte order, has one code for both. */
    if (part == PART_BLOCKS && values->texts[ENDIANNESS])
      codes[PART_BLOCK_COUNT] = codes[part];
    return SPATE_OK;
  }
  return KEY_FAIL(values, FLAGS,
                  "the compression flag '%.*s' is not supported; Spate reads the codes UNARY, "
                  "GAMMA, DELTA and ZETA",
                  QUOTED(flag));
}

static spate_status take_codes(const struct values *values, enum bit_code *codes) {
  uint64_t k = USUAL_ZETA_K;
  if (values->texts[ZETA_K])
    TRY(take_number(values, ZETA_K, 1, MOST_ZETA_K, &k));
  for (enum coded_part part = 0; part < CODED_PARTS; part++)
    codes[part] = CODE_GAMMA;
  codes[PART_REFERENCES] = CODE_UNARY;
  codes[PART_RESIDUALS] = (enum bit_code)k;
  for (struct text rest = whole_text(values->texts[FLAGS] ? values->texts[FLAGS] : "");
       rest.start;) {
    struct text flag = text_trimmed(text_take(&rest, '|'));
    if (flag.length > 0)
      TRY(take_flag(values, flag, k, codes));
  }
  return SPATE_OK;
}

spate_status webgraph_properties_read(const char *path, struct webgraph_properties *properties) {
  SCOPED_POOL(scratch);
  struct values values = {path};
  TRY(read_values(&scratch, &values));
  TRY(check_class(&values));
  uint64_t version;
  if (values.texts[VERSION])
    TRY(take_number(&values, VERSION, 0, 1, &version));
  TRY(take_number(&values, NODES, 1, MOST_VERTICES, &properties->vertices));
  TRY(take_number(&values, ARCS, 0, INT64_MAX, &properties->arcs));
  TRY(take_number(&values, WINDOW, 0, MOST_WINDOW, &properties->window));
  TRY(take_number(&values, INTERVAL, 0, UINT32_MAX, &properties->least_interval));
  struct text order = whole_text(values.texts[ENDIANNESS] ? values.texts[ENDIANNESS] : "big");
  if (!text_is_any(order, "big|little"))
    return KEY_FAIL(&values, ENDIANNESS, "endianness is '%.*s', and not big or little",
                    QUOTED(order));
  properties->is_little_endian = text_is(order, "little");
  return take_codes(&values, properties->codes);
}
