/* The group /checksums repeats the file's datasets and the root's attributes, with CRC-32s for
 * contents: one for each block of values, so that a rank can verify just what it reads. HDF5 guards
 * the rest, as such a file has the form of its release 1.8. */
#include "io/hdf5/checksums.h"

#include <inttypes.h>
#include <isa-l/crc.h>

#define GROUP "checksums"
#define DAMAGED "%s is damaged, or was edited: "

enum { BLOCK_VALUES = 1 << 14, MOST_UNSHARED_VALUES = 2 * BLOCK_VALUES };

struct checksum_table {
  struct checksum_table *next; /* of a file that is being written */
  const char *name;
  uint64_t count;
  uint32_t *sums;
  bool *is_verified;
};

static struct share values_of_block(const struct hdf5_dataset *dataset, uint64_t block) {
  uint64_t first = block * BLOCK_VALUES;
  return (struct share){first, min_u64(BLOCK_VALUES, dataset->rows - first)};
}

static bool is_table(const char *name) {
  return strncmp(name, GROUP "/", strlen(GROUP "/")) == 0;
}

spate_status checksums_attach(struct hdf5_dataset *dataset) {
  struct hdf5_file *file = dataset->file;
  char name[PATH_MAX] = "";
  text_append(name, sizeof name, GROUP "/%s", dataset->name);
  if (!file->has_checksums || is_table(dataset->name))
    return SPATE_OK;
  if (!file->output && !hdf5_has_dataset(file, name)) {
    file->own.is_verified = false;
    return SPATE_OK;
  }
  struct checksum_table *table;
  TRY(HOST_ARRAY(&file->pool, table, 1));
  TRY(text_copy(&file->pool, whole_text(name), &table->name));
  table->count = (dataset->rows + BLOCK_VALUES - 1) / BLOCK_VALUES;
  dataset->checksums = table;
  if (file->output) {
    table->next = file->tables;
    file->tables = table;
    return HOST_ARRAY(&file->pool, table->sums, table->count);
  }
  if (dataset->columns != 1)
    return FAIL(SPATE_ERROR_INPUT, DAMAGED "%s is not a list", file->path, dataset->name);
  TRY(hdf5_read_array(file, name, HDF5_U32, table->count, &file->pool, (void *)&table->sums));
  return HOST_ARRAY(&file->pool, table->is_verified, table->count);
}

/* A CRC is linear, so the parts of a block can be summed in any order, and on any ranks: each as if
 * the rest were zeros, and only the first with the inversions that begin and end a CRC-32. */
static uint32_t part_of_sum(const void *part, uint64_t bytes, bool is_first, uint64_t bytes_after) {
  static const unsigned char ZEROS[4096];
  uint32_t undoing = is_first ? 0 : UINT32_MAX;
  uint32_t sum = crc32_gzip_refl(undoing, part, bytes);
  for (uint64_t done = 0; done < bytes_after; done += sizeof ZEROS)
    sum = crc32_gzip_refl(sum, ZEROS, min_u64(sizeof ZEROS, bytes_after - done));
  return sum ^ undoing;
}

void checksums_add(const struct hdf5_dataset *dataset, struct share run, const char *values) {
  if (!dataset->checksums || run.count == 0)
    return;
  uint64_t end = run.first + run.count;
  uint64_t size = dataset->item_bytes;
#pragma omp parallel for schedule(static) if (run.count > MOST_UNSHARED_VALUES)
  for (uint64_t block = run.first / BLOCK_VALUES; block <= (end - 1) / BLOCK_VALUES; block++) {
    struct share whole = values_of_block(dataset, block);
    uint64_t from = max_u64(run.first, whole.first);
    uint64_t to = min_u64(end, whole.first + whole.count);
    dataset->checksums->sums[block] ^=
        part_of_sum(values + (from - run.first) * size, (to - from) * size, from == whole.first,
                    (whole.first + whole.count - to) * size);
  }
}

static void verify_block(const struct hdf5_dataset *dataset, uint64_t block, const void *values) {
  uint64_t bytes = values_of_block(dataset, block).count * dataset->item_bytes;
  dataset->checksums->is_verified[block] =
      crc32_gzip_refl(0, values, bytes) == dataset->checksums->sums[block];
}

static bool covers(struct share run, struct share part) {
  return run.first <= part.first && part.first + part.count <= run.first + run.count;
}

static spate_status read_block_to_verify(const struct hdf5_dataset *dataset, uint64_t block) {
  SCOPED_POOL(scratch);
  SCOPED_ID stored = H5Dget_type(dataset->id);
  struct share whole = values_of_block(dataset, block);
  struct hdf5_dataset unchecked = *dataset;
  unchecked.checksums = NULL;
  char *values = NULL;
  TRY(HOST_RESIZE(&scratch, values, whole.count * dataset->item_bytes));
  TRY(hdf5_transfer(&unchecked, (struct hdf5_block){whole.first, whole.count, 0, 1}, stored,
                    values));
  verify_block(dataset, block, values);
  return SPATE_OK;
}

spate_status checksums_verify(const struct hdf5_dataset *dataset, struct share run, hid_t type,
                              const char *values) {
  const struct checksum_table *table = dataset->checksums;
  if (!table || run.count == 0)
    return SPATE_OK;
  uint64_t first = run.first / BLOCK_VALUES;
  uint64_t last = (run.first + run.count - 1) / BLOCK_VALUES;
  /* What was verified before may have been written since, behind a time that was set back. */
  const struct input_file *own = &dataset->file->own;
  if (identity_of_descriptor(own->descriptor).status_changed != own->identity.status_changed)
    memset(table->is_verified + first, false, last + 1 - first);
  if (!memchr(table->is_verified + first, false, last + 1 - first))
    return SPATE_OK;
  SCOPED_ID stored = H5Dget_type(dataset->id);
  struct share as_stored = H5Tequal(stored, type) > 0 ? run : (struct share){0};
#pragma omp parallel for schedule(static) if (as_stored.count > MOST_UNSHARED_VALUES)
  for (uint64_t block = first; block <= last; block++) {
    struct share whole = values_of_block(dataset, block);
    if (covers(as_stored, whole))
      verify_block(dataset, block, values + (whole.first - run.first) * dataset->item_bytes);
  }
  for (uint64_t block = first; block <= last; block++) {
    struct share whole = values_of_block(dataset, block);
    if (!table->is_verified[block] && !covers(as_stored, whole))
      TRY(read_block_to_verify(dataset, block));
    if (!table->is_verified[block])
      return FAIL(SPATE_ERROR_INPUT,
                  DAMAGED "entries %" PRIu64 " to %" PRIu64 " of %s do not match their checksum",
                  dataset->file->path, whole.first, whole.first + whole.count - 1, dataset->name);
  }
  return SPATE_OK;
}

/* Of a text, or of one number as it is stored. */
static spate_status sum_attribute(struct hdf5_file *file, const char *name, uint32_t *sum) {
  SCOPED_ID attribute = -1;
  TRY(hdf5_open_attribute(file, "/", name, 1, &attribute));
  SCOPED_ID type = H5Aget_type(attribute);
  uint64_t number = 0;
  struct text bytes = {(const char *)&number, H5Tget_size(type)};
  if (H5Tget_class(type) != H5T_STRING && bytes.length <= sizeof number) {
    TRY_HDF5(H5Aread(attribute, type, &number), name);
  } else {
    TRY(hdf5_get_text(file, "/", name, &bytes.start));
    bytes = whole_text(bytes.start);
  }
  *sum = crc32_gzip_refl(0, (const unsigned char *)bytes.start, bytes.length);
  return SPATE_OK;
}

static spate_status write_attribute_sum(struct hdf5_file *file, const char *name) {
  uint32_t sum = 0;
  TRY(sum_attribute(file, name, &sum));
  return hdf5_set_number(file, GROUP, name, HDF5_U32, &sum);
}

static spate_status verify_attribute(struct hdf5_file *file, const char *name) {
  uint32_t found = 0;
  uint32_t expected = 0;
  TRY(sum_attribute(file, name, &found));
  TRY(hdf5_get_numbers(file, GROUP, name, HDF5_U32, &expected, 1));
  if (found != expected)
    return FAIL(SPATE_ERROR_INPUT, DAMAGED "the attribute '%s' does not match its checksum",
                file->path, name);
  return SPATE_OK;
}

struct name_visit {
  struct hdf5_file *file;
  spate_status (*visitor)(struct hdf5_file *file, const char *name);
  spate_status status;
};

static herr_t visit_attribute(hid_t object, const char *name, const H5A_info_t *facts, void *user) {
  (void)object;
  (void)facts;
  struct name_visit *visit = user;
  visit->status = visit->visitor(visit->file, name);
  return visit->status != SPATE_OK;
}

static spate_status visit_attributes(struct name_visit visit, const char *object) {
  const struct hdf5_file *file = visit.file;
  TRY_HDF5(H5Aiterate_by_name(file->id, object, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_attribute,
                              &visit, H5P_DEFAULT),
           object);
  return visit.status;
}

spate_status checksums_write(struct hdf5_file *file) {
  if (!file->has_checksums)
    return SPATE_OK;
  file->has_checksums = false; /* the tables get none */
  for (const struct checksum_table *table = file->tables; table; table = table->next) {
    TRY(team_reduce(file->team, table->sums, table->count, MPI_UINT32_T, MPI_BXOR));
    TRY(hdf5_write_array(file, table->name, HDF5_U32, table->sums,
                         file->team->rank == 0 ? table->count : 0));
  }
  return visit_attributes((struct name_visit){file, write_attribute_sum}, "/");
}

static spate_status note_guarded(struct hdf5_file *file, const char *name) {
  struct guarded_bytes *guarded = &file->guarded;
  SCOPED_ID dataset = H5Dopen2(file->id, name, H5P_DEFAULT);
  TRY_HDF5(dataset, name);
  struct share run = {H5Dget_offset(dataset), H5Dget_storage_size(dataset)};
  if (run.first == HADDR_UNDEF)
    return SPATE_OK;
  TRY(HOST_RESIZE(&file->pool, guarded->runs, guarded->count + 1));
  guarded->runs[guarded->count++] = run;
  return SPATE_OK;
}

/* An optional dataset that cannot be opened would otherwise pass for one that is absent. */
static spate_status verify_object(struct hdf5_file *file, const char *name) {
  SCOPED_ID object = H5Oopen(file->id, name, H5P_DEFAULT);
  TRY_HDF5(object, name);
  if (!is_table(name))
    return SPATE_OK;
  const char *original = name + strlen(GROUP "/");
  if (H5Lexists(file->id, original, H5P_DEFAULT) == 0)
    return FAIL(SPATE_ERROR_INPUT, DAMAGED "%s is missing", file->path, original);
  return H5Iget_type(object) == H5I_DATASET ? note_guarded(file, original) : SPATE_OK;
}

static herr_t visit_link(hid_t root, const char *name, const H5L_info_t *link, void *user) {
  (void)root;
  struct name_visit *visit = user;
  if (link->type == H5L_TYPE_HARD)
    visit->status = verify_object(visit->file, name);
  return visit->status != SPATE_OK;
}

spate_status checksums_open(struct hdf5_file *file) {
  struct name_visit visit = {file, verify_attribute};
  TRY_HDF5(H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, visit_link, &visit), "its groups");
  TRY(visit.status);
  file->own.is_verified = file->has_checksums = hdf5_has_group(file, GROUP);
  return file->has_checksums ? visit_attributes(visit, GROUP) : SPATE_OK;
}
