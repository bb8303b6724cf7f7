# What `cmake --install` installs, and the .tar.gz and .deb that hold the same.
include(GNUInstallDirs)
include(${PROJECT_SOURCE_DIR}/packaging/Licenses.cmake)

install(TARGETS assertcat)
install(FILES README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs examples ${LICENSE_FOLDER} TYPE DOC USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR TGZ DEB)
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
