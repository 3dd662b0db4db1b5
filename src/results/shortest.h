/* Dragonbox has only a C++ interface, and this is the library's one call of it. */
#pragma once

#include "base/portable.h"

struct decimal {
  uint64_t digits; /* the last is no zero */
  int exponent;    /* of ten */
};

/* The fewest digits that read back as this magnitude, which must be finite and not zero. */
C_LINKAGE struct decimal shortest_decimal(double value, bool as_float);
