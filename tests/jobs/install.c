/* What `cmake --install` and cpack lay down must work away from the checkout and its build. */
#include "tests/harness/program.h"

static void find_build(void) {
  setenv("build", run_shell("printf %%s \"$(dirname \"$(command -v spate-tests)\")\"").out, 1);
  if (!file_exists(text_of("%s/cmake_install.cmake", getenv("build"))))
    cr_skip_test("the tests were moved from their build folder");
}

/* The move shows that nothing remembers the prefix. */
static void install_and_move(void) {
  find_build();
  shell_ok("cmake --install \"$build\" --prefix \"$PWD/first\" && mv first usr");
}

/* The manual's program, and the output that the manual promises. */
static void extract_example(void) {
  extract_blocks("docs/library.md", "c", "example.c");
  extract_blocks("docs/library.md", "cmake", "CMakeLists.txt");
  extract_blocks("docs/library.md", "text", "expected");
}

Test(install, the_library_exports_just_what_its_headers_declare) {
  install_and_move();
  const char *exported = run_shell("nm -D --defined-only -j usr/lib*/libspate.so | sort").out;
  const char *declared = run_shell("cat usr/include/spate/*.h | tr '\\n' ' ' | "
                                   "grep -oP 'SPATE_API [\\w *]*?\\Kspate_\\w+(?=\\()' | sort")
                             .out;
  assert_contains(exported, "spate_context_create\n");
  cr_assert_str_eq(exported, declared, "exported:\n%sdeclared:\n%s", exported, declared);
}

Test(install, the_example_builds_by_pkg_config) {
  install_and_move();
  extract_example();
  shell_ok("export PKG_CONFIG_PATH=$(echo $PWD/usr/lib*/pkgconfig)\n"
           "mpicc -std=c99 -Wall -Wextra -Werror example.c -o example "
           "$(pkg-config --cflags --libs spate) "
           "-Wl,-rpath,$(pkg-config --variable=libdir spate)");
  cr_assert_str_eq(shell_ok("%s./example", launcher_of(ON_CPU(3))).out, read_file("expected"));
  shell_ok("mpicxx -DOMPI_SKIP_MPICXX -fsyntax-only -Iusr/include -x c++ "
           "usr/include/spate.h");
}

Test(install, the_example_builds_by_cmake) {
  install_and_move();
  extract_example();
  shell_ok("cmake -B made -DCMAKE_PREFIX_PATH=$PWD/usr && cmake --build made");
  cr_assert_str_eq(shell_ok("made/example").out, read_file("expected"));
}

Test(install, a_project_without_c_finds_the_package) {
  install_and_move();
  write_file("main.cpp", "#include <spate.h>\nint main() { MPI_Init(0, 0); MPI_Finalize(); "
                         "return !*spate_version(); }\n");
  write_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\n"
                               "find_package(spate REQUIRED)\nadd_executable(user main.cpp)\n"
                               "target_link_libraries(user spate::spate)\n");
  shell_ok("cmake -B made -DCMAKE_PREFIX_PATH=$PWD/usr && cmake --build made && made/user");
}

Test(install, an_hdf5_of_another_mpi_is_refused) {
  static const char *const mpis[] = {"openmpi", "mpich"};
  skip_without("type {mpicc,h5pcc}.{openmpi,mpich}",
               "this needs Debian's Open MPI and MPICH, and an HDF5 for each");
  for (int i = 0; i < 2; i++) {
    struct outcome run =
        run_shell("cmake -S %s -B made%d -DSPATE_CUDA=OFF -DMPI_EXECUTABLE_SUFFIX=.%s "
                  "-DHDF5_C_COMPILER_EXECUTABLE=/usr/bin/h5pcc.%s",
                  source_file("."), i, mpis[i], mpis[!i]);
    cr_assert(run.status != 0 && strstr(run.err, "was built with another MPI"), "%s", run.err);
  }
}

/* On a host with these cards, and an nvcc with these targets. CMake's lines are joined again. */
static const char *choice_of_cards(const char *cards, const char *targets, const char *options) {
  write_file("nvidia-smi", text_of("#!/bin/sh\nprintf '%%s\\n' %s\n", cards));
  write_file("nvcc", text_of("#!/bin/sh\nprintf 'sm_%%s\\n' %s\n", targets));
  write_file("choose.cmake", text_of("cmake_minimum_required(VERSION 3.22)\ninclude(\"%s\")\n"
                                     "message(\"chose <${CMAKE_CUDA_ARCHITECTURES}>\")\n",
                                     source_file("cmake/cuda_cards.cmake")));
  return run_shell(
             "chmod +x nv*; unset CUDAARCHS; PATH=$PWD:$PATH cmake -DCMAKE_CUDA_COMPILER=nvcc "
             "%s -P choose.cmake 2>&1 | tr -s ' \n' ' '",
             options)
      .out;
}

Test(install, a_card_that_nvcc_cannot_target_is_explained) {
  static const char CUDA_12[] = "50 60 70 75 80 86 89 90";
  static const char CUDA_13[] = "100 120 75 80 86 89 90";
  static const struct {
    const char *cards, *targets, *options, *cause, *choice;
  } cases[] = {
      {"9.0 9.0", CUDA_13, "", "", "<90>"},
      {"", CUDA_13, "", "", "<80-real;90>"},
      {"7.0", CUDA_12, "", "", "<70>"},
      {"7.0", CUDA_13, "", "7.0: nvcc has dropped that card, so use CUDA 12", NULL},
      {"6.1 8.6", CUDA_12, "", "6.1: Spate needs 7.0 (V100) or later", "<86>"},
      {"10.0", CUDA_12, "", "10.0: nvcc is older than that card", "<90>"},
      {"", CUDA_12, "-DCMAKE_CUDA_ARCHITECTURES=100-real", "10.0: nvcc is older", NULL},
      {"7.0", CUDA_13, "-DCMAKE_CUDA_ARCHITECTURES=all-major", "", "<all-major>"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *said = choice_of_cards(cases[i].cards, cases[i].targets, cases[i].options);
    cr_assert(strstr(said, cases[i].cause) && (*cases[i].cause || !strstr(said, "CMake")), "%s",
              said);
    cr_assert(cases[i].choice ? strstr(said, cases[i].choice) != NULL : !strstr(said, "chose <"),
              "%s", said);
  }
}

Test(install, the_debian_package_runs_the_main_job) {
  find_build();
  skip_without("dpkg -S \"$(realpath \"$(command -v mpirun)\")\" && command -v dpkg-shlibdeps file",
               "this needs dpkg-dev, and Debian's own MPI");
  shell_ok("cpack --config \"$build/CPackConfig.cmake\" && dpkg-deb -x *.deb .");
  const char *needs = run_shell("dpkg-deb -f *.deb Depends").out;
  cr_assert(strstr(needs, "libhdf5-openmpi") && strstr(needs, "openmpi-bin"), "%s", needs);
  shell_ok("cd usr/share && test -x spate/jobs/scaling.sh && "
           "ls spate/configs/laptop.ini man/man1/spate.1* doc/spate/LICENSE");

  write_file("roads.txt", "10 20\n20 30\n30 40\n50 60\n");
  shell_ok("usr/bin/spate import roads.txt -o roads.h5");
  json_t *report = report_of(run_shell("%susr/bin/spate bfs roads.h5 --source 10 --validate "
                                       "-o depths.h5 --json",
                                       launcher_of(ON_CPU(4))));
  cr_assert_eq(integer_at(report, "depth_sum"), 1 + 2 + 3);
}

Test(install, the_source_archive_configures_and_holds_no_build) {
  find_build();
  shell_ok("cpack --config \"$build/CPackSourceConfig.cmake\" && tar xf *.tar.gz");
  cr_assert_str_eq(run_shell("find spate-*/ -name .git -o -name CMakeCache.txt").out, "");
  shell_ok("cd spate-*/ && test -x jobs/quickstart.sh && test -f kernels/shard/rows.h && "
           "cmake -B build -DSPATE_CUDA=OFF");
}
