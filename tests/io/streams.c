/* Bytes in and out, below any format. */
#include <isa-l/crc.h>
#include <sys/stat.h>

#include "io/input_stream.h"
#include "io/text_rows.h"
#include "tests/harness/ranks.h"

CPU_SUITE(streams)

static char byte_at(uint64_t offset) {
  return (char)random_u64(3, offset);
}

/* Rank 1 has none, and the others' bytes together fill several pieces. */
static uint64_t share_of(int rank, int ranks) {
  return rank == 1 ? 0 : (uint64_t)(20000003 / ranks + rank);
}

static spate_status write_shares(struct output_file *output, void *total) {
  const struct team *team = output->team;
  uint64_t first;
  uint64_t bytes = share_of(team->rank, team->size);
  TRY(team_prefix(output->team, bytes, &first, total));
  char *mine = test_array(bytes + 1, 1);
  for (uint64_t i = 0; i < bytes; i++)
    mine[i] = byte_at(first + i);
  return output_append(output, mine, bytes);
}

/* Two caches of one file are what corrupts it on NFS, so no other rank may need to see it. */
RANK_TEST(streams, rank_0_alone_writes_text) {
  const char *folder = text_of("node%d", context->team.rank);
  uint64_t total;
  CHECK(mkdir(folder, 0777) == 0 && chdir(folder) == 0);
  CHECK_OK(output_write(&context->team, "shares", write_shares, &total));
  CHECK_EQUAL(file_exists("shares"), context->team.rank == 0);
  if (context->team.rank == 0) {
    size_t size;
    const char *bytes = read_bytes("shares", &size);
    CHECK_EQUAL(size, total);
    for (uint64_t i = 0; i < size; i++)
      CHECK(bytes[i] == byte_at(i));
  }
  CHECK(chdir("..") == 0);
}

static char *put_slowly(char *to, const void *team, uint64_t row) {
  usleep(100000);
  return to + sprintf(to, "%d.%d ", ((const struct team *)team)->rank, (int)row);
}

RANK_TEST(streams, no_rank_times_out_while_another_makes_progress) {
  struct team *team = &context->team;
  SKIP_IF(team->size != 3, "three ranks are needed");
  CHECK_OK(team_agree(team, SPATE_OK));
  team->timeout_seconds = 1.4;
  struct text_rows rows = {"", team->rank == 0 ? 15 : team->rank == 2, 1 << 20, put_slowly, team};
  CHECK_OK(text_rows_write(team, "turns", &rows));
  CHECK(strstr(read_file("turns"), "0.0 0.1 ") && strstr(read_file("turns"), " 0.14 2.0 "));
}

/* Each letter of `members` is a BGZF block of one line, its end marker (e), or plain gzip (g). */
static void write_members(const char *path, const char *members) {
  FILE *file = fopen(path, "we");
  for (; *members; members++) {
    uint8_t length = *members == 'e' ? 0 : 4;
    uint32_t trailer[] = {crc32_gzip_refl(0, (const uint8_t *)"1 2\n", length), length};
    const uint8_t head[] = {31,  139, 8, *members == 'g' ? 0 : 4, 0, 0, 0, 0, 0, 255, 6, 0, 'B',
                            'C', 2,   0, (uint8_t)(30 + length),  0};
    const uint8_t stored[] = {1, length, 0, (uint8_t)~length, 255, '1', ' ', '2', '\n'};
    (void)fwrite(head, 1, *members == 'g' ? 10 : sizeof head, file);
    (void)fwrite(stored, 1, 5U + length, file);
    (void)fwrite(trailer, 1, sizeof trailer, file);
  }
  (void)fclose(file);
}

static spate_status read_members(const char *members, size_t *count) {
  SCOPED_POOL(pool);
  struct input_stream *stream;
  char text[64];
  write_members("members.gz", members);
  TRY(input_stream_open(&pool, "members.gz", &stream));
  return input_stream_read(stream, text, sizeof text, count);
}

Test(streams, bgzf_must_end_in_its_marker) {
  static const char *const whole[] = {"bbe", "bebe", "beg", "gg", "gbe"};
  static const char *const cut[] = {"b", "bb", "beb", "gb", "bg"};
  size_t count;
  for (size_t i = 0; i < COUNT_OF(whole); i++) {
    CHECK_OK(read_members(whole[i], &count));
    CHECK_EQUAL(count, 8);
    CHECK_REFUSED(read_members(cut[i], &count), "before BGZF's end marker");
  }
  write_members("edges.gz", "bb");
  assert_refused(run_spate(ALONE, "info edges.gz"), "edges.gz is truncated");
}
