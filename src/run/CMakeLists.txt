assertcat_library(assertcat_report assertcat_project)

# It is loaded into users' programs, so no flag of this build, such as a sanitizer's, applies to it.
set(voidstar ${CMAKE_CURRENT_BINARY_DIR}/libvoidstar.so)
add_custom_command(
  OUTPUT ${voidstar}
  COMMAND ${CMAKE_C_COMPILER} -O2 ${ASSERTCAT_WARNINGS} -shared -fPIC -nostdlib -ffreestanding
          $<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-Werror>
          -fno-stack-protector -fvisibility=hidden -s -Wl,-soname,libvoidstar.so
          -Wl,-z,nodelete,-z,noexecstack,--hash-style=both
          ${CMAKE_CURRENT_SOURCE_DIR}/voidstar/libvoidstar.c -o ${voidstar}
  DEPENDS voidstar/libvoidstar.c voidstar/protocol.h
  COMMAND_EXPAND_LISTS VERBATIM)
target_sources(assertcat_run PRIVATE ${voidstar})
set_source_files_properties(
  voidstar/library_bytes.cpp PROPERTIES OBJECT_DEPENDS ${voidstar}
                                        COMPILE_DEFINITIONS "VOIDSTAR_BUILT=\"${voidstar}\"")
