/* Our HDF5 file of sketches, which docs/genomes.md describes. */
#include "io/genome/sketch_table.h"
#include "io/hdf5/dataset.h"

static const char VERSION_NAME[] = "spate_sketch_version";

/* Version 2 brought the labels and BBTools' lines, and 3 the dropped names. An earlier release
 * would lose them. */
enum { VERSION = 3 };

struct field {
  const char *name;
  enum hdf5_type type;
  size_t offset;
};

static const struct field parameters[] = {
    {"k", HDF5_U32, offsetof(struct sketch_header, scheme.k)},
    {"buckets", HDF5_U32, offsetof(struct sketch_header, scheme.buckets)},
    {"exponent_bits", HDF5_U32, offsetof(struct sketch_header, scheme.exponent_bits)},
    {"seed", HDF5_U32, offsetof(struct sketch_header, scheme.seed)},
    {"blacklist_identity", HDF5_U64, offsetof(struct sketch_header, blacklist.identity)},
};

/* Each is eight bytes wide. */
static const struct field columns[] = {
    {"bases", HDF5_U64, offsetof(struct genome_facts, bases)},
    {"records", HDF5_U64, offsetof(struct genome_facts, records)},
    {"gc", HDF5_F64, offsetof(struct genome_facts, gc)},
    {"cardinality", HDF5_F64, offsetof(struct genome_facts, cardinality)},
};

static spate_status write_header(struct hdf5_file *file, const struct sketch_table *table) {
  const struct sketch_header header = table->made;
  TRY(hdf5_set_version(file, VERSION_NAME, VERSION));
  TRY(hdf5_set_text(file, "/", "scheme", header.scheme.bbtools ? "bbtools" : "cuddl"));
  for (size_t i = 0; i < COUNT_OF(parameters); i++)
    TRY(hdf5_set_number(file, "/", parameters[i].name, parameters[i].type,
                        (const char *)&header + parameters[i].offset));
  if (header.blacklist.name)
    TRY(hdf5_set_text(file, "/", "blacklist_name", header.blacklist.name));
  return hdf5_write_array(file, "blacklist", HDF5_U64, header.blacklist.keys,
                          header.blacklist.keys ? header.blacklist.count : 0);
}

/* The file has one for every sketch, or none. */
static spate_status write_optional_texts(struct hdf5_file *file, const char *group,
                                         const struct string_table *texts, uint64_t mine) {
  SCOPED_POOL(scratch);
  struct string_table whole = {0};
  if (!texts->count)
    return SPATE_OK;
  for (uint64_t row = 0; row < mine; row++)
    TRY(string_table_add(&whole, &scratch, optional_text(texts, row)));
  return hdf5_write_strings(file, group, &whole, 0, mine);
}

static spate_status write_table(struct hdf5_file *file, void *user) {
  const struct sketch_table *table = user;
  uint64_t count = table->all.names.count;
  uint64_t mine = file->team->rank == 0 ? count : 0;
  TRY(write_header(file, table));
  TRY(hdf5_write_strings(file, "names", sketch_table_given_names(table), 0, mine));
  TRY(write_optional_texts(file, "labels", &table->all.labels, mine));
  TRY(write_optional_texts(file, "bbtools_lines", &table->all.bbtools_lines, mine));
  if (table->gone.count)
    TRY(hdf5_write_strings(file, "dropped", &table->gone, 0,
                           file->team->rank == 0 ? table->gone.count : 0));
  uint64_t *values;
  TRY(HOST_ARRAY(&file->pool, values, mine));
  for (size_t i = 0; i < COUNT_OF(columns); i++) {
    for (uint64_t row = 0; row < mine; row++)
      memcpy(&values[row], (char *)&table->all.facts[row] + columns[i].offset, sizeof *values);
    TRY(hdf5_write_array(file, columns[i].name, columns[i].type, values, mine));
  }
  struct hdf5_dataset scores;
  TRY(hdf5_create_dataset(file, "scores", HDF5_U16, count, table->made.scheme.buckets, &scores));
  for (uint64_t i = 0; i < table->run_count; i++) {
    const struct sketch_run *run = &table->runs[i];
    if (run->owner == file->team->rank)
      TRY(hdf5_write(&scores, run->first, run->count, HDF5_U16, run->scores));
  }
  return SPATE_OK;
}

spate_status sketch_file_write(struct team *team, const char *path,
                               const struct sketch_table *table) {
  return hdf5_write_file(team, path, write_table, (void *)table);
}

struct reading {
  bool header_only;
  struct sketch_header *header;
  struct sketch_table *table;
};

static spate_status check_kind(struct hdf5_file *file, void *user) {
  (void)user;
  if (!hdf5_has_attribute(file, "/", VERSION_NAME))
    return FAIL(SPATE_ERROR_INPUT, "%s is HDF5, but holds no sketches; `spate sketch` makes them",
                file->path);
  return SPATE_OK;
}

static spate_status read_blacklist(struct hdf5_file *file, struct pool *pool, uint32_t k,
                                   struct kmer_set *set) {
  struct hdf5_dataset keys;
  TRY(hdf5_open_dataset(file, "blacklist", &keys));
  set->count = keys.rows;
  if (set->count && file->team->rank == 0) {
    uint64_t identity;
    TRY(hdf5_read_array(file, "blacklist", HDF5_U64, set->count, pool, (void *)&set->keys));
    TRY(kmer_set_identify(set, k, &identity));
    if (identity != set->identity)
      return FAIL(SPATE_ERROR_INPUT, "%s is corrupt: its blacklist does not have its identity",
                  file->path);
  }
  if (!hdf5_has_attribute(file, "/", "blacklist_name"))
    return SPATE_OK;
  const char *name;
  TRY(hdf5_get_text(file, "/", "blacklist_name", &name));
  return text_copy(pool, whole_text(name), &set->name);
}

static spate_status read_header(struct hdf5_file *file, struct pool *pool,
                                struct sketch_header *header) {
  TRY(check_kind(file, NULL));
  TRY(hdf5_check_version(file, VERSION_NAME, VERSION));
  const char *scheme;
  TRY(hdf5_get_text(file, "/", "scheme", &scheme));
  header->scheme.bbtools = strcmp(scheme, "bbtools") == 0;
  if (!header->scheme.bbtools && strcmp(scheme, "cuddl") != 0)
    return FAIL(SPATE_ERROR_INPUT, "%s: the scheme '%s' is unknown", file->path, scheme);
  for (size_t i = 0; i < COUNT_OF(parameters); i++)
    TRY(hdf5_get_numbers(file, "/", parameters[i].name, parameters[i].type,
                         (char *)header + parameters[i].offset, 1));
  TRY(sketch_scheme_check(&header->scheme, file->path));
  return read_blacklist(file, pool, header->scheme.k, &header->blacklist);
}

static spate_status read_optional_texts(struct hdf5_file *file, const char *group, uint64_t count,
                                        struct string_table *texts) {
  if (!hdf5_has_group(file, group))
    return SPATE_OK;
  TRY(hdf5_read_strings(file, group, &file->pool, texts));
  if (texts->count != count)
    return FAIL(SPATE_ERROR_INPUT, "%s: the %s are not one for each name", file->path, group);
  return SPATE_OK;
}

static spate_status read_facts(struct hdf5_file *file, struct sketch_rows *rows) {
  TRY(hdf5_read_strings(file, "names", &file->pool, &rows->names));
  TRY(read_optional_texts(file, "labels", rows->names.count, &rows->labels));
  TRY(read_optional_texts(file, "bbtools_lines", rows->names.count, &rows->bbtools_lines));
  TRY(HOST_ARRAY(&file->pool, rows->facts, rows->names.count));
  for (size_t i = 0; i < COUNT_OF(columns); i++) {
    uint64_t *values;
    TRY(hdf5_read_array(file, columns[i].name, columns[i].type, rows->names.count, &file->pool,
                        (void *)&values));
    for (uint64_t row = 0; row < rows->names.count; row++)
      memcpy((char *)&rows->facts[row] + columns[i].offset, &values[row], sizeof *values);
  }
  return SPATE_OK;
}

static spate_status read_table(struct hdf5_file *file, void *user) {
  const struct reading *reading = user;
  struct sketch_table *table = reading->table;
  TRY(read_header(file, &table->pool, reading->header));
  if (reading->header_only)
    return SPATE_OK;
  struct sketch_rows rows = {0};
  struct hdf5_dataset scores;
  TRY(read_facts(file, &rows));
  TRY(hdf5_open_dataset(file, "scores", &scores));
  if (scores.rows != rows.names.count || scores.columns != reading->header->scheme.buckets)
    return FAIL(SPATE_ERROR_INPUT, "%s: the scores are not a row of buckets for each name",
                file->path);
  TRY(sketch_rows_copy(&table->all, &table->pool, &rows, 0));
  struct string_table gone = {0};
  if (hdf5_has_group(file, "dropped"))
    TRY(hdf5_read_strings(file, "dropped", &file->pool, &gone));
  TRY(sketch_table_add_gone(table, &gone));
  uint64_t ranks = (uint64_t)file->team->size;
  for (uint64_t rank = 0; rank < ranks; rank++) {
    uint64_t first = share_start(scores.rows, rank, ranks);
    uint64_t count = share_start(scores.rows, rank + 1, ranks) - first;
    uint16_t *own_scores = NULL;
    if ((int)rank == file->team->rank) {
      TRY(HOST_ARRAY(&table->pool, own_scores, count * scores.columns));
      TRY(hdf5_read(&scores, first, count, HDF5_U16, own_scores));
    }
    TRY(sketch_table_add_run(table, count, (int)rank, own_scores));
  }
  return SPATE_OK;
}

spate_status sketch_file_read(struct team *team, const char *path, bool header_only,
                              struct sketch_header *header, struct sketch_table *table) {
  return hdf5_read_file(team, path, read_table, &(struct reading){header_only, header, table});
}

bool sketch_file_is_ours(const struct team *team, const char *path) {
  struct team alone = team_alone(team);
  return hdf5_has_signature(path) && hdf5_read_file(&alone, path, check_kind, NULL) == SPATE_OK;
}
