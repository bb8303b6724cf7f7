assertcat_library(assertcat_trees assertcat_model)
target_link_libraries(assertcat_cpp PRIVATE nlohmann_json::nlohmann_json)
llvm_archives(
  assertcat_cpp
  clangFrontend clangDriver clangSerialization clangParse clangSema clangAPINotes clangAnalysis
  clangASTMatchers clangEdit clangAST clangLex clangSupport clangBasic
  LLVMFrontendOpenMP LLVMFrontendHLSL LLVMCore LLVMOption LLVMTargetParser LLVMBinaryFormat
  LLVMBitstreamReader LLVMRemarks LLVMMC LLVMMCParser LLVMDebugInfoCodeView
  LLVMProfileData LLVMWindowsDriver LLVMObject LLVMDebugInfoDWARF LLVMTextAPI LLVMBitReader
  LLVMIRReader LLVMAsmParser)

# The headers that come with the compiler, not the C library, and that the C library includes.
file(GLOB built_in_folder ${LLVM_PREFIX}/lib/clang/*/include)
list(GET built_in_folder 0 built_in_folder)
file(GLOB built_in_headers ${built_in_folder}/std*.h ${built_in_folder}/__std*.h)
foreach(name float.h inttypes.h iso646.h limits.h)
  list(APPEND built_in_headers ${built_in_folder}/${name})
endforeach()
set(rows "")
foreach(header IN LISTS built_in_headers)
  cmake_path(GET header FILENAME name)
  file(READ ${header} text)
  string(APPEND rows "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_headers.inc CONTENT "@rows@" @ONLY)
target_include_directories(assertcat_cpp PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
