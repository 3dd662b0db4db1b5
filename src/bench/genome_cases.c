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

static void name_genome(const char *folder, uint64_t genome, char path[PATH_MAX]) {
  (void)snprintf(path, PATH_MAX, "%.*s/%c.fa", PATH_MAX - 8, folder, 'a' + (int)genome);
}

static spate_status write_genome(const char *folder, uint64_t genome) {
  char path[PATH_MAX];
  char letters[BASES];
  for (uint64_t at = 0; at < BASES; at++) {
    bool changes = random_u64(FAMILIES + genome, at) % BASES_PER_CHANGE == 0;
    letters[at] = "ACGT"[(random_u64(genome % FAMILIES, at) + changes) % 4];
  }
  name_genome(folder, genome, path);
  FILE *file = fopen(path, "w");
  bool is_written = file && fprintf(file, ">genome\n%.*s\n", BASES, letters) > 0;
  if (!file || fclose(file) != 0 || !is_written)
    return FAIL(SPATE_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
  return SPATE_OK;
}

/* Leaves `folder` empty if none could be made. */
static spate_status write_genomes(const char *parent, char folder[PATH_MAX]) {
  (void)snprintf(folder, PATH_MAX, "%s/spate-doctor-XXXXXX", parent);
  if (!mkdtemp(folder)) {
    *folder = '\0';
    return FAIL(SPATE_ERROR_IO, "cannot make a folder in %s: %s", parent, strerror(errno));
  }
  for (uint64_t genome = 0; genome < GENOMES; genome++)
    TRY(write_genome(folder, genome));
  return SPATE_OK;
}

static void remove_genomes(const char *folder) {
  for (uint64_t genome = 0; genome < GENOMES; genome++) {
    char path[PATH_MAX];
    name_genome(folder, genome, path);
    unlink(path);
  }
  rmdir(folder);
}

static spate_status sketch_and_check(struct case_run *run, char folder[PATH_MAX],
                                     case_check *check) {
  struct team *team = &run->context->team;
  if (team->rank == 0)
    TRY(write_genomes(run->folder, folder));
  TRY(team_broadcast(team, folder, PATH_MAX, 0));
  TRY(spate_sketches_create(run->context, &run->sketching, &run->sketches));
  return check(run);
}

static spate_status with_genomes(struct case_run *run, case_check *check) {
  ENTER_CONTEXT(run->context);
  struct team *team = &run->context->team;
  char folder[PATH_MAX] = "";
  const char *paths[] = {folder};
  struct case_run own = *run;
  own.sketching = (spate_sketch_options){sizeof own.sketching, paths, COUNT_OF(paths)};
  spate_status status = team_finish(team, sketch_and_check(&own, folder, check));
  spate_sketches_free(own.sketches);
  if (team->rank == 0 && *folder)
    remove_genomes(folder);
  return status;
}

/* A cardinality is estimated from all of a sketch's scores. */
static void add_cardinalities(struct answer *answer, spate_sketches *sketches) {
  for (uint64_t i = 0; i < spate_sketches_get_info(sketches)->sketches; i++)
    answer_add(answer, spate_sketches_get(sketches, i)->cardinality);
}

/* The benchmark validates the kernels of every rank, also of those that got no file. */
static spate_status check_sketches(struct case_run *run) {
  struct sketch_bench bench = {.genomes = 3, .genome_bases = BASES, .repeats = 1};
  struct sketch_timing timing;
  spate_sketches *pooled;
  add_cardinalities(run->answer, run->sketches);
  run->sketching.name = "all";
  TRY(spate_sketches_create(run->context, &run->sketching, &pooled));
  add_cardinalities(run->answer, pooled);
  spate_sketches_free(pooled);
  return bench_sketch(run->context, &bench, &timing);
}

/* `top` leaves all relatives in, but makes the ranks agree on each genome's best. */
static spate_status check_pairs(struct case_run *run) {
  spate_compare_options options = {sizeof options, .min_ani = RELATED, .top = GENOMES / FAMILIES};
  spate_pairs *pairs;
  double ani[GENOMES * GENOMES] = {0};
  TRY(spate_compare(run->sketches, &options, &pairs));
  spate_pair pair;
  for (uint64_t i = 0; i < spate_pairs_get_info(pairs)->kept_here; i++)
    if (spate_pairs_read(pairs, i, 1, sizeof pair, &pair) == SPATE_OK)
      ani[(pair.query * GENOMES + pair.reference) % COUNT_OF(ani)] += pair.ani;
  spate_pairs_free(pairs);
  TRY(team_reduce(&run->context->team, ani, COUNT_OF(ani), MPI_DOUBLE, MPI_SUM));
  for (int cell = 0; cell < GENOMES * GENOMES; cell++) {
    int one = cell / GENOMES, other = cell % GENOMES;
    if ((ani[cell] > 0) != (one < other && one % FAMILIES == other % FAMILIES))
      return FAIL(SPATE_ERROR_VALIDATION, "the pair of genomes %d and %d was %s", one, other,
                  ani[cell] > 0 ? "made up" : "missed");
    answer_add(run->answer, ani[cell]);
  }
  return SPATE_OK;
}

/* The genomes are of one size, so the first of each family stands for it. */
static spate_status check_representatives(struct case_run *run) {
  spate_dereplicate_options options = {sizeof options, RELATED};
  spate_dereplication *dereplication;
  spate_status status = SPATE_OK;
  TRY(spate_dereplicate(run->sketches, &options, &dereplication));
  const spate_dereplication_info *info = spate_dereplication_get_info(dereplication);
  for (uint64_t genome = 0; genome < info->genomes; genome++) {
    answer_add(run->answer, info->ani[genome]);
    if (info->representative[genome] != genome % FAMILIES)
      status = FAIL(SPATE_ERROR_VALIDATION, "genome %d has the wrong representative", (int)genome);
  }
  spate_dereplication_free(dereplication);
  return status;
}

const struct doctor_case GENOME_CASES[] = {
    {"sketch", with_genomes, check_sketches},
    {"compare", with_genomes, check_pairs},
    {"dereplicate", with_genomes, check_representatives},
    {NULL},
};
