#pragma once

#include "io/text.h"

/* `line` is trimmed and never empty; `number` counts from 1. */
typedef spate_status (*line_visitor)(void *user, struct text line, uint64_t number);

/* Local. Visits the lines of a text file, compressed or not. */
spate_status visit_lines(const char *path, line_visitor visit, void *user);
