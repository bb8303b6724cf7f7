# Collects the licences of all that is linked into the program in build/licenses, from the packages
# that it is built with. tests/e2e/test_package.py checks this list against the link line.
set(LICENSE_FOLDER ${PROJECT_BINARY_DIR}/licenses)
file(REMOVE_RECURSE ${LICENSE_FOLDER})

function(collect_license name file)
  if(NOT EXISTS ${file})
    set(MISSING_LICENSES ${MISSING_LICENSES} ${file} PARENT_SCOPE)
    return()
  endif()
  configure_file(${file} ${LICENSE_FOLDER}/${name} COPYONLY NO_SOURCE_PERMISSIONS)
  # Debian's files point to the common licences instead of quoting them.
  file(READ ${file} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" commons "${text}")
  foreach(common IN LISTS commons)
    cmake_path(GET common FILENAME common_name)
    if(EXISTS ${common})
      configure_file(${common} ${LICENSE_FOLDER}/common-licenses/${common_name} COPYONLY)
    endif()
  endforeach()
endfunction()

# Each is NAME=DEBIAN_PACKAGE.
set(linked_packages
    clang=libclang-19-dev
    cli11=libcli11-dev
    fmt=libfmt-dev
    gcc-runtime=libstdc++6
    glibc=libc6-dev
    icu=libicu-dev
    libarchive=libarchive-dev
    libdeflate=libdeflate-dev
    libfyaml=libfyaml-dev
    llvm=llvm-19-dev
    nlohmann-json=nlohmann-json3-dev
    openssl=libssl-dev
    tomlplusplus=libtomlplusplus-dev
    zlib=zlib1g-dev
    zstd=libzstd-dev)
foreach(pair IN LISTS linked_packages)
  string(REGEX MATCH "(.+)=(.+)" pair ${pair})
  collect_license(${CMAKE_MATCH_1} /usr/share/doc/${CMAKE_MATCH_2}/copyright)
endforeach()

set(npm ${PROJECT_BINARY_DIR}/grammars)
collect_license(tree-sitter ${npm}/tree-sitter/package/LICENSE)
collect_license(tree-sitter-unicode
                ${npm}/tree-sitter/package/vendor/tree-sitter/lib/src/unicode/LICENSE)
collect_license(tree-sitter-bash ${npm}/tree-sitter-bash/package/LICENSE)
collect_license(tree-sitter-go ${npm}/tree-sitter-go/package/LICENSE)
collect_license(tree-sitter-python ${npm}/tree-sitter-python/package/LICENSE)
collect_license(tree-sitter-rust ${npm}/tree-sitter-rust/package/LICENSE)

# Building works without them; handing the program on does not.
if(MISSING_LICENSES)
  install(CODE "message(FATAL_ERROR \"These licence files are missing: ${MISSING_LICENSES}\")")
endif()
