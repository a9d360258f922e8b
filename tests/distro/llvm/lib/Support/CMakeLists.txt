add_executable(clang driver.cpp)
