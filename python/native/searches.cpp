/* A searcher's queries, and the columns of its latest result. */
#include <array>
#include <memory>

#include "python/native/binding.h"

using searcher_handle = handle<spate_searcher>;

static searcher_handle create(const handle<spate_graph> &graph, const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_searcher_options options{sizeof options};
  TAKE(direction);
  TAKE(graph_shards);
  TAKE(no_host_rows);
  return graph.make<spate_searcher>(spate_searcher_create, &options);
}

spate_query query_of(keywords &given) {
  spate_query options{sizeof options};
  TAKE_LIST(sources, source_count);
  TAKE_LIST(avoid, avoid_count);
  TAKE_LIST(stop_at, stop_count);
  TAKE(allow_mask);
  TAKE_LIST(allow_kinds, allow_count);
  TAKE(max_depth);
  TAKE(strategy);
  TAKE(reproducible);
  TAKE(validates);
  TAKE(leaves_stops);
  TAKE(pattern);
  TAKE(inverts_pattern);
  options.allows_none = given.find("allow_mask").is_valid() && options.allow_mask == 0;
  options.sources_only = given.find("max_depth").is_valid() && options.max_depth == 0;
  return options;
}

static spate_sssp_options sssp_options_of(keywords &given) {
  spate_sssp_options options{sizeof options};
  TAKE(max_distance);
  TAKE(precision);
  TAKE(nearest);
  options.zero_distance_only = given.find("max_distance").is_valid() && options.max_distance == 0;
  return options;
}

static bool is_set(keywords &given, const char *name) {
  bool flag = false;
  given.take(name, flag);
  return flag;
}

/* What the options of a job of many searches point to. */
class job_parts {
public:
  explicit job_parts(keywords &given)
      : by_weight_(sssp_options_of(given)), is_weighted_(is_set(given, "weighted")),
        has_values_(given.find("values").is_valid()) {
    given.take("valued", values_.vertices, values_.count);
    given.take("values", values_.values, values_.count);
  }

  [[nodiscard]] const spate_sssp_options *weighted() const {
    return is_weighted_ ? &by_weight_ : nullptr;
  }

  [[nodiscard]] const spate_values *values() const {
    return has_values_ ? &values_ : nullptr;
  }

private:
  spate_sssp_options by_weight_;
  spate_values values_{};
  bool is_weighted_;
  bool has_values_;
};

/* Runs a query whose call ends in its further arguments and a place for its result. */
template <class Result, class Call, class... Further>
static const Result *run_query(const searcher_handle &self, keywords &given, Call call,
                               Further... further) {
  spate_query query = query_of(given);
  const Result *result = nullptr;
  self.collective(call, &query, further..., &result);
  return result;
}

/* These take less time to make than an array. */
static nb::bytearray bytes_of(const int64_t *values, uint64_t count) {
  return nb::bytearray(values, count * sizeof *values);
}

static nb::dict list_reached(const searcher_handle &self) {
  spate_reached_rows rows{};
  self.collective(spate_bfs_list_reached, &rows);
  nb::dict out;
  for (auto [name, values] : {std::pair{"vertex", rows.vertices},
                              {"depth", rows.depths},
                              {"parent", rows.parents},
                              {"source", rows.sources}})
    if (values != nullptr)
      out[name] = bytes_of(values, rows.count);
  return out;
}

static nb::dict bfs(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  const auto *from = run_query<spate_bfs_result>(
      self, given, is_set(given, "nearest") ? spate_bfs_nearest : spate_bfs);
  nb::dict out;
  PUT(reached);
  PUT(max_depth);
  PUT(depth_sum);
  PUT(seconds);
  if (is_set(given, "reached_only"))
    out["_listed"] = list_reached(self);
  return out;
}

static nb::dict each(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  job_parts parts(given);
  spate_each_options options{sizeof options, parts.weighted(), parts.values()};
  const auto *from = run_query<spate_each_result>(self, given, spate_search_each, &options);
  nb::dict out;
  PUT(seconds);
  return out;
}

static nb::bytearray reached(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  spate_reached_rows rows{};
  run_query<spate_bfs_result>(self, given, spate_bfs);
  self.collective(spate_bfs_list_reached, &rows);
  return bytes_of(rows.vertices, rows.count);
}

static nb::bytearray step(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  const auto *found = run_query<spate_step_result>(self, given, spate_step);
  return bytes_of(found->vertices, found->count);
}

static nb::dict sssp(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  spate_sssp_options by_weight = sssp_options_of(given);
  const auto *from = run_query<spate_sssp_result>(self, given, spate_sssp, &by_weight);
  nb::dict out;
  PUT(reached);
  PUT(max_distance);
  PUT(distance_sum);
  PUT(seconds);
  return out;
}

static nb::dict path(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  spate_sssp_options by_weight = sssp_options_of(given);
  spate_vertex target = 0;
  given.take("target", target);
  const auto *from =
      is_set(given, "weighted")
          ? run_query<spate_path_result>(self, given, spate_weighted_path, &by_weight, target)
          : run_query<spate_path_result>(self, given, spate_path, target);
  nb::dict out;
  const uint64_t starts =
      from->kind_starts != nullptr ? static_cast<uint64_t>(from->length) + 2 : 0;
  out["kind_starts"] = to_python(from->kind_starts, starts);
  out["kind_numbers"] =
      to_python(from->kind_numbers, starts > 0 ? from->kind_starts[starts - 1] : 0);
  PUT(length);
  PUT(distance);
  PUT(seconds);
  return out;
}

static nb::dict all_paths(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  job_parts parts(given);
  spate_vertex target = 0;
  given.take("target", target);
  const auto *from =
      run_query<spate_all_paths_result>(self, given, spate_all_paths, parts.weighted(), target);
  nb::dict out;
  PUT(paths_text);
  PUT(distance);
  PUT(seconds);
  return out;
}

/* A method that makes a graph of the latest result. */
template <auto call> static handle<spate_graph> graph_by(const searcher_handle &self) {
  return self.make<spate_graph>(call);
}

static nb::dict routes(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  job_parts parts(given);
  spate_routes_options options{sizeof options};
  TAKE_LIST(volumes, count);
  TAKE_LIST(targets, count);
  given.take("starts", options.sources, options.count);
  TAKE(steps);
  TAKE(loads);
  options.weighted = parts.weighted();
  const auto *from = run_query<spate_routes_result>(self, given, spate_routes, &options);
  nb::dict out;
  PUT(connected);
  PUT(seconds);
  return out;
}

static nb::dict matrix(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  job_parts parts(given);
  spate_route_matrix_options options{sizeof options};
  spate_array cells{};
  given.take("starts", options.sources, options.source_count);
  TAKE_LIST(targets, target_count);
  TAKE(path);
  TAKE(from_targets);
  given.take("cells", cells);
  options.weighted = parts.weighted();
  options.distances = static_cast<double *>(cells.data);
  const auto *from =
      run_query<spate_route_matrix_result>(self, given, spate_route_matrix, &options);
  nb::dict out;
  PUT(connected);
  PUT(seconds);
  return out;
}

static nb::dict diameter(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  job_parts parts(given);
  spate_diameter_options options{sizeof options, parts.weighted()};
  const auto *from = run_query<spate_diameter_result>(self, given, spate_diameter, &options);
  nb::dict out;
  PUT(diameter);
  PUT(searches);
  PUT(seconds);
  return out;
}

static nb::dict components(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  const auto *from = run_query<spate_components_result>(
      self, given, is_set(given, "strong") ? spate_strong_components : spate_components);
  if (is_set(given, "order"))
    self.collective(spate_components_add_order);
  if (is_set(given, "sizes"))
    self.collective(spate_components_add_sizes);
  nb::dict out;
  out["count"] = from->components;
  PUT(largest);
  PUT(seconds);
  return out;
}

static nb::dict centrality(const searcher_handle &self, const nb::dict &arguments) {
  keywords given(arguments);
  job_parts parts(given);
  spate_centrality_options options{sizeof options};
  TAKE(sample);
  TAKE(seed);
  TAKE(measures);
  TAKE(edge_scores);
  TAKE(estimate);
  options.weighted = parts.weighted();
  options.values = parts.values();
  const auto *from = run_query<spate_centrality_result>(self, given, spate_centrality, &options);
  nb::dict out;
  PUT(sources);
  PUT(seconds);
  PUT(ignores_weights);
  PUT(validated);
  bool has_betweenness = (options.measures & SPATE_MEASURE_BETWEENNESS) != 0 || options.edge_scores;
  out["estimated"] = options.estimate > 0 || (options.sample > 0 && has_betweenness);
  out["weighted"] = options.weighted != nullptr;
  out["direction"] = std::array{"forward", "reverse", "both"}.at(from->direction);
  out["diameter"] = !from->is_whole      ? nb::none()
                    : from->diameter < 0 ? to_python(from->greatest_distance)
                                         : to_python(from->diameter);
  out["distance_counts"] = from->distance_counts == nullptr
                               ? nb::none()
                               : to_python(from->distance_counts, from->max_distance + 1);
  return out;
}

static void choose_table(const searcher_handle &self, const nb::kwargs &arguments) {
  keywords given(arguments);
  const char *table = nullptr;
  given.take("table", table);
  check_local(spate_searcher_choose_table(self.get(), table));
}

static nb::dict columns(const searcher_handle &self) {
  nb::dict out;
  const spate_column_info *column = nullptr;
  for (uint64_t i = 0; (column = spate_searcher_get_column(self.get(), i)) != nullptr; i++)
    out[column->name] =
        nb::make_tuple(column->rows, static_cast<int>(column->type), column->vertices);
  return out;
}

static void export_to(const searcher_handle &self, const char *column, uint64_t first,
                      const any_vector &values) {
  spate_array array = array_of(values);
  self.collective(spate_searcher_export, column, first, &array);
}

/* An array on the context's device, which its last DLPack consumer frees. */
static nb::ndarray<nb::array_api> allocate(const searcher_handle &self, uint64_t count, int type) {
  struct block {
    int device = -1;
    void *data = nullptr;
    ~block() {
      spate_device_free(device, data);
    }
  };
  (void)self.get();
  nb::dlpack::dtype dtype = type == SPATE_TYPE_INT32     ? nb::dtype<int32_t>()
                            : type == SPATE_TYPE_INT64   ? nb::dtype<int64_t>()
                            : type == SPATE_TYPE_FLOAT32 ? nb::dtype<float>()
                                                         : nb::dtype<double>();
  auto made = std::make_unique<block>();
  int device = made->device = spate_context_get_info(self.context)->device;
  check_local(spate_device_allocate(self.context, count * dtype.bits / 8, &made->data));
  void *data = made->data;
  nb::capsule owner(made.release(), [](void *last) noexcept { delete static_cast<block *>(last); });
  return {data,
          {count},
          owner,
          {},
          dtype,
          device < 0 ? nb::device::cpu::value : nb::device::cuda::value,
          std::max(device, 0)};
}

static void write_result(const searcher_handle &self, const nb::bytes &path, bool reached_only) {
  spate_write_options options{sizeof options, reached_only};
  self.collective(spate_searcher_write, path.c_str(), &options);
}

void bind_searches(nb::module_ &module) {
  module.attr("FEWEST_SHARDS") = SPATE_FEWEST_SHARDS;
  module.attr("FEWEST_WEIGHTED_SHARDS") = SPATE_FEWEST_WEIGHTED_SHARDS;
  module.def("prefers_targets", spate_matrix_prefers_targets);
  bind_handle(module, "Searcher", spate_searcher_free)
      .def_static("create", create)
      .def("bfs", bfs)
      .def("each", each)
      .def("reached", reached)
      .def("step", step)
      .def("sssp", sssp)
      .def("path", path)
      .def("all_paths", all_paths)
      .def("all_paths_graph", graph_by<spate_all_paths_graph>)
      .def("routes", routes)
      .def("matrix", matrix)
      .def("diameter", diameter)
      .def("components", components)
      .def("components_graph", graph_by<spate_components_graph>)
      .def("centrality", centrality)
      .def("choose_table", choose_table)
      .def("columns", columns)
      .def("allocate", allocate)
      .def("export", export_to)
      .def("write", write_result);
}
