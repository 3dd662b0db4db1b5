/* Generated graphs. Nothing is stored: each sweep makes its edges again, on the device. */
#include <inttypes.h>

#include "base/bitset.h"
#include "base/same_options.h"
#include "kernels/shard/generate.h"
#include "src/graph/graph.h"

enum { DEFAULT_EDGE_FACTOR = 16, MOST_EDGE_FACTOR = 1 << 16, MOST_SCALE = 31 };

static const struct {
  enum generator_shape shape;
  const char *name;
} GENERATORS[] = {
    [SPATE_GENERATOR_KRON] = {SHAPE_KRON, "the Kronecker graph"},
    [SPATE_GENERATOR_UNIFORM] = {SHAPE_UNIFORM, "the uniform graph"},
    [SPATE_GENERATOR_GRID] = {SHAPE_GRID, "the grid"},
    [SPATE_GENERATOR_SHUFFLED_GRID] = {SHAPE_SHUFFLED_GRID, "the shuffled grid"},
    [SPATE_GENERATOR_MESH] = {SHAPE_MESH, "the mesh"},
    [SPATE_GENERATOR_GEOMETRIC] = {SHAPE_GEOMETRIC, "the geometric graph"},
    [SPATE_GENERATOR_CHAINS] = {SHAPE_CHAINS, "the graph of chains"},
    [SPATE_GENERATOR_LOCAL] = {SHAPE_LOCAL, "the graph of local links"},
};

struct generator_source {
  struct device *device;
  struct generator generator;
  uint64_t first_entry;
};

static spate_status read_generated(void *state, uint64_t first, const struct edge_batch *batch) {
  const struct generator_source *source = state;
  FOR_EACH(source->device, generate_edges, batch->count, .generator = source->generator,
           .first = source->first_entry + first, .batch = *batch);
  return SPATE_OK;
}

static spate_status check_options(const spate_generate_options *options) {
  if ((unsigned)options->generator >= COUNT_OF(GENERATORS))
    return FAIL(SPATE_ERROR_INPUT, "unknown generator %d", (int)options->generator);
  if (options->scale && options->vertices)
    return FAIL(SPATE_ERROR_INPUT, "give a scale or a count of vertices, not both");
  if (options->vertices == 1 || options->vertices > MOST_VERTICES)
    return FAIL(SPATE_ERROR_INPUT, "the count of vertices is %" PRIu64 ", not 2 to %u",
                options->vertices, MOST_VERTICES);
  if (!options->vertices && (options->scale < 1 || options->scale > MOST_SCALE))
    return FAIL(SPATE_ERROR_INPUT, "the scale is %u, not 1 to %d", options->scale, MOST_SCALE);
  if (options->edge_factor > MOST_EDGE_FACTOR)
    return FAIL(SPATE_ERROR_INPUT, "the edge factor is %u, not 1 to %d", options->edge_factor,
                MOST_EDGE_FACTOR);
  if (options->kinds > MOST_KINDS)
    return FAIL(SPATE_ERROR_INPUT, "%u kinds are more than the %d that a graph can have",
                options->kinds, MOST_KINDS);
  if (options->zipf && !options->kinds)
    return FAIL(SPATE_ERROR_INPUT, "--zipf says how kinds are drawn, so it needs --kinds");
  return SPATE_OK;
}

/* Sets the width, so that the graph is about as long as wide, and returns the count of entries. */
static uint64_t lay_out(struct generator *generator, uint64_t edge_factor) {
  uint64_t vertices = generator->vertices;
  uint64_t width = 1;
  uint64_t entries = vertices * edge_factor;
  if (generator->shape == SHAPE_GRID || generator->shape == SHAPE_SHUFFLED_GRID) {
    width <<= (generator->scale + 1) / 2;
    entries = vertices * GRID_ENTRIES;
  } else if (generator->shape == SHAPE_MESH) {
    while (width * width * width < vertices)
      width++;
    entries = vertices * MESH_ENTRIES;
  } else if (generator->shape == SHAPE_GEOMETRIC) {
    while (width * width * CELL_STEP < vertices * CELL_RADIUS)
      width++;
    entries = vertices * GEOMETRIC_ENTRIES;
  } else if (generator->shape == SHAPE_CHAINS) {
    entries = vertices + vertices / CHAIN_VERTICES;
  }
  generator->width = (uint32_t)width;
  return entries;
}

static spate_status generate(spate_context *context, const spate_generate_options *given,
                             spate_graph **graph) {
  spate_generate_options options;
  TRY(options_adopt(&options, sizeof options, given));
  TRY(check_options(&options));
  EXPECT_SAME_OPTIONS(&context->team, "generator options", options);
  uint32_t vertices = options.vertices ? (uint32_t)options.vertices : 1U << options.scale;
  struct generator generator = {.shape = GENERATORS[options.generator].shape,
                                .vertices = vertices,
                                .scale = bit_width(vertices - 1),
                                .kinds = options.kinds,
                                .seed = options.seed,
                                .one_way = options.one_way,
                                .zipf = options.zipf};
  uint64_t entries =
      lay_out(&generator, options.edge_factor ? options.edge_factor : DEFAULT_EDGE_FACTOR);
  struct share own = team_share(&context->team, entries);

  struct generator_source *source;
  TRY(graph_create(context, graph));
  TRY(HOST_ARRAY(&(*graph)->pool, source, 1));
  *source = (struct generator_source){
      .device = &context->device,
      .generator = generator,
      .first_entry = own.first,
  };
  (*graph)->edges = (struct edge_source){
      .name = GENERATORS[options.generator].name,
      .vertex_count = vertices,
      .local_count = own.count,
      .symmetry =
          generator.shape == SHAPE_LOCAL || options.one_way ? EDGES_DIRECTED : EDGES_MIRRORED,
      .has_kinds = options.kinds > 0,
      .fills_device = true,
      .is_computed = true,
      .read = read_generated,
      .state = source,
  };
  (*graph)->generated = options;
  (*graph)->generated.size = sizeof options;
  (*graph)->info.format = "generated";
  return graph_number_kinds(*graph, options.kinds);
}

spate_status spate_graph_generate(spate_context *context, const spate_generate_options *options,
                                  spate_graph **graph) {
  ENTER_CONTEXT(context);
  *graph = NULL;
  return graph_finish(context, generate(context, options, graph), graph);
}
