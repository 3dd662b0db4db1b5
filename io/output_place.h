/* Where an output goes, and how its temporary file takes that place. All is local, for rank 0. */
#pragma once

#include <limits.h>

#include "io/input_list.h"

struct output_place {
  const char *name;    /* as the user gave it */
  char path[PATH_MAX]; /* absolute, and without links */
  bool is_update;      /* of an input, which others may be updating too */
};

/* Sets the message for an errno, and gives the status. */
spate_status fail_to_write(spate_status status, const char *name, int cause);

/* Follows links, so that they stay. Refuses what cannot be written, and the tracked inputs. */
spate_status output_place_find(const char *name, struct output_place *place);

/* Whether both names lead to one place, even if no file is there yet. */
bool output_places_match(const char *one, const char *other);

/* An empty file beside the place, with the permissions of the file that is there. */
spate_status output_place_create(const struct output_place *place, char temporary[PATH_MAX],
                                 int *descriptor);

/* Waits until this host's writes to the file are on disk. */
spate_status output_sync(const char *name, int descriptor);

/* Syncs the temporary file, renames it, and syncs the folder. */
spate_status output_place_take(struct output_place *place, const char *temporary, int descriptor);
