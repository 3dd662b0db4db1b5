/* A matrix as HDF5, with all its cells, or as TSV, with a row for each that is finite. */
#include "io/hdf5/versions.h"
#include "src/algorithms/matrix/matrix.h"
#include "src/results/table_piece.h"

enum { PIECE_CELLS = 1 << 20 };

/* Text is written from start to end. So a matrix that is searched from its targets is one slab up
 * to this size, and past it goes target by target. */
enum { MOST_HELD_CELLS = 1 << 22 };

struct writing {
  struct matrix *matrix;
  slab_maker make;
};

static spate_status write_block(struct matrix *matrix, struct cells cells, void *dataset) {
  (void)matrix;
  return hdf5_write_block(dataset, cells.block, HDF5_F64, cells.values);
}

static spate_status write_hdf5(struct hdf5_file *file, void *user) {
  const struct writing *writing = user;
  struct matrix *matrix = writing->matrix;
  struct hdf5_dataset dataset;
  TRY(hdf5_set_version(file, RESULT_VERSION_NAME, RESULT_VERSION));
  for (int side = ROWS; side <= COLUMNS; side++) {
    struct share own = team_share(file->team, matrix->counts[side]);
    struct column ends = {side == ROWS ? "source" : "target", COLUMN_IDS,
                          matrix->ends[side] + own.first};
    TRY(table_add_datasets(file, &(struct table){matrix->searcher->graph, &ends, 1, .is_list = true,
                                                 .listed = own.count}));
  }
  TRY(hdf5_create_dataset(file, "distance", matrix->metric.single ? HDF5_F32 : HDF5_F64,
                          matrix->counts[COLUMNS] ? matrix->counts[ROWS] : 0,
                          matrix->counts[COLUMNS], &dataset));
  return writing->make(matrix, write_block, &dataset);
}

struct cell_row {
  stored_index ends[2];
  double distance;
};

struct printing {
  struct output_file *output;
  struct table table;
  struct cell_row *rows;
};

static spate_status print_cells(struct matrix *matrix, struct cells cells, void *user) {
  struct printing *printing = user;
  const struct hdf5_block *block = &cells.block;
  uint64_t count = cells.listed_count + block->rows * block->columns;
  uint64_t first;
  uint64_t pieces;
  TRY(team_prefix(printing->output->team, divide_up(count, PIECE_CELLS), &first, &pieces));
  for (uint64_t piece = 0, i = 0; piece < pieces; piece++) {
    printing->table.listed = 0;
    for (uint64_t end = piece < first ? 0 : min_u64(i + PIECE_CELLS, count); i < end; i++) {
      struct listed_cell cell =
          cells.listed ? cells.listed[i]
                       : (struct listed_cell){i / block->columns << 32 | i % block->columns,
                                              cells.values[i]};
      if (cell.distance < INFINITY)
        printing->rows[printing->table.listed++] = (struct cell_row){
            {(stored_index)matrix->ends[ROWS][block->first_row + (cell.position >> 32)],
             (stored_index)matrix->ends[COLUMNS][block->first_column + (uint32_t)cell.position]},
            cell.distance};
    }
    TRY(table_append_tsv(printing->output, &printing->table));
  }
  return SPATE_OK;
}

static spate_status write_tsv(struct output_file *output, void *user) {
  SCOPED_POOL(scratch);
  const struct writing *writing = user;
  struct matrix matrix = *writing->matrix;
  uint64_t cells = matrix.counts[ROWS] * matrix.counts[COLUMNS];
  bool has_columns = matrix.from_targets && !matrix.distances;
  matrix.is_one_slab = has_columns && cells <= MOST_HELD_CELLS;
  matrix.is_transposed = has_columns && !matrix.is_one_slab;
  for (int side = ROWS; matrix.is_transposed && side <= COLUMNS; side++) {
    matrix.ends[side] = writing->matrix->ends[!side];
    matrix.counts[side] = writing->matrix->counts[!side];
  }
  struct cell_row *rows;
  TRY(HOST_ARRAY(&scratch, rows, min_u64(PIECE_CELLS, cells)));
  const struct column columns[] = {
      {"source", COLUMN_VERTICES, &rows->ends[matrix.is_transposed], NULL, sizeof *rows},
      {"target", COLUMN_VERTICES, &rows->ends[!matrix.is_transposed], NULL, sizeof *rows},
      {"distance", COLUMN_DOUBLES, &rows->distance, NULL, sizeof *rows}};
  struct printing printing = {
      output, {matrix.searcher->graph, columns, COUNT_OF(columns), .is_list = true}, rows};
  TRY(table_write_tsv(output, &printing.table)); /* the header */
  TRY(writing->make(&matrix, print_cells, &printing));
  writing->matrix->result = matrix.result;
  return SPATE_OK;
}

spate_status matrix_write(struct matrix *matrix, slab_maker make, const char *path) {
  struct team *team = matrix->searcher->team;
  struct writing writing = {matrix, make};
  return is_text_table(path) ? output_write(team, path, write_tsv, &writing)
                             : hdf5_write_file(team, path, write_hdf5, &writing);
}
