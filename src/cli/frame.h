/* What the files that run a command share. Commands need only cli.h. */
#pragma once

#include "src/cli/cli.h"

enum { MOST_OPTIONS = 96 };

/* A command's options and the common ones, without the groups' rows. */
struct option_set {
  const struct cli_option *options[MOST_OPTIONS];
  size_t count;
};

struct common_settings {
  spate_context_options context;
  const char *config;
  double host_rows_gb;
  struct text_list columns_of;
  bool independent;
  bool json;
  bool quiet;
  bool help;
};

extern struct common_settings common;
extern const struct cli_option common_options[];

/* main.c: collective. Picks the columns of --columns-of, fills the report's head, and runs. */
spate_status run_in_context(struct cli *cli);

/* commands.c */
const struct command *const *all_commands(void); /* by name, ending in NULL */
const struct command *find_command(const char *name);
bool is_in_family(const struct command *command, const char *family); /* as "bench bfs" is */

/* options.c */
void collect_options(const struct command *command, struct option_set *set);
const struct cli_option *find_option(const struct option_set *set, const char *name);
const struct option_set *given_options(void);
spate_status set_option(const struct cli_option *option, const char *what, const char *text);
/* Whether two texts are different values of the option, as 1 and 01 are not. */
spate_status compare_values(const struct cli_option *option, const char *what, const char *one,
                            const char *other, bool *differ);
uint64_t hash_of_value(const struct option_target *target);
uint64_t hash_of_texts(struct text_list texts);
struct text_list texts_of(const struct option_target *target); /* of one that takes text */
bool takes_paths(const struct cli_option *option);
bool is_output(const struct cli_option *option);
bool adds_up(const struct cli_option *option);
void clear_option(const struct cli_option *option); /* forgets what has added up */
spate_status append_text(struct text_list *list, const char *text);

struct saved_options {
  struct option_set set;
  struct text_list values[MOST_OPTIONS]; /* no type of option is larger */
};

/* For another command line in the same process. The command's options keep their values as
 * defaults, and none counts as given. */
void save_options(const struct command *command, struct saved_options *saved);
bool has_changed(const struct saved_options *saved, size_t index);
void restore_options(const struct saved_options *saved);

/* command_line.c: sets the options and `cli->arguments`. `words[0]` ends the command's name. */
spate_status parse_command_line(struct cli *cli, int count, const char **words);
/* Splits at blanks, as far as a comment. It heeds quotes and backslashes, and expands nothing. */
spate_status split_words(struct text line, struct text_list *words);

/* overwrite.c: refuses an output that is one of the files that the command reads, or another
 * output. */
spate_status protect_inputs(const struct cli *cli);

/* config.c: sets the options that the command line left alone. */
spate_status read_config(const struct command *command, const char *path);
/* The same for a line of `spate run`, from what was read for the run. */
spate_status repeat_config(const struct command *command);

/* same_options.c: collective, once MPI has started. */
spate_status check_same_options(const struct cli *cli);

/* help.c */
void print_overview(const char *family); /* commands whose first word is `family`, or all */
void print_command_help(const struct command *command);

/* output.c */
/* NCCL and UCX log to standard output. From here on, only the report goes there, and whatever else
 * is written to it goes to standard error. */
void reserve_standard_output(void);
void leave_standard_output_to_table(void); /* for `-o -`: the report goes to standard error */
json_t *start_report(void);                /* which gathers the warnings from then on */
void print_notice(void *user, spate_notice kind, const char *line);
void print_error(void);
spate_status print_report(json_t *report);

/* signals.c */
void catch_signals(void);
void silence_signals(void);     /* once the job's end has had its message */
void note_joining(bool begins); /* around MPI's start, for the message of a job that ends there */

/* Ends the process with status 1 after that long, unless called again. Zero seconds is never. */
void set_deadline(double seconds);

/* job.c */
int job_rank(void); /* also before MPI starts */
void job_start(void);
void job_abandon(void *user, const char *message);

/* Collective. Gives all ranks the status of the lowest that failed, which prints its message. A
 * failed rank whose peers do not come soon ends the job by force. */
spate_status job_agree(spate_status status);
/* The same, but all get the message and none prints it, for a failure that the job outlives. */
spate_status job_share(spate_status status);
void job_and(uint64_t *bits, size_t count); /* collective, and in place */
void job_end(void);
int exit_status_for(spate_status status);
