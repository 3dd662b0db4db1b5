/* A context binds the ranks of a communicator to their devices. */
#ifndef SPATE_CONTEXT_H
#define SPATE_CONTEXT_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "spate/status.h"

typedef struct spate_context spate_context;

typedef enum spate_backend {
  SPATE_BACKEND_AUTO = 0, /* CUDA if every rank sees a GPU */
  SPATE_BACKEND_CUDA = 1,
  SPATE_BACKEND_CPU = 2,
} spate_backend;

typedef enum spate_exchange {
  SPATE_EXCHANGE_AUTO = 0, /* NCCL if every rank has a GPU to itself */
  SPATE_EXCHANGE_NCCL = 1,
  SPATE_EXCHANGE_MPI = 2,
  SPATE_EXCHANGE_NONE = 3, /* what AUTO picks on one rank */
  /* Searches meet in each other's GPU memory, within one node. All else travels as AUTO's does. */
  SPATE_EXCHANGE_PEER = 4,
} spate_exchange;

typedef enum spate_notice { SPATE_NOTICE_PROGRESS = 0, SPATE_NOTICE_WARNING = 1 } spate_notice;

/* Called on rank 0 with one line of text. */
typedef void (*spate_notice_function)(void *user, spate_notice kind, const char *line);

/* Called on a thread of the library's, on any rank, when a call into MPI, HDF5 or NCCL that cannot
 * be cancelled has outlasted the time-out. It should report the message and end the process, as by
 * _exit. The calling thread is still inside MPI, so MPI_Abort needs MPI_THREAD_MULTIPLE. */
typedef void (*spate_stuck_function)(void *user, const char *message);

/* Called on any rank, by the thread that called the library, once that call has lasted 50 ms and
 * then at most that often. If it returns true, the call ends on all ranks with
 * SPATE_ERROR_INTERRUPTED. It must not use the context that calls it. */
typedef bool (*spate_interrupt_function)(void *user);

#define SPATE_DEFAULT_TIMEOUT_SECONDS 1800

typedef struct spate_context_options {
  size_t size;
  spate_backend backend;
  spate_exchange exchange;
  double timeout_seconds; /* the longest wait for a peer */
  spate_notice_function notice;
  void *notice_user;          /* given to `notice`, `stuck` and `interrupted` */
  spate_stuck_function stuck; /* without it, such calls are not watched */
  uint32_t threads; /* OpenMP threads; default OMP_NUM_THREADS, or the rank's share of its cores */
  uint8_t unused[4];
  spate_interrupt_function interrupted;
  int32_t device;    /* a CUDA ordinal, which may differ among the ranks */
  bool picks_device; /* use `device`; by default a node's ranks take its GPUs in turn */
  bool defers_gpu;   /* see spate_context_take_gpu */
  bool no_host_rows; /* stands for a `host_row_bytes` of 0 */
  uint8_t unused_too[1];
  /* Rows that its GPU has no room for lie in host memory. This bounds a rank's; by default only its
   * share of the node's memory does. */
  uint64_t host_row_bytes;
} spate_context_options;

#define SPATE_CONTEXT_OPTIONS_INIT                                                                 \
  { .size = sizeof(spate_context_options) }

typedef struct spate_context_info {
  int rank;
  int ranks;
  spate_backend backend;   /* never AUTO */
  spate_exchange exchange; /* never AUTO */
  const char *backend_name;
  const char *exchange_name;
  const char *device_name; /* this rank's card or processor */
  int threads;             /* this rank's OpenMP threads */
  int nodes;
  int device;   /* this rank's CUDA ordinal, or -1 on the CPU */
  void *stream; /* the cudaStream_t in whose order device arrays are used; NULL on the CPU */
  uint64_t host_row_bytes; /* the most of this rank's rows that have lain in host memory */
} spate_context_info;

/* Collective. MPI must be initialised: with MPI_THREAD_FUNNELED or more if only its main thread
 * calls Spate, and otherwise with MPI_THREAD_SERIALIZED or more. The communicator is duplicated, so
 * the caller's own traffic is never disturbed. Sets the calling thread's OpenMP thread count. No
 * call changes a thread's current CUDA device. */
SPATE_API spate_status spate_context_create(MPI_Comm comm, const spate_context_options *options,
                                            spate_context **context);

/* The next two are for callers that are not linked with MPI, such as another language. They leave
 * the calling thread's OpenMP thread count alone. */

/* Local. A context of this process alone. Starts MPI if nobody has, for any thread to use, and then
 * ends it at exit. It needs no launcher; under one that joins several ranks, all must start MPI. */
SPATE_API spate_status spate_context_create_alone(const spate_context_options *options,
                                                  spate_context **context);

/* Collective. spate_context_create, for the communicator whose MPI_Comm_c2f is `comm`. */
SPATE_API spate_status spate_context_create_fortran(int64_t comm,
                                                    const spate_context_options *options,
                                                    spate_context **context);

/* Local. Starting CUDA takes as long as reading a large table. With `defers_gpu`, a lone rank
 * leaves that to a thread, and the CPU stands in until this call. Before it, only open graphs from
 * files or frames. If it fails, free the context. It does nothing for any other context. */
SPATE_API spate_status spate_context_take_gpu(spate_context *context);

/* Collective. Free everything that was made from the context first. Accepts NULL. Like every call
 * that frees, it is safe after MPI has ended, and in a forked child. */
SPATE_API void spate_context_free(spate_context *context);

/* Collective. Lets the caller's own failure on one rank end all, as the library's do: gives every
 * rank the status and message of the lowest whose status is not SPATE_OK. */
SPATE_API spate_status spate_context_agree(spate_context *context, spate_status status,
                                           const char *message);

/* Local; give it on all ranks. Picks the columns of a table at that path, for all later calls that
 * read it: a list of vertices or genomes, pairs, a kind map, quality or labels. `columns` is as in
 * "osmid" or "2,3", by heading or counted from 1. NULL lets the headings decide again. */
SPATE_API spate_status spate_context_pick_columns(spate_context *context, const char *path,
                                                  const char *columns);

/* Local. Lives as long as the context. */
SPATE_API const spate_context_info *spate_context_get_info(const spate_context *context);

/* Local, and safe in a signal handler. Removes the temporary file of an output that is being
 * written, for a process that is about to end. */
SPATE_API void spate_abandon_outputs(void);

#endif
