# A release build of clang and lld for x86 alone, the same in every stage.
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(CMAKE_C_COMPILER clang-22 CACHE STRING "")
set(CMAKE_CXX_COMPILER clang++-22 CACHE STRING "")
set(CMAKE_INSTALL_PREFIX /usr CACHE PATH "")
set(LLVM_ENABLE_PROJECTS "clang;lld" CACHE STRING "")
set(LLVM_TARGETS_TO_BUILD X86 CACHE STRING "")
set(LLVM_DISTRIBUTION_COMPONENTS "llvm-driver;clang;clang-resource-headers;lld" CACHE STRING "")
# These three shorten the builds: one program for both tools, so one LTO link; precompiled headers;
# and the machine's own table generators.
set(LLVM_TOOL_LLVM_DRIVER_BUILD ON CACHE BOOL "")
set(CMAKE_PROJECT_LLVM_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/headers.cmake CACHE FILEPATH "")
set(LLVM_TABLEGEN /usr/bin/llvm-tblgen-22 CACHE FILEPATH "")
set(CLANG_TABLEGEN /usr/lib/llvm-22/bin/clang-tblgen CACHE FILEPATH "")
set(LLVM_USE_LINKER lld CACHE STRING "")
set(LLVM_PARALLEL_LINK_JOBS 1 CACHE STRING "")
set(LLVM_ENABLE_ZLIB FORCE_ON CACHE STRING "")
# So that the packages' links train lld.
set(CLANG_DEFAULT_LINKER lld CACHE STRING "")

foreach(option
    CLANG_ENABLE_STATIC_ANALYZER CLANG_PLUGIN_SUPPORT LLVM_APPEND_VC_REV LLVM_ENABLE_BINDINGS
    LLVM_ENABLE_LIBEDIT LLVM_ENABLE_LIBXML2 LLVM_ENABLE_ZSTD LLVM_INCLUDE_BENCHMARKS
    LLVM_INCLUDE_DOCS LLVM_INCLUDE_EXAMPLES LLVM_INCLUDE_TESTS)
  set(${option} OFF CACHE BOOL "")
endforeach()
