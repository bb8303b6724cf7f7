# Debian's tree-sitter is too old for the current Python grammar, so both come from their makers'
# npm packages, checked against pinned hashes and built here.
set(TREE_SITTER_VERSION 0.25.1 CACHE INTERNAL "")
set(TREE_SITTER_PYTHON_VERSION 0.25.0 CACHE INTERNAL "")

function(unpack_npm_package name version sha256)
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/${name}-${version}.tgz)
  if(NOT EXISTS ${archive})
    find_program(NPM npm REQUIRED)
    execute_process(COMMAND ${NPM} pack --silent --ignore-scripts ${name}@${version} OUTPUT_QUIET
                    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
  endif()
  file(SHA256 ${archive} actual)
  if(NOT actual STREQUAL sha256)
    file(REMOVE ${archive})
    message(FATAL_ERROR "${name} ${version} has SHA-256 ${actual}, not the pinned ${sha256}")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()

# Without memory the runtime aborts, and a grammar's scanner writes through a null pointer.
function(add_c_library target)
  add_library(${target} STATIC ${ARGN})
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
  target_compile_definitions(${target} PRIVATE malloc=checked_malloc calloc=checked_calloc
                                               realloc=checked_realloc)
  target_link_libraries(${target} PRIVATE assertcat_support)
endfunction()

# add_grammar(NAME VERSION SHA256) makes the library tree_sitter_NAME.
function(add_grammar name version sha256)
  unpack_npm_package(tree-sitter-${name} ${version} ${sha256})
  file(GLOB sources ${CMAKE_CURRENT_BINARY_DIR}/tree-sitter-${name}/package/src/*.c)
  add_c_library(tree_sitter_${name} ${sources})
endfunction()

unpack_npm_package(tree-sitter ${TREE_SITTER_VERSION}
                   07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3)
set(runtime ${CMAKE_CURRENT_BINARY_DIR}/tree-sitter/package/vendor/tree-sitter/lib)
add_c_library(tree_sitter ${runtime}/src/lib.c)
target_include_directories(tree_sitter SYSTEM PUBLIC ${runtime}/include PRIVATE ${runtime}/src)

add_grammar(python ${TREE_SITTER_PYTHON_VERSION}
            63b76b3fa8181fd79eaad4abcdb21e2babcb504dbfc7710a89934fa456d26096)
add_grammar(go 0.25.0 f7265544d6b297797dc3675c02b76fb182c177ce29fda10ac1f36e9ab33fd90e)
add_grammar(rust 0.24.0 4248da0b9ea40fec13ef010822e7b92a9d1ebdf74f6f2733539b1dbbb086c5bb)
add_grammar(bash 0.25.0 9c9460cebe00ec6859f9ba710f7c0bf00ad4fbd7ab72d74e666341491ae2b93d)
