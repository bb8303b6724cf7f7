# Python sources may declare an encoding. Static glibc's iconv needs modules that a bare image
# lacks, so ICU decodes them. Its data is 31 MB; we link only the converters.
find_library(ICU_COMMON icuuc REQUIRED)
find_library(ICU_DATA icudata REQUIRED)
find_program(ICUPKG icupkg PATHS /usr/sbin REQUIRED)
find_file(ICU_VERSION_HEADER unicode/uvernum.h REQUIRED)
file(STRINGS ${ICU_VERSION_HEADER} icu_major REGEX "^#define U_ICU_VERSION_MAJOR_NUM")
string(REGEX MATCH "[0-9]+" icu_major "${icu_major}")

set(folder ${CMAKE_CURRENT_BINARY_DIR}/icu)
set(package icudt${icu_major}l.dat)
if(NOT EXISTS ${folder}/data.c)
  file(MAKE_DIRECTORY ${folder}/whole)
  file(ARCHIVE_EXTRACT INPUT ${ICU_DATA} DESTINATION ${folder}/whole PATTERNS "*.o")
  file(GLOB object ${folder}/whole/*.o)
  execute_process(COMMAND ${CMAKE_OBJCOPY} -O binary -j .rodata ${object} ${folder}/whole/${package}
                  COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${ICUPKG} --list ${folder}/whole/${package} OUTPUT_VARIABLE items
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "[^\n]*(\\.cnv|cnvalias\\.icu)\n" "" unwanted "${items}")
  file(WRITE ${folder}/whole/unwanted.txt "${unwanted}")
  execute_process(COMMAND ${ICUPKG} --remove ${folder}/whole/unwanted.txt ${folder}/whole/${package}
                          ${folder}/${package} COMMAND_ERROR_IS_FATAL ANY)
  file(REMOVE_RECURSE ${folder}/whole)
  set(symbol icudt${icu_major}_dat)
  file(WRITE ${folder}/data.c "__asm__(\".section .rodata\\n.balign 16\\n.globl ${symbol}\\n"
                              "${symbol}: .incbin \\\"${folder}/${package}\\\"\\n.previous\");\n")
endif()

add_library(icu_data STATIC ${folder}/data.c)
add_library(icu_converters INTERFACE)
target_link_libraries(icu_converters INTERFACE ${ICU_COMMON} icu_data)
