#include "base/fault.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char armed_site[32];
static char action[16];
static atomic_long visits_left;

void fault_arm(int rank) {
  armed_site[0] = '\0';
  visits_left = 0;
  const char *order = getenv("SPATE_FAULT");
  size_t length = order ? strcspn(order, ":") : 0;
  if (length == 0 || length >= sizeof armed_site || order[length] != ':')
    return;
  char *rest;
  if (strtol(order + length + 1, &rest, 10) != rank || *rest != ':')
    return;
  visits_left = strtol(rest + 1, &rest, 10);
  (void)snprintf(action, sizeof action, "%s", rest);
  memcpy(armed_site, order, length);
  armed_site[length] = '\0';
}

bool fault_strikes(const char *site) {
  if (!armed_site[0] || strcmp(site, armed_site) != 0 || --visits_left != 0)
    return false;
  if (strcmp(action, ":kill") == 0)
    kill(getpid(), SIGKILL);
  if (strcmp(action, ":term") == 0)
    kill(getpid(), SIGTERM);
  if (action[0])
    for (;;)
      pause();
  return true;
}

bool fault_is_pending(void) {
  return visits_left > 0;
}
