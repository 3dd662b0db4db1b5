/* Matrices of pointers and indices, our own file among them. Each rank takes an equal slab of the
 * entries, keeps only the pointers into it, and reads the indices again in every sweep. */
#include <inttypes.h>

#include "src/import/heavier_edges.h"
#include "src/import/matrix_weights.h"

enum { ENTRIES_PER_TASK = 1 << 15, ROWS_PER_READ = 1 << 18 };

struct slab {
  struct pool *pool;
  uint32_t vertices;
  bool by_column;
  uint32_t numbered_kinds; /* how many, or 0 for masks */
  uint64_t entries;
  struct entry_rows rows;
  struct hdf5_dataset indices;
  struct hdf5_dataset kinds;
  struct matrix_weights weights;
  struct heavier_edges heavier; /* they follow the entries */
};

static void fill_rows(const struct slab *slab, uint64_t entry, uint64_t count, uint32_t *rows) {
  uint64_t row = row_of_entry(&slab->rows, entry - slab->rows.first_entry);
  for (uint64_t i = 0; i < count; row++) {
    uint64_t end = min_u64(slab->rows.offsets[row + 1] - entry, count);
    uint32_t vertex = vertex_of_entry_row(&slab->rows, row);
    /* Most rows are short, and the next one overwrites the excess. */
    if (end - i <= 8 && count - i >= 8)
      for (int k = 0; k < 8; k++)
        rows[i + (uint64_t)k] = vertex;
    else
      for (uint64_t k = i; k < end; k++)
        rows[k] = vertex;
    i = end;
  }
}

static bool all_below(const uint32_t *values, uint64_t count, uint32_t bound) {
  uint32_t beyond = 0;
  for (uint64_t i = 0; i < count; i++)
    beyond |= values[i] >= bound;
  return !beyond;
}

static spate_status fail_as_out_of_range(const struct hdf5_dataset *dataset, uint64_t first,
                                         const uint32_t *values, uint32_t count,
                                         const char *counted) {
  uint64_t i = 0;
  while (values[i] < count)
    i++;
  return FILE_FAIL(dataset->file,
                   "entry %" PRIu64 " of %s is %" PRIu32 ", which is out of range for %" PRIu32
                   " %s",
                   first + i, dataset->name, values[i], count, counted);
}

static spate_status read_entries(struct slab *slab, uint64_t first,
                                 const struct edge_batch *batch) {
  if (batch->count == 0)
    return SPATE_OK;
  uint64_t entry = slab->rows.first_entry + first;
  uint32_t *rows = slab->by_column ? batch->targets : batch->sources;
  uint32_t *indices = slab->by_column ? batch->sources : batch->targets;
  if (indices)
    TRY(hdf5_read(&slab->indices, entry, batch->count, HDF5_U32, indices));
  bool in_range = true;
#pragma omp parallel for schedule(static) reduction(&& : in_range) if (batch->count > ENTRIES_PER_TASK)
  for (uint64_t done = 0; done < batch->count; done += ENTRIES_PER_TASK) {
    uint64_t count = min_u64(ENTRIES_PER_TASK, batch->count - done);
    in_range = in_range && (!indices || all_below(indices + done, count, slab->vertices));
    if (rows)
      fill_rows(slab, entry + done, count, rows + done);
  }
  if (!in_range)
    return fail_as_out_of_range(&slab->indices, entry, indices, slab->vertices, "vertices");
  if (batch->kinds) {
    TRY(hdf5_read(&slab->kinds, entry, batch->count, HDF5_U32, batch->kinds));
    if (!slab->numbered_kinds)
      heavier_edges_leave_arcs(&slab->heavier, entry, batch->count, batch->kinds);
    else if (!all_below(batch->kinds, batch->count, slab->numbered_kinds))
      return fail_as_out_of_range(&slab->kinds, entry, batch->kinds, slab->numbered_kinds, "kinds");
  }
  return matrix_weights_apply(&slab->weights, entry, batch);
}

static spate_status read_slab(void *state, uint64_t first, const struct edge_batch *batch) {
  struct slab *slab = state;
  struct edge_batch entries = *batch;
  entries.count = min_u64(batch->count, slab->entries - min_u64(first, slab->entries));
  copy_entries(batch, entries.count, &slab->heavier.edges, first + entries.count - slab->entries,
               batch->count - entries.count);
  return read_entries(slab, first, &entries);
}

/* The last row that starts at the entry or before, as the first row does. */
static spate_status find_row(const struct hdf5_dataset *pointers, uint64_t entry, uint64_t *row) {
  TRY(hdf5_lower_bound(pointers, entry + 1, row));
  *row -= *row > 0;
  return SPATE_OK;
}

static spate_status read_pointers(const struct hdf5_dataset *pointers, struct share rows,
                                  uint64_t *starts) {
  TRY(hdf5_read(pointers, rows.first, rows.count + 1, HDF5_U64, starts));
  uint64_t fall = UINT64_MAX;
#pragma omp parallel for schedule(static) reduction(min : fall) if (rows.count > ENTRIES_PER_TASK)
  for (uint64_t row = 1; row <= rows.count; row++)
    if (starts[row] < starts[row - 1])
      fall = min_u64(fall, row);
  if (fall == UINT64_MAX)
    return SPATE_OK;
  return FILE_FAIL(pointers->file,
                   "the offsets in %s fall, from %" PRIu64 " to %" PRIu64 " at entry %" PRIu64,
                   pointers->name, starts[fall - 1], starts[fall], rows.first + fall);
}

/* Adds a run of rows to the slab, without the empty ones. `majors` may be all zeros. */
static spate_status add_filled_rows(const struct hdf5_dataset *pointers,
                                    const struct hdf5_dataset *majors, struct share rows,
                                    struct slab *slab) {
  TRY(HOST_RESIZE(slab->pool, slab->rows.offsets, slab->rows.count + rows.count + 1));
  TRY(HOST_RESIZE(slab->pool, slab->rows.vertices, slab->rows.count + rows.count));
  uint64_t *starts = slab->rows.offsets + slab->rows.count;
  uint32_t *vertices = slab->rows.vertices + slab->rows.count;
  TRY(read_pointers(pointers, rows, starts));
  if (majors->file)
    TRY(hdf5_read(majors, rows.first, rows.count, HDF5_U32, vertices));
  if (majors->file && !all_below(vertices, rows.count, slab->vertices))
    return fail_as_out_of_range(majors, rows.first, vertices, slab->vertices, "vertices");
  uint64_t kept = 0;
  for (uint64_t row = 0; row < rows.count; row++)
    if (starts[row + 1] > starts[row]) {
      vertices[kept] = majors->file ? vertices[row] : (uint32_t)(rows.first + row);
      starts[++kept] = starts[row + 1];
    }
  slab->rows.count += kept;
  return SPATE_OK;
}

static spate_status load_rows(const struct sparse_matrix *matrix,
                              const struct hdf5_dataset *pointers, struct share entries,
                              struct slab *slab) {
  struct hdf5_file *file = pointers->file;
  const struct team *team = file->team;
  uint64_t first_row = 0;
  uint64_t last_row = pointers->rows - 1;
  if (team->rank > 0)
    TRY(find_row(pointers, entries.first, &first_row));
  if (team->rank + 1 < team->size)
    TRY(find_row(pointers, entries.first + entries.count, &last_row));
  uint64_t rows = min_u64(last_row + 1, pointers->rows - 1) - first_row;
  /* A rank's entries may span nearly all rows, if most are empty. */
  uint64_t fair_rows = entries.count + team_share(team, slab->vertices).count;
  if (!matrix->majors && rows <= fair_rows) {
    slab->rows.count = rows;
    slab->rows.first_vertex = (uint32_t)first_row;
    TRY(HOST_ARRAY(slab->pool, slab->rows.offsets, rows + 1));
    return read_pointers(pointers, (struct share){first_row, rows}, slab->rows.offsets);
  }
  struct hdf5_dataset majors = {0};
  if (matrix->majors)
    TRY(open_integer_list(file, matrix->majors, &majors));
  if (matrix->majors && majors.rows != pointers->rows - 1)
    return FILE_FAIL(file, "%s has %" PRIu64 " values, not %" PRIu64, matrix->majors, majors.rows,
                     pointers->rows - 1);
  for (uint64_t done = 0; done < rows; done += ROWS_PER_READ)
    TRY(add_filled_rows(pointers, &majors,
                        (struct share){first_row + done, min_u64(ROWS_PER_READ, rows - done)},
                        slab));
  return SPATE_OK;
}

static spate_status count_entries(const struct sparse_matrix *matrix,
                                  const struct hdf5_dataset *pointers, const struct slab *slab,
                                  uint64_t *entries) {
  if (matrix->majors ? pointers->rows == 0 : pointers->rows != matrix->rows + 1)
    return FILE_FAIL(pointers->file,
                     "%s has %" PRIu64 " offsets, which does not suit %" PRIu64 " vertices",
                     pointers->name, pointers->rows, matrix->rows);
  uint64_t start;
  TRY(hdf5_read(pointers, 0, 1, HDF5_U64, &start));
  TRY(hdf5_read(pointers, pointers->rows - 1, 1, HDF5_U64, entries));
  /* MATLAB may keep spare room after the last entry. */
  uint64_t stored = slab->indices.rows;
  bool fits = strcmp(matrix->format, "matlab") == 0 ? *entries <= stored : *entries == stored;
  uint64_t expected = fits && matrix->has_count ? matrix->count : stored;
  if (start != 0 || !fits || (matrix->has_count && *entries != matrix->count))
    return FILE_FAIL(pointers->file,
                     "the offsets in %s run from %" PRIu64 " to %" PRIu64
                     ", not from 0 to the %" PRIu64 " entries",
                     pointers->name, start, *entries, expected);
  return SPATE_OK;
}

static spate_status read_thresholds(spate_graph *graph) {
  const struct hdf5_file *file = &graph->file;
  spate_thresholds thresholds;
  TRY(hdf5_get_numbers(file, "/", "min_ani", HDF5_F64, &thresholds.min_ani, 1));
  TRY(hdf5_get_numbers(file, "/", "min_size_ratio", HDF5_F64, &thresholds.min_size_ratio, 1));
  TRY(hdf5_get_numbers(file, "/", "min_matches", HDF5_U32, &thresholds.min_matches, 1));
  TRY(hdf5_get_numbers(file, "/", "top", HDF5_U32, &thresholds.top, 1));
  graph_set_thresholds(graph, &thresholds);
  return SPATE_OK;
}

/* In our own file the values are kinds, and the weights lie beside them. */
static spate_status read_our_parts(spate_graph *graph, const struct sparse_matrix *matrix,
                                   struct slab *slab) {
  SCOPED_POOL(scratch);
  struct hdf5_file *file = &graph->file;
  uint8_t symmetric;
  TRY(hdf5_get_numbers(file, "/", "symmetric", HDF5_U8, &symmetric, 1));
  if (symmetric)
    graph->edges.symmetry = EDGES_SYMMETRIC;
  graph->info.arcs = graph->info.entries;
  graph->info.counted = hdf5_has_attribute(file, "/", "loops");
  if (graph->info.counted)
    TRY(hdf5_get_numbers(file, "/", "loops", HDF5_U64, &graph->info.loops, 1));
  if (hdf5_has_attribute(file, "/", "merged_repeats"))
    TRY(hdf5_get_numbers(file, "/", "merged_repeats", HDF5_U64, &graph->earlier_repeats, 1));
  if (hdf5_has_attribute(file, "/", "min_ani"))
    TRY(read_thresholds(graph));
  graph->edges.has_kinds = !matrix->values_are_shared;
  if (graph->edges.has_kinds)
    TRY(open_integer_list(file, "values", &slab->kinds));
  struct string_table kinds = {0};
  if (hdf5_has_dataset(file, "kind_names") || hdf5_has_group(file, "kind_names"))
    TRY(hdf5_read_strings(file, "kind_names", &scratch, &kinds));
  for (uint64_t i = 0; i < kinds.count; i++)
    TRY(graph_add_kind(graph, string_table_get(&kinds, i)));
  if (graph->edges.numbers_kinds && !graph->edges.has_kinds)
    return FILE_FAIL(file, "it names %" PRIu64 " kinds, but its arcs have none", kinds.count);
  slab->numbered_kinds = graph->edges.numbers_kinds ? graph->edges.kind_count : 0;
  struct sparse_matrix weights = {.values = hdf5_has_dataset(file, "weights") ? "weights" : NULL};
  TRY(matrix_values_open(file, &weights, graph->info.entries, &slab->weights.values));
  graph->edges.has_wide_weights = slab->weights.values.present && !slab->weights.values.are_floats;
  return graph_read_ids(graph);
}

/* Last, as these entries are none of the matrix's. */
static spate_status add_heavier_edges(const struct opening *opening, struct slab *slab) {
  spate_graph *graph = opening->graph;
  uint32_t version = graph->info.format_version;
  if (!slab->numbered_kinds &&
      (!graph->edges.has_kinds || !graph->edges.has_weights || graph->info.thresholds))
    return SPATE_OK;
  graph->lost_weights = version == 1 ? graph->earlier_repeats > 0
                                     : hdf5_has_attribute(&graph->file, "/", "lost_weights");
  if (!slab->numbered_kinds && !hdf5_has_group(&graph->file, "heavier") && version != 2)
    return SPATE_OK;
  struct heavier_edges *heavier = &slab->heavier;
  const struct edge_batch *edges = &heavier->edges;
  TRY(heavier_edges_load(graph, (struct share){slab->rows.first_entry, slab->entries}, heavier));
  for (uint64_t i = 0; i < edges->count; i++) {
    fill_rows(slab, heavier->arcs[i], 1, &edges->sources[i]);
    if (!edges->weights.upper || !filters_entries(&opening->options))
      continue;
    double weight = weight_at(edges->weights, i);
    tally_weight(opening, weight);
    if (drops_entry(&opening->options, weight))
      edges->sources[i] = NO_VERTEX;
  }
  graph->edges.local_count += edges->count;
  graph->info.entries += heavier->total;
  graph->info.repeats = heavier->total;
  graph->earlier_repeats -= min_u64(graph->earlier_repeats, heavier->total);
  return SPATE_OK;
}

spate_status open_compressed(const struct opening *opening, const struct sparse_matrix *matrix) {
  spate_graph *graph = opening->graph;
  struct hdf5_file *file = &graph->file;
  struct slab *slab;
  TRY(HOST_ARRAY(&graph->pool, slab, 1));
  *slab = (struct slab){&graph->pool, (uint32_t)matrix->rows, matrix->by_column};
  struct hdf5_dataset pointers;
  TRY(open_integer_list(file, matrix->pointers, &pointers));
  if (matrix->indices)
    TRY(open_integer_list(file, matrix->indices, &slab->indices));
  TRY(count_entries(matrix, &pointers, slab, &graph->info.entries));
  struct share own = team_share(opening->team, graph->info.entries);
  slab->rows.first_entry = own.first;
  slab->entries = own.count;
  TRY(load_rows(matrix, &pointers, own, slab));
  graph->edges = (struct edge_source){
      .name = opening->name,
      .vertex_count = slab->vertices,
      .local_count = own.count,
      .symmetry = matrix->is_triangle ? EDGES_MIRRORED : EDGES_DIRECTED,
      .is_by_target = matrix->by_column,
      .reads_sources_alone = !matrix->by_column,
      .read = read_slab,
      .state = slab,
  };
  TRY(matrix->is_ours
          ? read_our_parts(graph, matrix, slab)
          : matrix_values_open(file, matrix, graph->info.entries, &slab->weights.values));
  if (matrix->names)
    TRY(graph_read_names(graph, matrix->names));
  graph->edges.has_weights = slab->weights.values.present;
  /* The zeros of our own file were reported when it was made. */
  bool scans =
      slab->weights.values.present && (!matrix->is_ours || filters_entries(&opening->options));
  if (scans)
    TRY(matrix_weights_scan(&slab->weights, opening, own));
  if (matrix->is_ours)
    TRY(add_heavier_edges(opening, slab));
  graph->edges.has_only_edges = !filters_entries(&opening->options);
  if (graph->edges.has_only_edges && slab->heavier.total == 0)
    graph->edges.rows = &slab->rows;
  return SPATE_OK;
}
