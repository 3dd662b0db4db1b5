#include "src/bench/doctor.h"

#include <stdio.h>

#include "base/process.h"
#include "io/hdf5/dataset.h"
#include "partition/ranks/nccl.h"
#include "src/bench/cases.h"
#include "src/cli/cli.h"

static const char *unless_empty(const char *text) {
  return *text ? text : NULL;
}

static void report_version(json_t *libraries, const char *key, const char *label,
                           const char *text) {
  report_text(libraries, key, unless_empty(text));
  cli_print("%-19s%s\n", label, *text ? text : "none");
}

/* The number is 0 if this build or host has none. */
static void report_cuda_version(json_t *libraries, const char *key, const char *label, int number) {
  char text[DOCTOR_TEXT_BYTES] = "";
  if (number)
    text_append(text, sizeof text, "%d.%d", number / 1000, number % 1000 / 10);
  report_version(libraries, key, label, text);
}

static void report_versions(struct cli *cli) {
  char mpi[MPI_NAME_BYTES], hdf5[DOCTOR_TEXT_BYTES] = "", nccl[DOCTOR_TEXT_BYTES] = "";
  int runtime, driver, number = nccl_version();
  process_name_mpi(mpi);
  hdf5_library_version(hdf5, sizeof hdf5);
  cuda_versions(&runtime, &driver);
  if (number)
    text_append(nccl, sizeof nccl, "%d.%d.%d", number / 10000, number / 100 % 100, number % 100);
  json_t *libraries = report_object(cli->report, "libraries");
  report_version(libraries, "spate", "Spate", spate_version());
  report_version(libraries, "mpi", "MPI", mpi);
  report_version(libraries, "hdf5", "HDF5", hdf5);
  report_cuda_version(libraries, "cuda_runtime", "CUDA runtime", runtime);
  report_cuda_version(libraries, "cuda_driver", "CUDA driver", driver);
  report_version(libraries, "nccl", "NCCL", nccl);
}

static void report_backend(struct cli *cli) {
  const char *why_none;
  bool has_none = !cli->context->device.is_gpu && cuda_device_count(&why_none) == 0;
  report_text(cli->report, "why_no_gpu", has_none ? why_none : NULL);
  cli_print("%-19s%s", "back end", cli->info->backend_name);
  if (has_none)
    cli_print(" (no GPU: %s)", why_none);
  cli_print("\n%-19s%s\n\n", "exchange", cli->info->exchange_name);
}

static void report_place(json_t *row, int rank, const struct rank_place *place) {
  report_integer(row, "rank", rank);
  report_text(row, "host", place->host);
  report_text(row, "device", place->device);
  report_integer(row, "gpu", place->gpu);
  report_text(row, "gpu_uuid", unless_empty(place->gpu_uuid));
  report_integer(row, "visible_gpus", place->visible_gpus);
  report_text(row, "cuda_visible_devices", unless_empty(place->gpu_list));
  report_integer(row, "threads", place->threads);
  report_count(row, "free_bytes", place->free_bytes);
  cli_print("%4d  %-16s  %7d  %7.1f  %s", rank, place->host, place->threads,
            (double)place->free_bytes / 1e9, place->device);
  if (place->gpu >= 0)
    cli_print(", number %d of %d visible, %s", place->gpu, place->visible_gpus, place->gpu_uuid);
  cli_print("\n");
}

static spate_status report_places(struct cli *cli) {
  struct rank_place *places;
  TRY(CLI_ARRAY(places, (size_t)cli->info->ranks));
  TRY(team_finish(&cli->context->team, doctor_places(cli->context, places)));
  json_t *rows = report_array(cli->report, "placement");
  cli_print("rank  %-16s  threads  free GB  device\n", "host");
  for (int rank = 0; rank < cli->info->ranks; rank++)
    report_place(report_object(rows, NULL), rank, &places[rank]);
  cli_print("\n");
  return SPATE_OK;
}

static void report_link(struct cli *cli, const struct link_speed *speed) {
  json_t *link = report_object(cli->report, "link");
  report_real(link, "latency_us", 1e6 * speed->latency_seconds);
  report_real(link, "gb_per_s", speed->bytes_per_second / 1e9);
  report_count(link, "slot_bytes", speed->slot_bytes);
  cli_print("%-19s%.3g GB/s into each rank, and %.1f us for a small all-gather\n", "link",
            speed->bytes_per_second / 1e9, 1e6 * speed->latency_seconds);
}

/* Flushed, so that what passed is seen if the next check hangs. */
static void report_passed(json_t *checks, const char *key, const char *label) {
  report_flag(checks, key, true);
  cli_print("%-19sok\n", label);
  (void)fflush(stdout);
}

static spate_status check_peer_exchange(struct cli *cli, json_t *checks) {
  struct search_speed speeds[2];
  for (int between_peers = 0; between_peers < 2; between_peers++)
    TRY(doctor_check_searches(cli->context, between_peers, &speeds[between_peers]));
  report_passed(checks, "peer_search", "peer search");
  json_t *searches = report_object(cli->report, "searches");
  for (const struct search_speed *speed = speeds; speed < speeds + 2; speed++) {
    json_t *entry = report_object(searches, speed->exchange);
    report_real(entry, "narrow_level_us", 1e6 * speed->narrow_level_seconds);
    report_real(entry, "wide_search_ms", 1e3 * speed->wide_search_seconds);
    cli_print("by %-16s%.1f us for a narrow level, and %.3f ms for a search of kron:%d\n",
              speed->exchange, 1e6 * speed->narrow_level_seconds, 1e3 * speed->wide_search_seconds,
              DOCTOR_SCALE);
  }
  return SPATE_OK;
}

static spate_status check_cases(struct cli *cli, const struct doctor_case *cases,
                                const char *folder, json_t *checks) {
  for (const struct doctor_case *each = cases; each->name; each++) {
    TRY(doctor_check_case(cli->context, each, folder));
    report_passed(checks, each->name, each->name);
  }
  return SPATE_OK;
}

static spate_status run(struct cli *cli) {
  ENTER_CONTEXT(cli->context);
  struct team *team = &cli->context->team;
  struct link_speed speed;
  const char *folder = cli->arguments.count ? cli->arguments.items[0] : ".";
  report_versions(cli);
  report_backend(cli);
  TRY(report_places(cli));
  report_real(cli->report, "timeout_seconds", team->timeout_seconds);
  json_t *checks = report_object(cli->report, "checks");
  TRY(team_finish(team, doctor_check_kernel(&cli->context->device)));
  report_passed(checks, "kernel", "kernel");
  TRY(team_finish(team, doctor_check_gather(cli->context, &speed)));
  report_passed(checks, "all_gather", "all-gather");
  TRY(team_finish(team, doctor_check_all_to_all(cli->context)));
  report_passed(checks, "all_to_all", "all-to-all");
  TRY(team_finish(team, doctor_check_hdf5(team, folder)));
  report_passed(checks, "parallel_hdf5", "HDF5 write");
  TRY(check_cases(cli, GRAPH_CASES, folder, checks));
  TRY(check_cases(cli, GENOME_CASES, folder, checks));
  if (cli->info->ranks > 1)
    report_link(cli, &speed);
  return cli->info->exchange == SPATE_EXCHANGE_PEER ? check_peer_exchange(cli, checks) : SPATE_OK;
}

COMMAND(.name = "doctor", .usage = "[FOLDER]",
        .summary = "Check the installation, the ranks' placement and links, and every algorithm",
        .details =
            "Start it as you would start the real job. It runs a small validated case of every "
            "algorithm on the job's ranks, with a few small files in FOLDER (default: the current "
            "one), which it removes. Its --timeout is 60 by default, and also limits each case. "
            "With --exchange peer, it also validates and times searches by that and by all-gather.",
        .example = "srun --mpi=pmix --nodes=2 --ntasks-per-node=4 --gpus-per-node=4 spate doctor",
        .most_arguments = 1, .timeout_seconds = 60, .run = run)
