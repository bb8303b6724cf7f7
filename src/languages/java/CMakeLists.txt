find_library(DEFLATE_ARCHIVE deflate REQUIRED)
assertcat_library(assertcat_bytecode ${DEFLATE_ARCHIVE})
