# What `cmake --install` installs, and the .tar.gz, .deb and wheel that hold the same.
include(GNUInstallDirs)
include(${PROJECT_SOURCE_DIR}/packaging/Licenses.cmake)

install(TARGETS assertcat)
install(FILES README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs examples ${LICENSE_FOLDER} TYPE DOC USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)

# install_printed(FILE ARGUMENTS) installs what the program prints as share/FILE.
function(install_printed file arguments)
  set(printed ${PROJECT_BINARY_DIR}/share/${file})
  cmake_path(GET printed PARENT_PATH folder)
  install(CODE "file(MAKE_DIRECTORY \"${folder}\")
                execute_process(COMMAND \"$<TARGET_FILE:assertcat>\" ${arguments}
                                OUTPUT_FILE \"${printed}\" COMMAND_ERROR_IS_FATAL ANY)")
  cmake_path(GET file PARENT_PATH destination)
  install(FILES ${printed} DESTINATION ${CMAKE_INSTALL_DATADIR}/${destination})
endfunction()

install_printed(man/man1/assertcat.1 "help --format man")
install_printed(bash-completion/completions/assertcat "completion bash")
install_printed(fish/vendor_completions.d/assertcat.fish "completion fish")
install_printed(zsh/site-functions/_assertcat "completion zsh")
# Below /usr, Debian's zsh looks only here.
install_printed(zsh/vendor-completions/_assertcat "completion zsh")

set(CPACK_GENERATOR TGZ DEB External)
set(CPACK_EXTERNAL_ENABLE_STAGING ON)
set(CPACK_EXTERNAL_PACKAGE_SCRIPT ${PROJECT_SOURCE_DIR}/packaging/Wheel.cmake)
set(CPACK_WHEEL_PROCESSOR ${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_FILE_NAME assertcat-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_VENDOR "The assertcat project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "One static program that lists the assertions in a folder or a container image,
writes the manifest that declares them, and runs test templates locally.")
include(CPack)
