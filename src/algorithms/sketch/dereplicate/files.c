/* A dereplication as TSV or HDF5, and its representatives from either. */
#include "io/hdf5/dataset.h"
#include "io/tsv.h"
#include "src/algorithms/sketch/dereplicate/dereplication.h"

static const char HEADER[] = "genome\trepresentative\tani\tani_low\tani_high\n";
static const char VERSION_NAME[] = "spate_dereplication_version";
enum { VERSION = 1, BLOCK_BYTES = 1 << 20, ANI_UNIT = 10000 };

struct table_text {
  const spate_dereplication *dereplication;
  uint64_t block_rows;
  char *buffer;
};

static char *put_name(char *to, const spate_dereplication *dereplication, uint64_t genome) {
  struct text name = string_table_get(&dereplication->names, genome);
  return tsv_put_text(to, name.start, name.length);
}

static spate_status print_block(void *user, uint64_t block, struct text *text) {
  const struct table_text *table = user;
  const spate_dereplication_info *info = &table->dereplication->info;
  char *to = table->buffer;
  uint64_t end = min_u64((block + 1) * table->block_rows, info->genomes);
  for (uint64_t genome = block * table->block_rows; genome < end; genome++) {
    to = put_name(to, table->dereplication, genome);
    *to++ = '\t';
    to = put_name(to, table->dereplication, info->representative[genome]);
    const double *anis[] = {info->ani, info->ani_low, info->ani_high};
    for (size_t i = 0; i < COUNT_OF(anis); i++) {
      *to++ = '\t';
      to = tsv_put_fixed(to, anis[i][genome], ANI_UNIT);
    }
    *to++ = '\n';
  }
  *text = (struct text){table->buffer, (size_t)(to - table->buffer)};
  return SPATE_OK;
}

static spate_status write_text(struct output_file *output, void *user) {
  SCOPED_POOL(scratch);
  const spate_dereplication *dereplication = user;
  uint64_t rows = output->team->rank == 0 ? dereplication->info.genomes : 0;
  uint64_t longest = 0;
  for (uint64_t genome = 0; genome < rows; genome++)
    longest = max_u64(longest, string_table_get(&dereplication->names, genome).length);
  uint64_t row_bytes = 2 * tsv_text_bytes(longest) + 3 * TSV_REAL_BYTES;
  struct table_text table = {dereplication, divide_up(BLOCK_BYTES, row_bytes)};
  TRY(HOST_ARRAY(&scratch, table.buffer, table.block_rows * row_bytes));
  TRY(output_append(output, HEADER, output->team->rank == 0 ? strlen(HEADER) : 0));
  return output_append_in_turn(output, divide_up(rows, table.block_rows), print_block, &table);
}

static spate_status write_arrays(struct hdf5_file *file, void *user) {
  const spate_dereplication *dereplication = user;
  const spate_dereplication_info *info = &dereplication->info;
  uint64_t rows = file->team->rank == 0 ? info->genomes : 0;
  TRY(hdf5_set_version(file, VERSION_NAME, VERSION));
  TRY(hdf5_set_number(file, "/", "threshold", HDF5_F64, &dereplication->threshold));
  TRY(hdf5_write_strings(file, "names", &dereplication->names, 0, rows));
  TRY(hdf5_write_array(file, "representative", HDF5_U64, info->representative, rows));
  TRY(hdf5_write_array(file, "ani", HDF5_F64, info->ani, rows));
  TRY(hdf5_write_array(file, "ani_low", HDF5_F64, info->ani_low, rows));
  return hdf5_write_array(file, "ani_high", HDF5_F64, info->ani_high, rows);
}

spate_status spate_dereplication_save(const spate_dereplication *dereplication, const char *path) {
  ENTER_CONTEXT(dereplication->context);
  struct team *team = &dereplication->context->team;
  void *user = (void *)dereplication;
  TRACK_INPUTS(&dereplication->inputs);
  TRY(spate_check_output(dereplication->context, path, SPATE_OUTPUT_TABLE));
  return team_finish(team, is_text_table(path) ? output_write(team, path, write_text, user)
                                               : hdf5_write_file(team, path, write_arrays, user));
}

struct reading {
  struct pool *pool;
  struct genome_table *table;
};

static spate_status read_arrays(struct hdf5_file *file, void *user) {
  const struct reading *reading = user;
  struct genome_table *table = reading->table;
  uint64_t *representative;
  if (!hdf5_has_attribute(file, "/", VERSION_NAME))
    return FAIL(SPATE_ERROR_INPUT, "%s is HDF5, but no result of `spate dereplicate`", file->path);
  TRY(hdf5_check_version(file, VERSION_NAME, VERSION));
  TRY(hdf5_read_strings(file, "names", reading->pool, &table->judged));
  TRY(hdf5_read_array(file, "representative", HDF5_U64, table->judged.count, &file->pool,
                      (void *)&representative));
  for (uint64_t genome = 0; genome < table->judged.count; genome++)
    if (representative[genome] == genome)
      TRY(string_table_add(&table->names, reading->pool, string_table_get(&table->judged, genome)));
  return SPATE_OK;
}

spate_status read_representatives(struct team *team, const char *path, struct pool *pool,
                                  struct genome_table *table) {
  bool is_hdf5 = team->rank == 0 && hdf5_has_signature(path);
  TRY(team_broadcast(team, &is_hdf5, sizeof is_hdf5, 0));
  *table = (struct genome_table){path};
  if (is_hdf5)
    return hdf5_read_file(team, path, read_arrays, &(struct reading){pool, table});
  struct genome_table rows;
  struct string_index index = {0};
  TRY(genome_table_read(team, path, &(struct genome_headings){"representative"}, pool, &rows));
  table->judged = rows.judged;
  for (uint64_t row = 0; row < rows.names.count; row++) {
    uint32_t place;
    TRY(string_index_intern(&index, &table->names, pool, string_table_get(&rows.names, row),
                            &place));
  }
  return SPATE_OK;
}
