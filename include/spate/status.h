/* Status codes and error messages. Needs no MPI. */
#ifndef SPATE_STATUS_H
#define SPATE_STATUS_H

#ifdef __cplusplus
#define SPATE_API extern "C" __attribute__((visibility("default")))
#else
#define SPATE_API extern __attribute__((visibility("default")))
#endif

typedef enum spate_status {
  SPATE_OK = 0,
  SPATE_ERROR_INPUT = 1,      /* a bad argument, or an input that is missing or malformed */
  SPATE_ERROR_MEMORY = 2,     /* too little host or device memory */
  SPATE_ERROR_IO = 3,         /* a sound file could not be read, or an output not written */
  SPATE_ERROR_DEVICE = 4,     /* CUDA failed, or no GPU is there */
  SPATE_ERROR_VALIDATION = 5, /* a result is wrong */
  /* MPI or NCCL failed, or a peer did not answer in time. Other ranks may not know: report the
   * message and call MPI_Abort. */
  SPATE_ERROR_COMMUNICATION = 6,
  SPATE_ERROR_INTERRUPTED = 7, /* the context's `interrupted` function said so */
} spate_status;

/* Local. One line on this thread's latest failure, valid until its next call into the library. */
SPATE_API const char *spate_error_message(void);

/* Local. The library's version, as MAJOR.MINOR.PATCH. */
SPATE_API const char *spate_version(void);

#endif
