# The Python package's native module, and what a wheel holds. pip sets SPATE_PYTHON.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS python/native/*.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS ${binding_sources})
target_include_directories(_native PRIVATE . include)
# It needs MPI's header for a type in ours, and no symbol of MPI's.
target_compile_definitions(_native PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_compile_options(_native PRIVATE -Wall -Wextra -Wshadow -Wconversion
                       -Wno-missing-field-initializers "$<$<BOOL:${SPATE_WERROR}>:-Werror>")
target_link_libraries(_native PRIVATE spate_shared)
target_link_options(_native PRIVATE LINKER:--as-needed)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN)

# A wheel holds no links, and its library must not be mistaken for another that is installed.
set_property(TARGET spate_shared PROPERTY OUTPUT_NAME spate-python)
set_property(TARGET spate_shared PROPERTY VERSION)
set_property(TARGET spate_shared PROPERTY SOVERSION)

if(SKBUILD)
  install(TARGETS _native spate_shared DESTINATION spate)
  install(TARGETS spate DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
