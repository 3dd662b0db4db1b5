# find_package(spate) gives the target spate::spate. The project must enable the C language.
include(CMakeFindDependencyMacro)
find_dependency(MPI COMPONENTS C)
include(${CMAKE_CURRENT_LIST_DIR}/spate-targets.cmake)
