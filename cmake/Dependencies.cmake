# Libraries that several folders use. One that a single folder needs is found in that folder.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

# LLVM's own CMake package links zlib, zstd and Z3 as shared libraries, so we name its archives.
find_program(LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE LLVM_PREFIX
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_library(ZLIB_ARCHIVE z REQUIRED)
find_library(ZSTD_ARCHIVE zstd REQUIRED)

add_library(llvm_support INTERFACE)
target_include_directories(llvm_support SYSTEM INTERFACE ${LLVM_PREFIX}/include)
target_link_libraries(
  llvm_support INTERFACE ${LLVM_PREFIX}/lib/libLLVMSupport.a ${LLVM_PREFIX}/lib/libLLVMDemangle.a
                         ${ZLIB_ARCHIVE} ${ZSTD_ARCHIVE} Threads::Threads)

# llvm_archives(TARGET NAME...) makes TARGET link lib<NAME>.a of LLVM or Clang, in any order.
function(llvm_archives target)
  list(TRANSFORM ARGN REPLACE "(.+)" "${LLVM_PREFIX}/lib/lib\\1.a")
  list(JOIN ARGN "," archives)
  target_link_libraries(${target} PRIVATE "$<LINK_GROUP:RESCAN,${archives}>" llvm_support)
endfunction()
