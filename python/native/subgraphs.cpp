/* Subgraphs, and a graph's edges as arrays. */
#include <algorithm>
#include <memory>

#include "python/native/binding.h"

using graph_handle = handle<spate_graph>;

static graph_handle subgraph(const graph_handle &graph, const nb::dict &arguments) {
  static const spate_vertex none = 0;
  keywords given(arguments);
  const spate_query query = query_of(given);
  spate_subgraph_options options{sizeof options};
  TAKE_LIST(only, only_count);
  TAKE(largest);
  TAKE(undirected);
  if (given.find("only") && options.only_count == 0)
    options.only = &none;
  if (nb::handle searcher = given.find("searcher"))
    options.searcher = nb::cast<const handle<spate_searcher> &>(searcher).get();
  return graph.make<spate_graph>(spate_subgraph, &query, &options);
}

/* A NumPy array of its own, or None. */
template <class To, class From> static nb::object copy_of(const From *values, uint64_t count) {
  if (values == nullptr)
    return nb::none();
  const char *integers = sizeof(To) == sizeof(int32_t) ? "int32" : "int64";
  nb::object copy = nb::module_::import_("numpy").attr("empty")(
      count, std::is_integral_v<To> ? integers : "float64");
  std::copy_n(values, count, nb::cast<nb::ndarray<To>>(copy, false).data());
  return copy;
}

static nb::dict edge_arrays(const graph_handle &graph, bool as_matrix) {
  spate_edge_table *made = nullptr;
  graph.collective(as_matrix ? spate_graph_matrix : spate_graph_edges, &made);
  const std::unique_ptr<spate_edge_table, void (*)(spate_edge_table *)> from(made,
                                                                             spate_edge_table_free);
  const bool is_large = spate_graph_get_info(graph.get())->vertices > INT32_MAX;
  auto *vertices = is_large ? copy_of<int64_t, uint32_t> : copy_of<int32_t, uint32_t>;
  nb::dict out;
  out["source"] = vertices(from->sources, from->count);
  out["target"] = vertices(from->targets, from->count);
  out["kind"] = copy_of<int32_t>(from->kinds, from->count);
  out["weight"] = copy_of<double>(from->weights, from->count);
  out["source_offsets"] = copy_of<int64_t>(from->source_offsets, from->source_count + 1);
  PUT(first_source);
  return out;
}

void bind_subgraphs(nb::module_ &module) {
  module.def("subgraph", subgraph);
  module.def("edge_arrays", edge_arrays);
}
