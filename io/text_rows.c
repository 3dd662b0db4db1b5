#include "io/text_rows.h"

#include <omp.h>

/* A thread has several runs, so that the others can take those of the one that writes. */
enum { THREAD_BYTES = 1 << 20, RUNS_PER_THREAD = 4 };

static spate_status make_room(struct row_printer *printer, uint64_t bytes) {
  if (bytes <= printer->capacity)
    return SPATE_OK;
  TRY(HOST_RESIZE(printer->pool, printer->room, bytes));
  TRY(HOST_RESIZE(printer->pool, printer->text, bytes));
  printer->capacity = bytes;
  return SPATE_OK;
}

static uint64_t print_run(char *start, const struct text_rows *rows, uint64_t first, uint64_t end) {
  char *to = start;
  for (uint64_t row = first; row < end; row++)
    to = rows->put_row(to, rows->user, row);
  return (uint64_t)(to - start);
}

/* Each run is printed where it would start if all rows were as long as they can be. */
spate_status row_printer_step(struct row_printer *printer, const struct text_rows *rows,
                              struct share piece) {
  SCOPED_POOL(scratch);
  uint64_t runs = min_u64(piece.count, RUNS_PER_THREAD * (uint64_t)omp_get_max_threads());
  uint64_t *starts; /* in the text */
  TRY(interrupt_poll());
  TRY(HOST_ARRAY(&scratch, starts, runs + 1));
  TRY(make_room(printer, piece.count * rows->row_bytes));
  spate_status status = SPATE_OK;
#pragma omp parallel if (piece.count * rows->row_bytes > THREAD_BYTES / RUNS_PER_THREAD)
  {
#pragma omp master
    status = output_append(printer->output, printer->text, printer->bytes);
#pragma omp for schedule(dynamic)
    for (uint64_t run = 0; run < runs; run++) {
      uint64_t first = share_start(piece.count, run, runs);
      starts[run + 1] =
          print_run(printer->room + first * rows->row_bytes, rows, piece.first + first,
                    piece.first + share_start(piece.count, run + 1, runs));
    }
#pragma omp single
    for (uint64_t run = 0; run < runs; run++)
      starts[run + 1] += starts[run];
#pragma omp for nowait
    for (uint64_t run = 0; run < runs; run++)
      memcpy(printer->text + starts[run],
             printer->room + share_start(piece.count, run, runs) * rows->row_bytes,
             starts[run + 1] - starts[run]);
  }
  printer->bytes = starts[runs];
  return status;
}

spate_status row_printer_finish(struct row_printer *printer) {
  return output_append(printer->output, printer->text, printer->bytes);
}

static spate_status write_rows(struct output_file *output, void *user) {
  SCOPED_POOL(scratch);
  const struct text_rows *rows = user;
  struct row_printer printer = {output, &scratch};
  uint64_t most = divide_up(THREAD_BYTES, rows->row_bytes) * (uint64_t)omp_get_max_threads();
  uint64_t first_piece;
  uint64_t pieces;
  TRY(output_append(output, rows->header, output->team->rank == 0 ? strlen(rows->header) : 0));
  TRY(team_prefix(output->team, divide_up(rows->count, most), &first_piece, &pieces));
  for (uint64_t piece = 0, done = 0; piece < pieces; piece++) {
    uint64_t count = piece < first_piece ? 0 : min_u64(most, rows->count - done);
    TRY(row_printer_step(&printer, rows, (struct share){done, count}));
    done += count;
  }
  return row_printer_finish(&printer);
}

spate_status text_rows_write(struct team *team, const char *path, const struct text_rows *rows) {
  return output_write(team, path, write_rows, (void *)rows);
}
