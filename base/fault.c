#include "base/fault.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char armed_site[32];
static atomic_long visits_left;

void fault_arm(int rank) {
  armed_site[0] = '\0';
  const char *order = getenv("SPATE_FAULT");
  size_t length = order ? strcspn(order, ":") : 0;
  if (length == 0 || length >= sizeof armed_site || order[length] != ':')
    return;
  char *rest;
  if (strtol(order + length + 1, &rest, 10) != rank || *rest != ':')
    return;
  visits_left = strtol(rest + 1, NULL, 10);
  memcpy(armed_site, order, length);
  armed_site[length] = '\0';
}

bool fault_strikes(const char *site) {
  return armed_site[0] && strcmp(site, armed_site) == 0 && --visits_left == 0;
}

void fault_stall(const char *site) {
  if (fault_strikes(site))
    for (;;)
      pause();
}

void fault_before_vote(void) {
  if (fault_strikes("kill"))
    kill(getpid(), SIGKILL);
  if (fault_strikes("term"))
    kill(getpid(), SIGTERM);
  fault_stall("vote");
}
