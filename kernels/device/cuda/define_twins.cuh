/* For a folder's twins file: each OPERATION in the headers that follow gets its twin defined. So
 * the headers of other folders that those need must come before this one. */
#pragma once

#include "kernels/device/cuda/items.cuh"

#undef OPERATION
#define OPERATION(name, item)                                                                      \
  DECLARE_OPERATION(name)                                                                          \
  ITEM_FUNCTION(name, item);                                                                       \
  DEFINE_OPERATION(name)                                                                           \
  ITEM_FUNCTION(name, item)
