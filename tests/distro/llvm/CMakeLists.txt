# A stand-in for LLVM, with the targets that bench/clang/llvm.spec builds.
cmake_minimum_required(VERSION 3.16)
project(llvm CXX)
add_subdirectory(lib/Support)
install(TARGETS clang)
install(PROGRAMS $<TARGET_FILE:clang> TYPE BIN RENAME clang++)
add_custom_target(distribution DEPENDS clang)
add_custom_target(install-distribution ${CMAKE_COMMAND} --install . DEPENDS clang)
