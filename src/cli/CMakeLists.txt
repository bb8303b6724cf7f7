find_package(CLI11 REQUIRED)
assertcat_library(assertcat_audit assertcat_output assertcat_run CLI11::CLI11)
set_source_files_properties(
  version.cpp PROPERTIES COMPILE_DEFINITIONS
  "ASSERTCAT_VERSION=\"${PROJECT_VERSION}\";GRAMMAR_VERSION=\"${TREE_SITTER_PYTHON_VERSION}\"")

add_executable(assertcat main.cpp)
target_compile_options(assertcat PRIVATE ${ASSERTCAT_WARNINGS})
target_link_libraries(assertcat PRIVATE assertcat_cli)
set_target_properties(assertcat PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT ASSERTCAT_SANITIZE)
  target_sources(assertcat PRIVATE ${PROJECT_SOURCE_DIR}/src/huge_pages.cpp
                                   ${PROJECT_SOURCE_DIR}/src/unwind_table.cpp)
  target_link_options(assertcat PRIVATE -static LINKER:--eh-frame-hdr
                      LINKER:--wrap=__register_frame_info,--wrap=__deregister_frame_info)
endif()
