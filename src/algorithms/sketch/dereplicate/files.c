/* A dereplication as TSV or HDF5, and its representatives from either. */
#include "io/hdf5/dataset.h"
#include "io/text_rows.h"
#include "src/algorithms/sketch/dereplicate/dereplication.h"

static const char HEADER[] = "genome\trepresentative\tani\tani_low\tani_high\n";
static const char VERSION_NAME[] = "spate_dereplication_version";
enum { VERSION = 1 };

static char *put_row(char *to, const void *user, uint64_t genome) {
  const spate_dereplication *dereplication = user;
  const spate_dereplication_info *info = &dereplication->info;
  to = put_text(to, string_table_get(&dereplication->names, genome));
  to = put_text(to, string_table_get(&dereplication->names, info->representative[genome]));
  to = put_ani(to, info->ani[genome]);
  to = put_ani(to, info->ani_low[genome]);
  return end_row(put_ani(to, info->ani_high[genome]));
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
  uint64_t row_bytes =
      2 * tsv_text_bytes(longest_string(&dereplication->names)) + 3 * TSV_REAL_BYTES;
  struct text_rows rows = {HEADER, team->rank == 0 ? dereplication->info.genomes : 0, row_bytes,
                           put_row, dereplication};
  TRACK_INPUTS(&dereplication->inputs);
  TRY(spate_check_output(dereplication->context, path, SPATE_OUTPUT_TABLE));
  return team_finish(team, is_text_table(path)
                               ? text_rows_write(team, path, &rows)
                               : hdf5_write_file(team, path, write_arrays, (void *)dereplication));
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
  TRY(genome_table_read(team, path, &(struct genome_roles){&REPRESENTATIVE_ROLE}, pool, &rows));
  table->judged = rows.judged;
  return strings_add(&table->names, &index, pool, &rows.names);
}
