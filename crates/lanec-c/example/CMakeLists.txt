cmake_minimum_required(VERSION 3.16)
project(compile C)

# Configure with -DCMAKE_PREFIX_PATH=FOLDER, where FOLDER is a release's unpacked archive.
find_package(lanec REQUIRED)

add_executable(compile compile.c)
target_link_libraries(compile lanec::shared)

add_executable(compile-static compile.c)
target_link_libraries(compile-static lanec::static)
