# Adds the CUDA back end and NCCL to spate_core, where they are installed.

if(SPATE_CUDA AND NOT CMAKE_CUDA_COMPILER)
  find_program(SPATE_NVCC NAMES $ENV{CUDACXX} nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH
               PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(SPATE_NVCC)
    execute_process(COMMAND ${SPATE_NVCC} --version OUTPUT_VARIABLE release)
    string(REGEX MATCH "release ([0-9.]+)" release "${release}")
    if(CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.4)
      set(CMAKE_CUDA_COMPILER ${SPATE_NVCC} CACHE FILEPATH "")
    else()
      message(WARNING "${SPATE_NVCC} is ${release}, and Spate needs 12.4 or later.")
    endif()
  endif()
endif()
if(NOT SPATE_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "Building the CPU back end alone, without CUDA")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/cuda_cards.cmake)
enable_language(CUDA)
find_package(CUDAToolkit 12.4 REQUIRED)
message(STATUS "Building the CUDA back end for architectures ${CMAKE_CUDA_ARCHITECTURES}")

file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS kernels/*.cu)
add_library(spate_cuda OBJECT ${cuda_sources})
set_target_properties(spate_cuda PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
target_include_directories(spate_cuda PRIVATE . include)
target_compile_options(spate_cuda PRIVATE -Xcompiler=-Wall,-Wextra
                       "$<$<BOOL:${SPATE_WERROR}>:-Werror=all-warnings;-Xcompiler=-Werror>")
target_sources(spate_core PRIVATE $<TARGET_OBJECTS:spate_cuda>)
# It was declared before they were chosen.
set_target_properties(spate_core PROPERTIES CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
target_compile_definitions(spate_core PUBLIC SPATE_HAVE_CUDA)
target_link_libraries(spate_core PUBLIC CUDA::cudart_static stdc++ ${CMAKE_DL_LIBS})

set(nccl_roots ${NCCL_ROOT} $ENV{NCCL_ROOT} $ENV{NCCL_HOME})
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${nccl_roots} ${CUDAToolkit_INCLUDE_DIRS}
          PATH_SUFFIXES include)
find_library(NCCL_LIBRARY NAMES nccl libnccl.so.2 HINTS ${nccl_roots} ${CUDAToolkit_LIBRARY_DIR}
             PATH_SUFFIXES lib lib64)
if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
  target_compile_definitions(spate_core PUBLIC SPATE_HAVE_NCCL)
  target_include_directories(spate_core SYSTEM PRIVATE ${NCCL_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(spate_core PUBLIC ${NCCL_LIBRARY})
else()
  message(WARNING "NCCL was not found, so GPUs will exchange by MPI. Set NCCL_ROOT to use it.")
endif()
