set(ASSERTCAT_WARNINGS -Wall -Wextra -Wshadow -Wno-missing-field-initializers)

# assertcat_library(DEPENDENCY...) makes the sources of the current folder, src/NAME, the library
# assertcat_NAME. tests/e2e/test_layering.py says which folders may depend on which.
function(assertcat_library)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(assertcat_${name} STATIC ${sources})
  set_target_properties(assertcat_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(assertcat_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(assertcat_${name} PRIVATE ${ASSERTCAT_WARNINGS})
  target_link_libraries(assertcat_${name} PUBLIC ${ARGN})
endfunction()
