/* The jobs of docs/walkthroughs.md, run as the page shows them. */
#include "tests/harness/program.h"

/* Every line of output that the section shows must come, in that order. */
static void follow(const char *heading, const char *python) {
  skip_under_sanitizer();
  shell_ok(
      "sed -n '/^## .*%s/,/^## /s/^    //p' %s | awk 'goes_on || sub(/^[$] /, \"\") "
      "{ print >\"steps\"; goes_on = /\\\\$/; next } $1 != \"...\" { $1 = $1; print >\"shown\" }'",
      heading, source_file("docs/walkthroughs.md"));
  const char *output =
      shell_ok("sed -i 's|^python3|%s|' steps && bash steps 2>&1 | awk '{ $1 = $1; print }'",
               python)
          .out;
  int lines = 0;
  for (const char *shown = read_file("shown"); *shown; lines++) {
    const char *line = text_of("%.*s", (int)strcspn(shown, "\n") + 1, shown);
    assert_contains(output, line);
    output = strstr(output, line);
    shown += strlen(line);
  }
  cr_assert_gt(lines, 9);
}

Test(walkthroughs, hetionet) {
  shell_ok("ln -s %s .", test_data("data/graphs/hetionet-5k.sif.gz"));
  follow("Compounds", "");
}

Test(walkthroughs, sydney) {
  const char *python = python_with("h5py");
  shell_ok("gzip -dc %s >Sydney_net.tntp", test_data("data/graphs/Sydney_net.tntp.gz"));
  follow("Sydney", python);
}

Test(walkthroughs, web_crawl) {
  shell_ok("ln -s %s/cnr-2000.* .", test_data("data/webgraph"));
  follow("web crawl", "");
}
