/* Generated graphs. Nothing is stored: each sweep makes its edges again, on the device. */
#include "kernels/build/generate.h"
#include "src/graph/graph.h"

enum { DEFAULT_EDGE_FACTOR = 16, MOST_EDGE_FACTOR = 1 << 16, MOST_SCALE = 31 };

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
  if ((unsigned)options->generator > SPATE_GENERATOR_GRID)
    return FAIL(SPATE_ERROR_INPUT, "unknown generator %d", (int)options->generator);
  if (options->scale < 1 || options->scale > MOST_SCALE)
    return FAIL(SPATE_ERROR_INPUT, "the scale is %u, not 1 to %d", options->scale, MOST_SCALE);
  if (options->edge_factor > MOST_EDGE_FACTOR)
    return FAIL(SPATE_ERROR_INPUT, "the edge factor is %u, not 1 to %d", options->edge_factor,
                MOST_EDGE_FACTOR);
  if (options->kinds > MOST_KINDS)
    return FAIL(SPATE_ERROR_INPUT, "%u kinds are more than the %d that a mask can hold",
                options->kinds, MOST_KINDS);
  return SPATE_OK;
}

static spate_status generate(spate_context *context, const spate_generate_options *given,
                             spate_graph **graph) {
  static const enum generator_shape shapes[] = {SHAPE_KRON, SHAPE_UNIFORM, SHAPE_GRID};
  static const char *const names[] = {"the Kronecker graph", "the uniform graph", "the grid"};
  spate_generate_options options;
  TRY(options_adopt(&options, sizeof options, given));
  TRY(check_options(&options));
  uint64_t per_vertex = options.edge_factor ? options.edge_factor : DEFAULT_EDGE_FACTOR;
  uint64_t entries = (options.generator == SPATE_GENERATOR_GRID ? 2 : per_vertex) << options.scale;
  struct share own = team_share(&context->team, entries);

  struct generator_source *source;
  TRY(graph_create(context, graph));
  TRY(HOST_ARRAY(&(*graph)->pool, source, 1));
  *source = (struct generator_source){
      .device = &context->device,
      .generator = {shapes[options.generator], options.scale, options.kinds, options.seed},
      .first_entry = own.first,
  };
  (*graph)->edges = (struct edge_source){
      .name = names[options.generator],
      .vertex_count = 1U << options.scale,
      .local_count = own.count,
      .symmetry = EDGES_MIRRORED,
      .has_kinds = options.kinds > 0,
      .in_memory = context->device.is_gpu,
      .fills_device = true,
      .read = read_generated,
      .state = source,
  };
  (*graph)->info.format = "generated";
  return graph_number_kinds(*graph, options.kinds);
}

spate_status spate_graph_generate(spate_context *context, const spate_generate_options *options,
                                  spate_graph **graph) {
  ENTER_CONTEXT(context);
  *graph = NULL;
  return graph_finish(context, generate(context, options, graph), graph);
}
