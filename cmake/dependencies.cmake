# Finds the libraries, and says in one line what to install if any is missing.

set(missing "")
function(need found what package)
  if(NOT found)
    set(missing ${missing} "${what}" PARENT_SCOPE)
    set(packages ${packages} ${package} PARENT_SCOPE)
  endif()
endfunction()

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(MPI COMPONENTS C)
need("${MPI_C_FOUND}" MPI libopenmpi-dev)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 COMPONENTS C)
set(has_hdf5 "")
if(HDF5_FOUND AND (HDF5_IS_PARALLEL OR HDF5_PROVIDES_PARALLEL)) # the second is HDF5 2's name
  set(has_hdf5 ON)
endif()
need("${has_hdf5}" "parallel HDF5" libhdf5-openmpi-dev)

find_package(dragonbox CONFIG QUIET)
need("${dragonbox_FOUND}" Dragonbox libdragonbox-dev)

find_package(PkgConfig)
need("${PKG_CONFIG_FOUND}" pkg-config pkg-config)
set(modules jansson libarchive libxxhash libisal popt inih)
if(PKG_CONFIG_FOUND)
  foreach(module IN LISTS modules)
    pkg_check_modules(${module} QUIET ${module})
    string(REGEX REPLACE "^lib" "" name ${module})
    need("${${module}_FOUND}" ${module} lib${name}-dev)
  endforeach()
endif()

if(missing)
  list(JOIN missing " and " missing)
  list(JOIN packages " " packages)
  set(advice "")
  if(HDF5_FOUND AND NOT has_hdf5 AND NOT SKBUILD)
    set(advice ". Then delete the build folder, which remembers the serial HDF5.")
  endif()
  # The leading blank keeps CMake from folding the line.
  message(FATAL_ERROR " Spate needs ${missing}: load your cluster's modules, or on Debian and "
                      "Ubuntu run: apt install ${packages}${advice}")
endif()

# Open MPI's handles are pointers and MPICH's are numbers, so a mixed build links and then crashes.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_symbol_exists(OPEN_MPI mpi.h SPATE_OPEN_MPI)
unset(CMAKE_REQUIRED_LIBRARIES)
foreach(library IN LISTS HDF5_C_LIBRARIES)
  if(library MATCHES "/libhdf5[^/]*$" AND EXISTS "${library}")
    file(STRINGS "${library}" names REGEX "^(MPI_File_open|ompi_mpi_byte)$")
    if(MPI_File_open IN_LIST names AND ((SPATE_OPEN_MPI AND NOT ompi_mpi_byte IN_LIST names) OR
                                        (ompi_mpi_byte IN_LIST names AND NOT SPATE_OPEN_MPI)))
      message(FATAL_ERROR " ${library} was built with another MPI than ${MPI_C_COMPILER}. Delete the "
                          "build folder, and name the h5pcc of that MPI in HDF5_C_COMPILER_EXECUTABLE.")
    endif()
  endif()
endforeach()

pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET jansson libarchive libxxhash libisal)
pkg_check_modules(CLI_LIBS REQUIRED IMPORTED_TARGET popt inih)
