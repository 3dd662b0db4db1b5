/* Lets a caller act while a reader that it called makes progress, however long that reader goes on.
 * The observer belongs to the thread. It is told within input_stream_read, so between lines. */
#pragma once

#include "base/error.h"

typedef spate_status (*input_observer)(void *user);

/* NULL ends the observing. */
void input_observe(input_observer observer, void *user);

/* For the streams. Once the observer has failed, this gives that status without calling it. */
spate_status input_tell_observer(void);
