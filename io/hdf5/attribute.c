#include <inttypes.h>

#include "io/hdf5/call.h"

bool hdf5_has_attribute(const struct hdf5_file *file, const char *object, const char *name) {
  return H5Aexists_by_name(file->id, object, name, H5P_DEFAULT) > 0;
}

spate_status hdf5_open_attribute(const struct hdf5_file *file, const char *object, const char *name,
                                 uint64_t count, hid_t *attribute) {
  if (!hdf5_has_attribute(file, object, name))
    return FILE_FAIL(file, "%s has no attribute '%s'", object, name);
  *attribute = H5Aopen_by_name(file->id, object, name, H5P_DEFAULT, H5P_DEFAULT);
  TRY_HDF5(*attribute, name);
  SCOPED_ID space = H5Aget_space(*attribute);
  int64_t found = H5Sget_simple_extent_npoints(space);
  if (found != (int64_t)count)
    return FILE_FAIL(file, "attribute '%s' of %s has %" PRId64 " values, not %" PRIu64, name,
                     object, found, count);
  return SPATE_OK;
}

spate_status hdf5_get_numbers(const struct hdf5_file *file, const char *object, const char *name,
                              enum hdf5_type type, void *values, uint64_t count) {
  SCOPED_ID attribute = -1;
  TRY(hdf5_open_attribute(file, object, name, count, &attribute));
  TRY_HDF5(H5Aread(attribute, hdf5_native(type), values), name);
  return SPATE_OK;
}

spate_status hdf5_get_text(struct hdf5_file *file, const char *object, const char *name,
                           const char **text) {
  SCOPED_ID attribute = -1;
  TRY(hdf5_open_attribute(file, object, name, 1, &attribute));
  SCOPED_ID type = H5Aget_type(attribute);
  if (H5Tget_class(type) != H5T_STRING)
    return FILE_FAIL(file, "attribute '%s' of %s is not text", name, object);
  char *copy = NULL;
  if (H5Tis_variable_str(type) > 0) {
    TRY_HDF5(H5Aread(attribute, type, (void *)&copy), name);
    spate_status status = text_copy(&file->pool, whole_text(copy ? copy : ""), text);
    H5free_memory(copy);
    return status;
  }
  TRY(HOST_ARRAY(&file->pool, copy, H5Tget_size(type) + 1));
  TRY_HDF5(H5Aread(attribute, type, copy), name);
  *text = copy;
  return SPATE_OK;
}

static spate_status set_attribute(struct hdf5_file *file, const char *object, const char *name,
                                  hid_t type, const void *value) {
  TRY(hdf5_prepare_object(file, H5Tget_size(type)));
  TEAM_WATCH(file->team, "HDF5");
  SCOPED_ID space = H5Screate(H5S_SCALAR);
  SCOPED_ID attribute =
      H5Acreate_by_name(file->id, object, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  TRY_HDF5(attribute, name);
  TRY_HDF5(H5Awrite(attribute, type, value), name);
  return SPATE_OK;
}

spate_status hdf5_set_number(struct hdf5_file *file, const char *object, const char *name,
                             enum hdf5_type type, const void *value) {
  return set_attribute(file, object, name, hdf5_native(type), value);
}

spate_status hdf5_set_text(struct hdf5_file *file, const char *object, const char *name,
                           const char *text) {
  SCOPED_ID type = hdf5_string_type(max_u64(strlen(text), 1));
  return set_attribute(file, object, name, type, text);
}

spate_status hdf5_set_version(struct hdf5_file *file, const char *name, uint32_t version) {
  TRY(hdf5_set_number(file, "/", name, HDF5_U32, &version));
  return hdf5_set_text(file, "/", "created_by", "spate " SPATE_VERSION);
}

spate_status hdf5_check_version(const struct hdf5_file *file, const char *name, uint32_t newest) {
  uint32_t version = 0;
  TRY(hdf5_get_numbers(file, "/", name, HDF5_U32, &version, 1));
  if (version == 0 || version > newest)
    return FAIL(SPATE_ERROR_INPUT,
                "%s has format version %" PRIu32 ", and Spate " SPATE_VERSION " reads 1 to %" PRIu32
                "; use a newer Spate",
                file->path, version, newest);
  return SPATE_OK;
}
