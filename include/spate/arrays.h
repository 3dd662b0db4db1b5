/* Arrays of the caller's, on the host or on the GPU. Needs no MPI. */
#ifndef SPATE_ARRAYS_H
#define SPATE_ARRAYS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum spate_type {
  SPATE_TYPE_NONE = 0, /* stands for no array */
  SPATE_TYPE_INT8 = 1,
  SPATE_TYPE_INT16 = 2,
  SPATE_TYPE_INT32 = 3,
  SPATE_TYPE_INT64 = 4,
  SPATE_TYPE_UINT8 = 5,
  SPATE_TYPE_UINT16 = 6,
  SPATE_TYPE_UINT32 = 7,
  SPATE_TYPE_UINT64 = 8,
  SPATE_TYPE_FLOAT32 = 9,
  SPATE_TYPE_FLOAT64 = 10,
} spate_type;

/* Numbers that the caller owns, aligned for their type. Those on the device are used in the order
 * of the context's `stream`. */
typedef struct spate_array {
  void *data;
  uint64_t count;
  int64_t stride; /* from one number to the next, in numbers; any sign, and 0 repeats the first */
  spate_type type;
  bool on_device; /* in the memory of the context's GPU */
  uint8_t unused[3];
} spate_array;

#endif
