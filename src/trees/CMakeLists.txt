# Of these archives the linker takes only the tar reader, two filters and SHA-2. LLVM's SHA-256
# does not use the processor's instructions, and would take longer than decompressing.
find_library(LIBARCHIVE_ARCHIVE archive REQUIRED)
find_library(CRYPTO_ARCHIVE crypto REQUIRED)
assertcat_library(assertcat_source assertcat_model nlohmann_json::nlohmann_json ${LIBARCHIVE_ARCHIVE}
                  ${CRYPTO_ARCHIVE} ${ZLIB_ARCHIVE} ${ZSTD_ARCHIVE})
target_link_libraries(assertcat_trees PRIVATE tree_sitter_bash)
