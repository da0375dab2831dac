# Clang's own CMake targets pull in the shared LLVM, so the archives are named one by one.
find_program(LLVM_CONFIG llvm-config-22 REQUIRED)
function(llvm_config result)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE words COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(words UNIX_COMMAND "${words}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()
llvm_config(llvm_root --prefix)
llvm_config(llvm_archives --link-static --libfiles support option frontendopenmp frontendopenacc frontendhlsl
            windowsdriver profiledata plugins targetparser)
set(clang_archives Tooling Frontend Driver Options Parse Serialization Sema APINotes AnalysisLifetimeSafety Analysis
                   Edit ASTMatchers AST Lex Basic Support)
list(TRANSFORM clang_archives REPLACE ".+" "${llvm_root}/lib/libclang\\0.a")

# What all languages share includes neither Clang nor Flang.
file(GLOB common_sources CONFIGURE_DEPENDS common/*.cpp)
add_library(acctune_frontend_common STATIC ${common_sources})
target_include_directories(acctune_frontend_common PUBLIC ${PROJECT_BINARY_DIR}/components/frontend)
target_link_libraries(acctune_frontend_common PUBLIC acctune_support acctune_ir acctune_directive PRIVATE fmt::fmt)
acctune_share_precompiled_headers(acctune_frontend_common acctune_precompiled)

acctune_component(frontend USES frontend_common LIBRARIES fmt::fmt ${clang_archives} ${llvm_archives} z zstd)
get_target_property(clang_sources acctune_frontend SOURCES)
list(FILTER clang_sources EXCLUDE REGEX "/src/frontend/(common|fortran)/")
set_target_properties(acctune_frontend PROPERTIES SOURCES "${clang_sources}")
target_include_directories(acctune_frontend SYSTEM PRIVATE ${llvm_root}/include)
# As the archives were built.
target_compile_definitions(acctune_frontend PRIVATE NDEBUG)
target_precompile_headers(acctune_frontend PRIVATE clang.h)
# The time goes to Clang's parser, which is built already. Optimising the code around it only slows the build.
target_compile_options(acctune_frontend PRIVATE -O0)

# The headers that a compiler brings itself, without those for other languages and processors.
file(GLOB own_headers ${llvm_root}/lib/clang/22/include/*.h)
list(FILTER own_headers EXCLUDE REGEX
     "/(__clang_|altivec|amo|andes|arm|hexagon|htm|hvx|larch|las?x|lsx|msa|opencl|riscv|s390|sifive|vec|vel|wasm|ISO_)[^/]*$")
file(COPY ${own_headers} DESTINATION ${PROJECT_BINARY_DIR}/lib/acctune/clang/include)
install(FILES ${own_headers} DESTINATION lib/acctune/clang/include)

option(ACCTUNE_FORTRAN "Build the Fortran front end" ON)
if(ACCTUNE_FORTRAN)
  add_subdirectory(fortran)
endif()
