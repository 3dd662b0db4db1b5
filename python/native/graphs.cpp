/* Graphs, their ids and their kinds. */
#include <array>

#include "python/native/frames.h"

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
  const spate_frame frame = frame_of(given.find("frame"));
  options.frame = &frame;
  graph_handle graph = context.make<spate_graph>(spate_graph_from_views, &options);
  graph.borrowed = std::move(given.arrays);
  return graph;
}

static spate_import_options import_options(keywords &given) {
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
  TAKE(weight);
  TAKE(as_typed);
  options.has_min_weight = given.find("min_weight").is_valid();
  return options;
}

static graph_handle open_file(const context_handle &context, const nb::bytes &path,
                              const nb::kwargs &arguments) {
  keywords given(arguments);
  const spate_import_options options = import_options(given);
  return context.make<spate_graph>(spate_graph_open, path.c_str(), &options);
}

static nb::object find_edge_columns(const context_handle &context, const nb::bytes &path,
                                    const nb::bytes &lines, const nb::kwargs &arguments) {
  keywords given(arguments);
  const spate_import_options options = import_options(given);
  const spate_table_head table{path.c_str(), lines.c_str()};
  std::array<int64_t, SPATE_EDGE_COLUMNS> places{};
  check_local(spate_find_edge_columns(context.get(), &table, &options, places.data()));
  return to_python(places.data(), places.size());
}

static graph_handle open_columns(const context_handle &context, const nb::bytes &path,
                                 const nb::bytes &lines, const nb::list &chosen,
                                 const nb::kwargs &arguments) {
  keywords given(arguments);
  const spate_import_options options = import_options(given);
  const spate_table_head table{path.c_str(), lines.c_str()};
  std::array<spate_frame_column, SPATE_EDGE_COLUMNS> columns{};
  for (size_t i = 0; i < columns.size(); i++)
    if (nb::object column = chosen[i]; !column.is_none())
      columns.at(i) = nb::cast<frame_column &>(column).borrow();
  return context.make<spate_graph>(spate_graph_open_columns, &table, columns.data(), &options);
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
  TAKE(zipf);
  return context.make<spate_graph>(spate_graph_generate, &options);
}

static nb::dict info(const graph_handle &self) {
  const spate_graph_info *from = spate_graph_get_info(self.get());
  nb::dict out;
  PUT(vertices);
  PUT(undirected);
  PUT(has_weights);
  PUT(ids);
  PUT(format);
  PUT(weight);
  out["kinds"] = to_python(from->kind_names, from->kind_count);
  return out;
}

static void find(const graph_handle &self, frame_column &ids,
                 const nb::ndarray<int64_t, nb::ndim<1>, nb::c_contig> &vertices) {
  const spate_frame_column column = ids.borrow();
  self.collective(spate_graph_find_column, &column, vertices.data());
}

/* These two spare a small query the arrays in between. */
static spate_vertex find_name(const graph_handle &self, const char *name) {
  spate_vertex vertex = 0;
  self.collective(spate_graph_find_vertex, name, &vertex);
  return vertex;
}

static void export_names(const graph_handle &self, const any_vector &vertices, nb::handle to) {
  const spate_array array = array_of(vertices);
  ArrowArray ids{};
  self.collective(spate_graph_export_ids, &array, &ids);
  const std::unique_ptr<ArrowArray, void (*)(ArrowArray *)> owner(&ids, ids.release);
  decode_names(to, static_cast<const int64_t *>(ids.buffers[1]), ids.buffers[2]);
}

/* Of these vertices, or for None of the slab. */
static nb::tuple export_ids(const graph_handle &self, nb::handle vertices) {
  any_vector held = vertices.is_none() ? any_vector() : nb::cast<any_vector>(vertices, false);
  const spate_array array = held.is_valid() ? array_of(held) : spate_array{};
  ArrowArray ids{};
  self.collective(spate_graph_export_ids, held.is_valid() ? &array : nullptr, &ids);
  return buffers_of(ids);
}

static nb::object find_kinds(const graph_handle &self, const nb::bytes &kinds) {
  const uint32_t *numbers = nullptr;
  uint64_t count = 0;
  check_local(spate_graph_find_kinds(self.get(), kinds.c_str(), &numbers, &count));
  return to_python(numbers, count);
}

void bind_graphs(nb::module_ &module) {
  module.def("find_edge_columns", find_edge_columns);
  bind_handle(module, "Graph", spate_graph_free)
      .def_static("from_views", from_views)
      .def_static("open", open_file)
      .def_static("open_columns", open_columns)
      .def_static("generate", generate)
      .def("info", info)
      .def("find", find)
      .def("find_name", find_name)
      .def("export_names", export_names)
      .def("export_ids", export_ids, nb::arg().none())
      .def("find_kinds", find_kinds)
      .def("write", with_path<spate_graph, spate_graph_write>)
      .def("save", with_path<spate_graph, spate_graph_save>);
}
