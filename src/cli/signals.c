/* A job that is told to stop says so, and takes its unfinished output with it. */
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/launcher.h"
#include "src/cli/frame.h"

static volatile sig_atomic_t may_print;
static volatile sig_atomic_t is_joining;

#define NOT_JOINED                                                                                 \
  "before all tasks had joined the job; if one was given --independent, --help or --version, "     \
  "give that to all or none\n"

static void say(const char *line) {
  ssize_t written = write(STDERR_FILENO, line, strlen(line));
  (void)written;
}

/* The first task may be the one that never joins, so meanwhile the last prints too. */
void note_joining(bool begins) {
  is_joining = begins && launcher_tasks() > 1;
  may_print = job_rank() == 0 || (is_joining && job_rank() == launcher_tasks() - 1);
}

static void stop(int number) {
  spate_abandon_outputs(); // NOLINT(bugprone-signal-handler,cert-sig30-c): it only unlinks
  if (may_print)
    say(is_joining ? "spate: stopped by a signal " NOT_JOINED
        : number == SIGTERM
            ? "spate: stopped by SIGTERM: a time limit, a cancellation or another rank's end\n"
            : "spate: stopped by a signal\n");
  may_print = false;
  (void)signal(number, SIG_DFL);
  (void)raise(number);
}

void catch_signals(void) {
  static const int stops[] = {SIGHUP, SIGINT, SIGTERM, SIGXCPU};
  may_print = job_rank() == 0;
  for (size_t i = 0; i < COUNT_OF(stops); i++)
    if (signal(stops[i], stop) == SIG_IGN) /* as under nohup */
      (void)signal(stops[i], SIG_IGN);
  (void)signal(SIGXFSZ, SIG_IGN); /* so that the write fails, with a message */
}

void silence_signals(void) {
  may_print = false;
}

static void miss_deadline(int number) {
  (void)number;
  if (may_print)
    say(is_joining ? "spate: error: MPI outlasted the time-out (--timeout) " NOT_JOINED
                   : "spate: error: MPI outlasted the time-out (--timeout) in starting or ending; "
                     "a rank is stuck or gone\n");
  _exit(1);
}

void set_deadline(double seconds) {
  (void)signal(SIGALRM, miss_deadline);
  alarm((unsigned)ceil(seconds));
}
