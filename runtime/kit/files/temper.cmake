# Builds with this kit: cmake -B build --toolchain KIT/temper.cmake
set(CMAKE_C_COMPILER "${CMAKE_CURRENT_LIST_DIR}/bin/cc" CACHE FILEPATH "C compiler")
set(CMAKE_CXX_COMPILER "${CMAKE_CURRENT_LIST_DIR}/bin/c++" CACHE FILEPATH "C++ compiler")
