/* Columns in Arrow's format, which the library reads. */
#pragma once

#include <memory>

#include "python/native/binding.h"

struct frame_column {
  std::string name;
  ArrowSchema schema{};
  std::vector<ArrowArray> chunks;
  std::vector<std::shared_ptr<void>> owners; /* of all that these point to */

  /* Lasts until this moves. */
  spate_frame_column borrow() {
    schema.name = name.c_str();
    return {&schema, chunks.data(), chunks.size()};
  }

  [[nodiscard]] uint64_t rows() const {
    uint64_t sum = 0;
    for (const ArrowArray &chunk : chunks)
      sum += static_cast<uint64_t>(chunk.length);
    return sum;
  }
};

/* From a dict of columns, whose keys are the fields. */
spate_frame frame_of(nb::handle columns);

/* Takes over what spate_graph_export_ids gave, as NumPy arrays: numbers, or offsets and bytes. */
nb::tuple buffers_of(const ArrowArray &ids);

/* Fills an array of objects with strings. Bytes that are no UTF-8 survive, as in os.fsdecode. */
void decode_names(nb::handle to, const int64_t *offsets, const void *bytes);
