# CPack runs this to make a wheel of what it has installed. The wheel holds no Python: installers put
# the program among their scripts, and the rest below their prefix.
set(name assertcat-${CPACK_PACKAGE_VERSION})
set(wheel ${CPACK_TOPLEVEL_DIRECTORY}/wheel)
set(info ${wheel}/${name}.dist-info)
set(data ${wheel}/${name}.data)
file(REMOVE_RECURSE ${wheel})
file(COPY ${CPACK_TEMPORARY_DIRECTORY}/bin/assertcat DESTINATION ${data}/scripts)
file(COPY ${CPACK_TEMPORARY_DIRECTORY}/share DESTINATION ${data}/data PATTERN doc EXCLUDE)
file(COPY ${CPACK_TEMPORARY_DIRECTORY}/share/doc/assertcat/licenses DESTINATION ${info})

file(GLOB_RECURSE licenses RELATIVE ${info}/licenses ${info}/licenses/*)
list(TRANSFORM licenses REPLACE "(.+)" "License-File: \\1\n")
file(WRITE ${info}/METADATA "Metadata-Version: 2.4
Name: assertcat
Version: ${CPACK_PACKAGE_VERSION}
Summary: ${CPACK_PACKAGE_DESCRIPTION_SUMMARY}
" ${licenses})

# A static program needs no C library, so it suits glibc and musl alike.
file(WRITE ${info}/WHEEL "Wheel-Version: 1.0
Generator: assertcat
Root-Is-Purelib: false
Tag: py3-none-manylinux_2_17_${CPACK_WHEEL_PROCESSOR}
Tag: py3-none-manylinux2014_${CPACK_WHEEL_PROCESSOR}
Tag: py3-none-musllinux_1_1_${CPACK_WHEEL_PROCESSOR}
")

execute_process(COMMAND /usr/bin/python3 -m wheel pack ${wheel} -d ${CPACK_TOPLEVEL_DIRECTORY}
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(GLOB CPACK_EXTERNAL_BUILT_PACKAGES ${CPACK_TOPLEVEL_DIRECTORY}/${name}-*.whl)
