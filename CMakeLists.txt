cmake_minimum_required(VERSION 3.25)
project(acctune VERSION 0.1.0 DESCRIPTION "An autotuning compiler and runtime for OpenACC" LANGUAGES C CXX)

option(ACCTUNE_TESTS "Build the tests" ON)
option(ACCTUNE_BENCHMARKS "Build the benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME product)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-designated-field-initializers -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections)
add_link_options(-fuse-ld=lld -Wl,--gc-sections)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(cmake/Components.cmake)
include(cmake/Package.cmake)
include(cmake/Sanitizers.cmake)

file(GLOB components CONFIGURE_DEPENDS src/*/CMakeLists.txt)
acctune_add_folders(${components})

if(ACCTUNE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(ACCTUNE_BENCHMARKS)
  add_subdirectory(bench)
endif()

acctune_package()
