/* Writing a searcher's latest result. */
#include "src/traverse/searcher.h"

spate_status result_finish(spate_searcher *searcher, spate_status status, result_writer write) {
  status = team_finish(searcher->team, status);
  searcher->result.write = status == SPATE_OK ? write : NULL;
  return status;
}

static spate_status write_result(spate_searcher *searcher, const char *path,
                                 const spate_write_options *given) {
  spate_write_options options;
  TRY(options_adopt(&options, sizeof options, given));
  team_expect_same(searcher->team, "type of output", options.reached_only);
  if (searcher->result.write)
    return searcher->result.write(searcher, path, options.reached_only);
  return FAIL(SPATE_ERROR_INPUT, "the searcher has no result to write to %s", path);
}

spate_status spate_searcher_write(spate_searcher *searcher, const char *path,
                                  const spate_write_options *options) {
  ENTER_CONTEXT(searcher->context);
  TRY(spate_check_output(searcher->context, path, SPATE_OUTPUT_TABLE));
  return team_finish(searcher->team, write_result(searcher, path, options));
}
