# Compiler and linker settings for every target.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE)
  # Paths relative to the checkout let clones share the cache.
  set(CMAKE_C_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
                                CCACHE_NOHASHDIR=1 ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
endif()

add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_link_options(-fuse-ld=lld)
endif()

if(ASSERTCAT_SANITIZE)
  set(CMAKE_C_FLAGS_RELEASE "-O1 -DNDEBUG")
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${ASSERTCAT_SANITIZE} -fno-sanitize-recover=all
                      -fno-sanitize=vptr,function -gline-tables-only -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ASSERTCAT_SANITIZE})
  # Clang's archives are not instrumented, so they would never undo what their inline allocator
  # poisons when it is compiled here.
  add_compile_definitions(__asan_poison_memory_region=__asan_unpoison_memory_region)
endif()
if(ASSERTCAT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
