/* What the validators share. A *recount* is their own copy of the graph on rank 0's host, in stored
 * indices, with the sums that they make on it. Other ranks only pass edges and claims, and vote. */
#pragma once

#include "partition/graph/edge_reader.h"
#include "src/algorithms/near_far/validate.h"

#define NO_ARC UINT64_MAX

/* A vertex, as one search sees it. It is all zeros between searches. */
struct label {
  long double paths; /* the shortest ones to it; 0 while it is unreached */
  double distance;
  double share; /* the caller's: what the vertex passes back towards the source */
  uint64_t parent_arc;
  stored_index parent;
  uint32_t flat_arcs; /* with which its paths end */
  uint32_t place;     /* in the heap */
  bool is_target;
};

/* One thread's search. */
struct dijkstra {
  struct label *labels;
  stored_index *heap;
  stored_index *settled; /* the source first, and each vertex after all that lead to it */
  uint64_t waiting;
  uint64_t settled_count;
  uint64_t targets; /* if the caller marks some, the search ends with the last of them */
  char gap[64];     /* keeps the next thread off this cache line */
};

struct fault {
  char text[200]; /* empty for none; each @ stands for the next of the vertices */
  stored_index vertices[4];
};

struct recount {
  spate_searcher *searcher;
  const struct metric *metric;
  const char *claim; /* for messages, as in "the betweenness" */
  struct pool *pool;
  double limit;
  uint64_t vertices; /* 0 on all ranks but the first */
  /* A row holds each allowed arc once, in ascending order, and may leave a gap before the next. */
  uint64_t *firsts;
  uint64_t *ends;
  stored_index *heads;
  double *weights;  /* NULL by hops */
  double *arc_sums; /* optional */
  uint32_t threads;
  struct dijkstra *searches;
  struct fault fault;
};

/* What a validator will need beside the graph. */
struct recount_needs {
  uint64_t searches;
  uint64_t own_bytes;
  bool has_arc_sums;
};

/* graph.c. Collective. Fills a recount that has its first four fields. */
spate_status recount_open(struct recount *recount, struct recount_needs needs);

/* For a validator that makes rows of its own, the parts of that. */
struct input_entry {
  stored_index source;
  stored_index target;
  uint32_t kinds; /* a mask, with any that are not allowed; or a number */
  double weight;
};

/* Collective. Shows rank 0's threads each of the reader's edges that has no avoided end. */
typedef void (*entry_taker)(struct recount *recount, const struct input_entry *entry, void *user);
spate_status recount_sweep(struct recount *recount, struct edge_reader *reader, entry_taker take,
                           void *user);

/* On rank 0. Fails unless the host has room for these bytes, and for one thread's. */
spate_status recount_choose_threads(struct recount *recount, const struct edge_reader *reader,
                                    uint64_t searches, uint64_t bytes, uint64_t per_thread);

/* Turns the lengths in `ends` into empty rows, and gives their sum. */
uint64_t recount_start_rows(struct recount *recount);

/* Or NO_ARC. */
uint64_t recount_find_arc(const struct recount *recount, stored_index from, stored_index to);

/* Collective. Rank 0's threads do `count` jobs, in short rounds with a vote between them. */
typedef void (*recount_job)(struct recount *recount, uint64_t job, void *user);
spate_status recount_run(struct recount *recount, uint64_t count, const char *work, recount_job job,
                         void *user);

/* dijkstra.c. The calling thread's search, cleared. */
struct dijkstra *dijkstra_begin(const struct recount *recount);
void dijkstra_run(const struct recount *recount, struct dijkstra *search, stored_index source);

/* Whether a shortest path takes this arc of a settled vertex. */
bool dijkstra_takes(const struct recount *recount, const struct dijkstra *search, stored_index from,
                    uint64_t arc);

/* claims.c. Any thread may note a fault, and the first is kept. */
void recount_note(struct recount *recount, const stored_index vertices[4], const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define NAMING(...) ((const stored_index[4]){__VA_ARGS__})

/* Collective. Fails if a fault has been noted. */
spate_status recount_report(struct recount *recount);

/* Local. Of one of the result's tables, or with NULL of its first. */
spate_status count_claimed_rows(spate_searcher *searcher, const char *table, uint64_t *rows);

/* Collective. Shows rank 0 each row of up to three columns, in order, until it notes a fault. */
typedef void (*row_reader)(struct recount *recount, uint64_t row, const double *values, void *user);
spate_status recount_read(struct recount *recount, const char *table, const char *const columns[3],
                          row_reader reader, void *user);

/* A job's pairs, in runs of one source. */
struct source_runs {
  uint64_t *keys;   /* a source, above the number of its pair */
  uint64_t *firsts; /* where each run starts in those, and then the end */
  uint64_t count;
};

/* Local. Every rank sorts them, so that none waits for long. */
spate_status sort_by_source(const spate_vertex *sources, uint64_t count, struct pool *pool,
                            struct source_runs *runs);

/* Collective. Compares a table of edges with the sums of the arcs, times the factor. */
spate_status recount_check_edges(struct recount *recount, const char *table, const char *column,
                                 double factor, double least_scale);

/* To one part in 10^9 of the right value, or of `least_scale` if that is more. */
static inline bool agrees(double claimed, double right, double least_scale) {
  return claimed == right || fabs(claimed - right) <= 1e-9 * fmax(right, least_scale);
}
