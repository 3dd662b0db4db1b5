/* A WebGraph's .properties file, which says how its bits are to be read. */
#pragma once

#include "io/webgraph/bit_reader.h"

/* What has a code of its own. */
enum coded_part {
  PART_OUTDEGREES,
  PART_REFERENCES,
  PART_BLOCK_COUNT,
  PART_BLOCKS,
  PART_INTERVALS,
  PART_RESIDUALS,
  PART_OFFSETS,
  CODED_PARTS
};

struct webgraph_properties {
  uint64_t vertices;
  uint64_t arcs;
  uint64_t window;         /* how many rows back a row may refer */
  uint64_t least_interval; /* 0 if there are no intervals */
  enum bit_code codes[CODED_PARTS];
  bool is_little_endian;
};

/* Local. Refuses what Spate cannot decode. */
spate_status webgraph_properties_read(const char *path, struct webgraph_properties *properties);
