/* Each case sketches a few families of made-up genomes from files, as only files take the way of
 * a real job through all ranks. Relatives differ in 1 to 2% of their bases. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/bench/cases.h"
#include "src/bench/genomes.h"

enum { FAMILIES = 4, GENOMES = 3 * FAMILIES, BASES = 20000, BASES_PER_CHANGE = 100, RELATED = 95 };

struct trial {
  spate_context *context;
  char folder[PATH_MAX]; /* empty until it is made */
  spate_sketch_options options;
  spate_sketches *sketches;
  struct answer *answer;
};

typedef spate_status questions(struct trial *trial);

static void name_genome(const struct trial *trial, uint64_t genome, char path[PATH_MAX]) {
  (void)snprintf(path, PATH_MAX, "%.*s/%c.fa", PATH_MAX - 8, trial->folder, 'a' + (int)genome);
}

static spate_status write_genome(const struct trial *trial, uint64_t genome) {
  char path[PATH_MAX];
  char letters[BASES];
  for (uint64_t at = 0; at < BASES; at++) {
    bool changes = random_u64(FAMILIES + genome, at) % BASES_PER_CHANGE == 0;
    letters[at] = "ACGT"[(random_u64(genome % FAMILIES, at) + changes) % 4];
  }
  name_genome(trial, genome, path);
  FILE *file = fopen(path, "w");
  bool is_written = file && fprintf(file, ">genome\n%.*s\n", BASES, letters) > 0;
  if (!file || fclose(file) != 0 || !is_written)
    return FAIL(SPATE_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
  return SPATE_OK;
}

static spate_status write_genomes(struct trial *trial, const char *folder) {
  char made[PATH_MAX];
  (void)snprintf(made, sizeof made, "%s/spate-doctor-XXXXXX", folder);
  if (!mkdtemp(made))
    return FAIL(SPATE_ERROR_IO, "cannot make a folder in %s: %s", folder, strerror(errno));
  memcpy(trial->folder, made, sizeof made);
  for (uint64_t genome = 0; genome < GENOMES; genome++)
    TRY(write_genome(trial, genome));
  return SPATE_OK;
}

static void remove_genomes(const struct trial *trial) {
  for (uint64_t genome = 0; genome < GENOMES; genome++) {
    char path[PATH_MAX];
    name_genome(trial, genome, path);
    unlink(path);
  }
  rmdir(trial->folder);
}

static spate_status sketch_and_ask(struct trial *trial, const char *folder, questions *ask) {
  struct team *team = &trial->context->team;
  if (team->rank == 0)
    TRY(write_genomes(trial, folder));
  TRY(team_broadcast(team, trial->folder, sizeof trial->folder, 0));
  TRY(spate_sketches_create(trial->context, &trial->options, &trial->sketches));
  return ask(trial);
}

static spate_status ask_of_genomes(spate_context *context, const char *folder, questions *ask,
                                   struct answer *answer) {
  ENTER_CONTEXT(context);
  struct trial trial = {context, .answer = answer};
  const char *paths[] = {trial.folder};
  trial.options = (spate_sketch_options){sizeof trial.options, paths, COUNT_OF(paths)};
  spate_status status = team_finish(&context->team, sketch_and_ask(&trial, folder, ask));
  spate_sketches_free(trial.sketches);
  if (context->team.rank == 0 && *trial.folder)
    remove_genomes(&trial);
  return status;
}

/* A cardinality is estimated from all of a sketch's scores. */
static void add_cardinalities(struct answer *answer, spate_sketches *sketches) {
  for (uint64_t i = 0; i < spate_sketches_get_info(sketches)->sketches; i++)
    answer_add(answer, spate_sketches_get(sketches, i)->cardinality);
}

/* The benchmark validates the kernels of every rank, also of those that got no file. */
static spate_status ask_sketches(struct trial *trial) {
  struct sketch_bench bench = {.genomes = 3, .genome_bases = BASES, .repeats = 1};
  struct sketch_timing timing;
  spate_sketches *pooled;
  add_cardinalities(trial->answer, trial->sketches);
  trial->options.name = "all";
  TRY(spate_sketches_create(trial->context, &trial->options, &pooled));
  add_cardinalities(trial->answer, pooled);
  spate_sketches_free(pooled);
  return bench_sketch(trial->context, &bench, &timing);
}

/* `top` leaves all relatives in, but makes the ranks agree on each genome's best. */
static spate_status ask_pairs(struct trial *trial) {
  spate_compare_options options = {sizeof options, .min_ani = RELATED, .top = GENOMES / FAMILIES};
  spate_pairs *pairs;
  double ani[GENOMES * GENOMES] = {0};
  TRY(spate_compare(trial->sketches, &options, &pairs));
  spate_pair pair;
  for (uint64_t i = 0; i < spate_pairs_get_info(pairs)->kept_here; i++)
    if (spate_pairs_read(pairs, i, 1, sizeof pair, &pair) == SPATE_OK)
      ani[(pair.query * GENOMES + pair.reference) % COUNT_OF(ani)] += pair.ani;
  spate_pairs_free(pairs);
  TRY(team_reduce(&trial->context->team, ani, COUNT_OF(ani), MPI_DOUBLE, MPI_SUM));
  for (int cell = 0; cell < GENOMES * GENOMES; cell++) {
    int one = cell / GENOMES, other = cell % GENOMES;
    if ((ani[cell] > 0) != (one < other && one % FAMILIES == other % FAMILIES))
      return FAIL(SPATE_ERROR_VALIDATION, "the pair of genomes %d and %d was %s", one, other,
                  ani[cell] > 0 ? "made up" : "missed");
    answer_add(trial->answer, ani[cell]);
  }
  return SPATE_OK;
}

/* The genomes are of one size, so the first of each family stands for it. */
static spate_status ask_representatives(struct trial *trial) {
  spate_dereplicate_options options = {sizeof options, RELATED};
  spate_dereplication *dereplication;
  spate_status status = SPATE_OK;
  TRY(spate_dereplicate(trial->sketches, &options, &dereplication));
  const spate_dereplication_info *info = spate_dereplication_get_info(dereplication);
  for (uint64_t genome = 0; genome < info->genomes; genome++) {
    answer_add(trial->answer, info->ani[genome]);
    if (info->representative[genome] != genome % FAMILIES)
      status = FAIL(SPATE_ERROR_VALIDATION, "genome %d has the wrong representative", (int)genome);
  }
  spate_dereplication_free(dereplication);
  return status;
}

static spate_status sketch_case(spate_context *context, const char *folder, struct answer *answer) {
  return ask_of_genomes(context, folder, ask_sketches, answer);
}

static spate_status compare_case(spate_context *context, const char *folder,
                                 struct answer *answer) {
  return ask_of_genomes(context, folder, ask_pairs, answer);
}

static spate_status dereplicate_case(spate_context *context, const char *folder,
                                     struct answer *answer) {
  return ask_of_genomes(context, folder, ask_representatives, answer);
}

const struct doctor_case GENOME_CASES[] = {
    {"sketch", sketch_case}, {"compare", compare_case}, {"dereplicate", dereplicate_case}, {NULL}};
