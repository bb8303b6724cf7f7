cmake_minimum_required(VERSION 3.25)
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER clang-19)
  set(CMAKE_CXX_COMPILER clang++-19)
endif()
project(
  assertcat
  VERSION 0.1.0
  DESCRIPTION "Catalogs and audits Antithesis assertions"
  LANGUAGES C CXX)

set(ASSERTCAT_SANITIZE "" CACHE STRING "Value for -fsanitize; such a build is linked dynamically")
option(ASSERTCAT_FUZZ "Instrument for libFuzzer and offer the fuzz targets" OFF)
option(ASSERTCAT_TESTS "Offer the test targets where GoogleTest is installed" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Library.cmake)

add_subdirectory(grammars)
add_subdirectory(src)
include(cmake/Package.cmake)

if(ASSERTCAT_TESTS)
  find_package(GTest CONFIG QUIET)
endif()
if(GTest_FOUND)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
