assertcat_library(assertcat_model nlohmann_json::nlohmann_json)
find_library(FYAML_ARCHIVE fyaml REQUIRED)
target_link_libraries(assertcat_source PRIVATE tree_sitter ${FYAML_ARCHIVE})
