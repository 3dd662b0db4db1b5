#include "src/results/shortest.h"

#include <dragonbox/dragonbox.h>

template <typename Real> static decimal decimal_of(Real value) {
  auto found = jkj::dragonbox::to_decimal(value);
  return {found.significand, found.exponent};
}

decimal shortest_decimal(double value, bool as_float) {
  return as_float ? decimal_of(static_cast<float>(value)) : decimal_of(value);
}
