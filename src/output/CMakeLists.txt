assertcat_library(assertcat_audit assertcat_report)

# The page's style and script become string literals, again whenever they change.
file(READ report/page.css PAGE_STYLE)
file(READ report/page.js PAGE_SCRIPT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.css report/page.js)
configure_file(report/html_assets.cpp.in html_assets.cpp @ONLY)
target_sources(assertcat_output PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/html_assets.cpp)
