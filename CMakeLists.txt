cmake_minimum_required(VERSION 3.22)
project(spate VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Distributed graph traversal and genome similarity on GPUs and CPUs")

option(SPATE_CUDA "Build the CUDA back end if there is a toolkit" ON)
option(SPATE_TESTS "Build the tests if Criterion is there" ON)
option(SPATE_PYTHON "Build the Python package, as pip does" OFF)
option(SPATE_WERROR "Treat warnings as errors" OFF)
option(SPATE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
# One file is C++, for Dragonbox. The C compiler still links, as it may be MPI's wrapper.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_LINKER_PREFERENCE_PROPAGATES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# On a cluster, MPI, HDF5 and NCCL are seldom in the loader's own folders.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON CACHE BOOL "")

include(cmake/dependencies.cmake)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wformat=2;-Wvla;-Wundef>"
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes;-Wno-missing-field-initializers>"
  "$<$<AND:$<COMPILE_LANGUAGE:C>,$<BOOL:${SPATE_WERROR}>>:-Werror>")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Without it, counting the bits of a word is a function call.
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-mpopcnt>")
endif()
if(SPATE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:${sanitizers}>")
  add_link_options(${sanitizers})
endif()

# The program and the tests link this, as they reach parts that the shared library hides.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c kernels/*.c io/*.c partition/*.c src/*.c
     src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/(bench|cli)/[^/]*$")
add_library(spate_core STATIC ${sources})
target_include_directories(spate_core PUBLIC . include)
target_compile_definitions(spate_core PUBLIC _GNU_SOURCE SPATE_VERSION="${PROJECT_VERSION}")
target_link_libraries(spate_core
  PUBLIC MPI::MPI_C OpenMP::OpenMP_C Threads::Threads HDF5::HDF5 PkgConfig::LIBS m
  PRIVATE dragonbox::dragonbox)
include(cmake/cuda.cmake)

add_library(spate_shared SHARED $<TARGET_OBJECTS:spate_core>)
set_target_properties(spate_shared PROPERTIES OUTPUT_NAME spate EXPORT_NAME spate LINKER_LANGUAGE C
                      SOVERSION 1) # raise it when a struct or call changes
target_link_libraries(spate_shared PUBLIC $<BUILD_INTERFACE:MPI::MPI_C> PRIVATE spate_core)
target_link_options(spate_shared PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:--as-needed
  LINKER:-z,nodelete) # it may leave a function to be called at exit

file(GLOB bench_sources CONFIGURE_DEPENDS src/bench/*.c)
add_library(spate_bench STATIC ${bench_sources})
target_link_libraries(spate_bench PUBLIC spate_core)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(spate ${cli_sources})
target_link_libraries(spate PRIVATE spate_bench PkgConfig::CLI_LIBS)

if(SPATE_TESTS)
  pkg_check_modules(CRITERION IMPORTED_TARGET criterion)
endif()
if(SPATE_TESTS AND CRITERION_FOUND)
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/*.c)
  list(FILTER test_sources EXCLUDE REGEX "/tests/fuzz/")
  add_executable(spate-tests ${test_sources})
  # Optimising Criterion's macros would take longer than running them.
  target_compile_options(spate-tests PRIVATE -O1)
  target_link_libraries(spate-tests PRIVATE spate_bench PkgConfig::CRITERION)
  add_dependencies(spate-tests spate spate_shared)
endif()

if(SPATE_PYTHON)
  include(cmake/python.cmake)
else()
  include(cmake/install.cmake)
endif()
