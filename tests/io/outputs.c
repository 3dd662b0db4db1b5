/* How an output takes its place. */
#include <sys/stat.h>
#include <sys/xattr.h>

#include "io/input_stream.h"
#include "io/output_file.h"
#include "tests/graph/dump.h"

CPU_SUITE(outputs)

static spate_status write_text(struct output_file *output, void *text) {
  return output_append(output, text, output->team->rank == 0 ? strlen(text) : 0);
}

RANK_TEST(outputs, links_are_followed) {
  run_once(context, "mkdir -p far/away && ln -s far/next first && ln -s away/last far/next && "
                    "ln -s \"$PWD/far/file\" far/away/last && ln -s round round && "
                    "ln -s absent/file astray");
  for (int time = 0; time < 2; time++) {
    CHECK_OK(output_write(&context->team, "first", write_text, (void *)text_of("%d", time)));
    run_once(context, text_of("test -L first -a -L far/next -a -L far/away/last -a "
                              "\"$(cat far/file)\" = %d",
                              time));
  }
  CHECK_REFUSED(output_check("round"), "cannot write round");
  CHECK_REFUSED(output_check("astray"), "cannot write astray");
}

static const char ACCESS_LIST[] = "system.posix_acl_access";

static void check_like_old(const char *path, const struct stat *old) {
  struct stat facts;
  CHECK(stat(path, &facts) == 0);
  CHECK(facts.st_mode == old->st_mode && facts.st_gid == old->st_gid);
  CHECK_EQUAL(getxattr(path, ACCESS_LIST, NULL, 0), getxattr("kept", ACCESS_LIST, NULL, 0));
}

static spate_status check_temporary(struct output_file *output, void *old) {
  check_like_old(output->temporary, old);
  return SPATE_OK;
}

RANK_TEST(outputs, permissions_are_kept_from_the_start) {
  /* The owner and user 7 may read and write, and the group nothing, though the mode says 660. */
  static const uint32_t list[] = {2, 0x60001, ~0U, 0x60002, 7, 4, ~0U, 0x60010, ~0U, 0x20, ~0U};
  static const char *const modes[] = {"600", "640", "666", "660"};
  for (size_t i = 0; i < COUNT_OF(modes); i++) {
    run_once(context, text_of("rm -f old kept && touch old && chmod %s old && ln old kept && "
                              "chgrp $([ $(id -u) = 0 ] && echo 7 || id -G | sed 's/.* //') old",
                              modes[i]));
    if (i == COUNT_OF(modes) - 1)
      (void)setxattr("old", ACCESS_LIST, list, sizeof list, 0);
    struct stat old;
    CHECK(stat("kept", &old) == 0);
    CHECK_OK(output_write(&context->team, "old", check_temporary, &old));
    check_like_old("old", &old);
    CHECK_OK(team_agree(&context->team, SPATE_OK));
  }
}

Test(outputs, every_rank_syncs_before_the_rename_and_the_folder_after) {
  skip_without("strace -o /dev/null true", "this needs strace");
  static const char *const SYNCS[][2] = {{"r.tsv", "1"}, {"r.h5", "2"}};
  for (size_t i = 0; i < COUNT_OF(SYNCS); i++) {
    shell_ok("strace -f -y --seccomp-bpf -o calls -e trace='/^(fsync|rename.*)$' "
             "%sspate components grid:4 --backend cpu -o %s",
             launcher_of(ON_CPU(2)), SYNCS[i][0]);
    const char *count = "awk -v folder=\"<$(pwd -P)>\" '/rename.*[.]part/ { renamed = 1 } "
                        "/fsync.*[.]part/ && !renamed && !seen[$1]++ { ranks++ } "
                        "renamed && index($0, folder) { print ranks }' calls";
    cr_assert_str_eq(shell_ok("%s", count).out, text_of("%s\n", SYNCS[i][1]));
  }
}

static spate_status add_one(struct team *alone) {
  SCOPED_POOL(pool);
  struct input_list inputs = {&pool};
  TRACK_INPUTS_TO_UPDATE(&inputs);
  struct input_stream *stream;
  char text[32] = "";
  size_t count;
  TRY(input_stream_open(&pool, "sum", &stream));
  TRY(input_stream_read(stream, text, sizeof text - 1, &count));
  inputs_make_updatable("sum");
  return output_write(alone, "sum", write_text, (void *)text_of("%ld", strtol(text, NULL, 10) + 1));
}

RANK_TEST(outputs, updates_side_by_side_count_or_fail) {
  write_shared_file("sum", "0");
  uint64_t done = 0;
  for (int round = 0; round < 40; round++) {
    struct team alone = team_alone(&context->team);
    CHECK_OK(team_agree(&context->team, SPATE_OK));
    spate_status status = add_one(&alone);
    if (status != SPATE_OK)
      CHECK_REFUSED(status, "sum has changed since it was read");
    done += status == SPATE_OK;
  }
  CHECK_OK(team_sum(&context->team, &done));
  CHECK(done >= 40);
  CHECK_EQUAL(strtol(read_file("sum"), NULL, 10), done);
  run_once(context, "! ls -A | grep -q '^[.]spate-'");
}

Test(outputs, a_killed_update_holds_nobody_up_and_can_no_longer_land) {
  const char *claim = text_of(".spate-0.part-for-%016llx", (unsigned long long)hash_of_text("sum"));
  write_file("sum", "4");
  write_file(claim, "9");
  CHECK_OK(add_one(&(struct team){.size = 1, .round_bytes = 64}));
  assert_file_is("sum", "5");
  cr_assert(!file_exists(claim));
}
