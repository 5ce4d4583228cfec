# This gives `find_package(lanec)` the targets lanec::shared, lanec::static and lanec::command. It lies in
# lib/cmake/lanec of a release's archive.
get_filename_component(lanec_ROOT_FOLDER "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(TARGET lanec::shared)
  return()
endif()

add_library(lanec::shared SHARED IMPORTED)
add_library(lanec::static STATIC IMPORTED)
add_executable(lanec::command IMPORTED)
set_target_properties(lanec::shared lanec::static PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${lanec_ROOT_FOLDER}/include")
set_target_properties(lanec::static PROPERTIES IMPORTED_LOCATION "${lanec_ROOT_FOLDER}/lib/liblanec_c.a")

if(WIN32)
  set_target_properties(lanec::command PROPERTIES IMPORTED_LOCATION "${lanec_ROOT_FOLDER}/bin/lanec.exe")
  set_target_properties(lanec::shared PROPERTIES
    IMPORTED_LOCATION "${lanec_ROOT_FOLDER}/bin/lanec_c.dll"
    IMPORTED_IMPLIB "${lanec_ROOT_FOLDER}/lib/lanec_c.lib")
  target_link_libraries(lanec::static INTERFACE ntdll userenv ws2_32 dbghelp)
else()
  set_target_properties(lanec::command PROPERTIES IMPORTED_LOCATION "${lanec_ROOT_FOLDER}/bin/lanec")
  set_target_properties(lanec::shared PROPERTIES
    IMPORTED_LOCATION "${lanec_ROOT_FOLDER}/lib/liblanec_c.so"
    IMPORTED_NO_SONAME TRUE)
  target_link_libraries(lanec::static INTERFACE pthread dl m)
endif()
