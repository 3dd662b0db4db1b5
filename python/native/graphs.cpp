/* Graphs, their ids and their kinds. */
#include "python/native/binding.h"

using graph_handle = handle<spate_graph>;

static graph_handle from_views(const context_handle &context, const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_edge_views options{sizeof options};
  TAKE(vertex_count);
  TAKE(sources);
  TAKE(targets);
  TAKE(source_offsets);
  TAKE(target_offsets);
  TAKE(weights);
  TAKE(kinds);
  TAKE_LIST(kind_names, kind_count);
  TAKE_LIST(names, name_count);
  TAKE(ids);
  TAKE(undirected);
  TAKE(counts_vertices);
  TAKE(kinds_are_masks);
  TAKE_LIST(vertex_numbers, vertex_number_count);
  graph_handle graph = context.make<spate_graph>(spate_graph_from_views, &options);
  graph.borrowed = std::move(given.arrays);
  return graph;
}

static graph_handle open_file(const context_handle &context, const nb::bytes &path,
                              const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_import_options options{sizeof options};
  TAKE(format);
  TAKE(columns);
  TAKE(vertices);
  TAKE(kind_map);
  TAKE(group);
  TAKE(datasets);
  TAKE(header);
  TAKE(undirected);
  TAKE(drop_zeros);
  TAKE(min_weight);
  TAKE(separator);
  TAKE(comment);
  TAKE(allow);
  TAKE(as_typed);
  options.has_min_weight = given.find("min_weight").is_valid();
  return context.make<spate_graph>(spate_graph_open, path.c_str(), &options);
}

static graph_handle generate(const context_handle &context, const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_generate_options options{sizeof options};
  TAKE(generator);
  TAKE(scale);
  TAKE(edge_factor);
  TAKE(kinds);
  TAKE(seed);
  TAKE(vertices);
  TAKE(one_way);
  return context.make<spate_graph>(spate_graph_generate, &options);
}

static nb::dict info(const graph_handle &self) {
  const spate_graph_info *from = spate_graph_get_info(self.get());
  nb::dict out;
  PUT(vertices);
  PUT(undirected);
  PUT(has_weights);
  PUT(ids);
  out["kinds"] = to_python(from->kind_names, from->kind_count);
  return out;
}

static nb::object find_vertices(const graph_handle &self, const nb::kwargs &arguments) {
  keywords given(arguments);
  const char *const *ids = nullptr;
  uint64_t count = 0;
  given.take("id", ids, count);
  std::vector<spate_vertex> vertices(count);
  self.collective(spate_graph_find_vertices, ids, count, vertices.data());
  return to_python(vertices.data(), count);
}

static nb::list vertex_names(const graph_handle &self, const host_vector<int64_t> &vertices) {
  std::vector<const char *> ids(vertices.size());
  self.collective(spate_graph_vertex_ids, vertices.data(), ids.size(), ids.data());
  return to_python(ids.data(), ids.size());
}

static nb::object vertex_numbers(const graph_handle &self, const host_vector<int64_t> &vertices) {
  std::vector<int64_t> ids(vertices.size());
  self.collective(spate_graph_vertex_numbers, vertices.data(), ids.size(), ids.data());
  return to_python(ids.data(), ids.size());
}

static uint32_t kind_mask(const graph_handle &self, const nb::bytes &kinds) {
  uint32_t mask = 0;
  check_local(spate_graph_kind_mask(self.get(), kinds.c_str(), &mask));
  return mask;
}

void bind_graphs(nb::module_ &module) {
  bind_handle(module, "Graph", spate_graph_free)
      .def_static("from_views", from_views)
      .def_static("open", open_file)
      .def_static("generate", generate)
      .def("info", info)
      .def("find_vertices", find_vertices)
      .def("vertex_names", vertex_names)
      .def("vertex_numbers", vertex_numbers)
      .def("kind_mask", kind_mask)
      .def("save", with_path<spate_graph, spate_graph_save>);
}
