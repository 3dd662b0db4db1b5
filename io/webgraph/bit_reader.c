#include "io/webgraph/bit_reader.h"

#include <errno.h>
#include <inttypes.h>

#include "base/fault.h"

void bit_reader_seek(struct bit_reader *reader, uint64_t bit) {
  uint64_t file_bytes = reader->file->identity.bytes;
  uint64_t bytes = min_u64(sizeof reader->buffer, file_bytes - min_u64(bit / 8, file_bytes));
  reader->at = bit % 8;
  reader->first = bit - reader->at;
  if (!reader->failure)
    reader->failure =
        fault_strikes("read") ? EIO : input_file_read(reader->file, reader->buffer, bytes, bit / 8);
  if (reader->failure)
    bytes = 0;
  memset(reader->buffer + bytes, 0xff, sizeof reader->buffer - bytes);
}

spate_status fail_as_overrun(const struct bit_reader *reader, uint64_t vertex) {
  const char *name = reader->file->name;
  if (reader->failure)
    return fail_to_read(name, reader->failure < 0 ? EIO : reader->failure);
  return FAIL(SPATE_ERROR_INPUT, "%s is truncated or damaged: it ends at vertex %" PRIu64, name,
              vertex);
}
