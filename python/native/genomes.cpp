/* Sketches, their pairs and their representatives. */
#include "python/native/binding.h"

using sketches_handle = handle<spate_sketches>;
using pairs_handle = handle<spate_pairs>;
using dereplication_handle = handle<spate_dereplication>;

static spate_sketch_options sketch_options_of(keywords &given) {
  spate_sketch_options options{sizeof options};
  TAKE_LIST(paths, path_count);
  TAKE(per_record);
  TAKE(skip_bad);
  TAKE(scheme);
  TAKE(k);
  TAKE(buckets);
  TAKE(exponent_bits);
  TAKE(blacklist);
  TAKE(like);
  TAKE(like_sketches);
  TAKE(checkpoint);
  TAKE(name);
  return options;
}

static sketches_handle create(const context_handle &context, const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_sketch_options options = sketch_options_of(given);
  return context.make<spate_sketches>(spate_sketches_create, &options);
}

static sketches_handle open_file(const context_handle &context, const nb::bytes &path) {
  return context.make<spate_sketches>(spate_sketches_open, path.c_str());
}

static sketches_handle create_queries(const sketches_handle &references,
                                      const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_sketch_options options = sketch_options_of(given);
  return references.make<spate_sketches>(spate_sketches_create_queries, &options);
}

static uint64_t derive_blacklist(const context_handle &context, const nb::bytes &path,
                                 const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_sketch_options options = sketch_options_of(given);
  uint64_t least = 0;
  uint64_t kmers = 0;
  uint64_t genomes = 0;
  given.take("min_genomes", least);
  context.collective(spate_blacklist_derive, &options, least, path.c_str(), &kmers, &genomes);
  return kmers;
}

static sketches_handle merge(const context_handle &context, const nb::list &collections,
                             const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_merge_options options{sizeof options};
  TAKE_LIST(paths, path_count);
  TAKE(blacklist);
  TAKE(replace);
  TAKE(drop_list);
  TAKE_LIST(drop, drop_count);
  TAKE(only_list);
  TAKE_LIST(only, only_count);
  std::vector<const spate_sketches *> joined;
  for (nb::handle collection : collections)
    joined.push_back(nb::cast<const sketches_handle &>(collection).get());
  options.collections = joined.data();
  options.collection_count = joined.size();
  return context.make<spate_sketches>(spate_sketches_merge, &options);
}

static nb::dict info(const sketches_handle &self) {
  const spate_sketches_info *from = spate_sketches_get_info(self.get());
  nb::dict out;
  PUT(sketches);
  PUT(scheme);
  PUT(k);
  PUT(buckets);
  PUT(exponent_bits);
  PUT(blacklist_kmers);
  out["skipped"] = to_python(from->skipped_paths, from->skipped_files);
  out["dropped"] = to_python(from->dropped_names, from->dropped);
  return out;
}

static nb::list describe(const sketches_handle &self) {
  nb::list rows;
  const spate_sketch *sketch = nullptr;
  for (uint64_t i = 0; (sketch = spate_sketches_get(self.get(), i)) != nullptr; i++)
    rows.append(nb::make_tuple(to_python(sketch->unique_name), to_python(sketch->label),
                               sketch->bases, sketch->records, sketch->cardinality));
  return rows;
}

static void match_quality(const sketches_handle &self, const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_quality_rows options{sizeof options};
  TAKE(path);
  TAKE_LIST(names, count);
  TAKE_LIST(completeness, count);
  TAKE_LIST(contamination, count);
  TAKE(allow_missing);
  TAKE(queries);
  self.collective(spate_sketches_match_quality, &options);
}

static void forget_quality(const sketches_handle &self) {
  self.collective(spate_sketches_set_quality, nullptr, nullptr);
}

static void match_labels(const sketches_handle &self, const nb::kwargs &arguments) {
  keywords given(arguments);
  const char *const *names = nullptr;
  const char *const *labels = nullptr;
  uint64_t count = 0;
  given.take("names", names, count);
  given.take("labels", labels, count);
  self.collective(spate_sketches_match_labels, names, labels, count);
}

static pairs_handle compare(const sketches_handle &references, const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_compare_options options{sizeof options};
  TAKE(queries);
  TAKE(min_ani);
  TAKE(min_matches);
  TAKE(min_size_ratio);
  TAKE(top);
  TAKE(bucket_shards);
  return references.make<spate_pairs>(spate_compare, &options);
}

static void distances(const sketches_handle &self, const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_matrix_options options{sizeof options};
  TAKE(path);
  TAKE(min_matches);
  spate_array matrix{};
  given.take("matrix", matrix);
  options.distances = static_cast<double *>(matrix.data);
  self.collective(spate_distance_matrix, &options, nullptr);
}

static dereplication_handle dereplicate(const sketches_handle &sketches,
                                        const nb::kwargs &arguments) {
  keywords given(arguments);
  spate_dereplicate_options options{sizeof options};
  TAKE(ani);
  TAKE(min_size_ratio);
  TAKE(min_matches);
  TAKE(keep);
  TAKE_LIST(keep_names, keep_name_count);
  return sketches.make<spate_dereplication>(spate_dereplicate, &options);
}

static nb::dict representatives(const dereplication_handle &self) {
  const spate_dereplication_info *from = spate_dereplication_get_info(self.get());
  nb::dict out;
  out["representative"] = to_python(from->representative, from->genomes);
  out["ani"] = to_python(from->ani, from->genomes);
  out["ani_low"] = to_python(from->ani_low, from->genomes);
  out["ani_high"] = to_python(from->ani_high, from->genomes);
  return out;
}

static nb::dict pairs_info(const pairs_handle &self) {
  const spate_pairs_info *from = spate_pairs_get_info(self.get());
  nb::dict out;
  PUT(compared);
  PUT(kept);
  PUT(kept_here);
  PUT(min_matches);
  PUT(queries);
  out["without_hit"] = to_python(from->without_hit, from->queries_without_hit);
  return out;
}

static nb::list genomes(const pairs_handle &self) {
  nb::list rows;
  const spate_compared_genome *genome = nullptr;
  for (uint64_t i = 0; (genome = spate_pairs_get_genome(self.get(), i)) != nullptr; i++)
    rows.append(nb::make_tuple(to_python(genome->name), to_python(genome->label)));
  return rows;
}

/* One array for each field of this rank's pairs. */
static nb::dict read_pairs(const pairs_handle &self) {
  const spate_pairs *pairs = self.get();
  uint64_t count = spate_pairs_get_info(pairs)->kept_here;
  auto *rows = new spate_pair[count + 1];
  nb::capsule owner(rows, [](void *last) noexcept { delete[] static_cast<spate_pair *>(last); });
  spate_status status = SPATE_OK;
  {
    nb::gil_scoped_release released;
    status = spate_pairs_read(pairs, 0, count, sizeof *rows, rows);
  }
  check_local(status);
  nb::dict out;
  auto put = [&](const char *name, auto &first) {
    using field = std::remove_reference_t<decltype(first)>;
    using number = typename std::conditional_t<std::is_integral_v<field>, std::make_signed<field>,
                                               std::common_type<field>>::type;
    out[name] =
        nb::ndarray<nb::numpy, number>(&first, {count}, owner, {sizeof *rows / sizeof first})
            .cast();
  };
  put("query", rows->query);
  put("reference", rows->reference);
  put("ani", rows->ani);
  put("wkid", rows->wkid);
  put("containment", rows->containment);
  put("completeness", rows->completeness);
  put("lower", rows->lower);
  put("equal", rows->equal);
  put("higher", rows->higher);
  put("both_empty", rows->both_empty);
  put("rank", rows->rank);
  put("ani_low", rows->ani_low);
  put("ani_high", rows->ani_high);
  return out;
}

void bind_genomes(nb::module_ &module) {
  module.def("derive_blacklist", derive_blacklist);
  bind_handle(module, "Sketches", spate_sketches_free)
      .def_static("create", create)
      .def_static("open", open_file)
      .def_static("merge", merge)
      .def("create_queries", create_queries)
      .def("info", info)
      .def("describe", describe)
      .def("match_quality", match_quality)
      .def("forget_quality", forget_quality)
      .def("match_labels", match_labels)
      .def("read_labels", with_path<spate_sketches, spate_sketches_read_labels>)
      .def("compare", compare)
      .def("distances", distances)
      .def("dereplicate", dereplicate)
      .def("save", with_path<spate_sketches, spate_sketches_save>);
  bind_handle(module, "Pairs", spate_pairs_free)
      .def("info", pairs_info)
      .def("genomes", genomes)
      .def("read", read_pairs)
      .def("save", with_path<spate_pairs, spate_pairs_save>)
      .def("save_mash", with_path<spate_pairs, spate_pairs_save_mash>)
      .def("to_graph",
           [](const pairs_handle &self) { return self.make<spate_graph>(spate_pairs_to_graph); });
  bind_handle(module, "Dereplication", spate_dereplication_free)
      .def("read", representatives)
      .def("save", with_path<spate_dereplication, spate_dereplication_save>);
}
