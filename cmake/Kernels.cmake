# add_kernels(TARGET SOURCE...) compiles each *.simd.c source once for each instruction set and adds all the builds
# to TARGET. core/simd.h picks one at start-up.

# Sanitizers make kernels many times slower to build. The three builds have one source, so only the one that this
# processor picks is sanitized.
if(THRONG_SANITIZE)
  include(CheckCSourceRuns)
  set(sanitized_kernels scalar)
  foreach(candidate avx2:avx2 avx512:avx512vl)
    string(REPLACE ":" ";" candidate ${candidate})
    list(POP_BACK candidate feature)
    check_c_source_runs("int main(void) { return !__builtin_cpu_supports(\"${feature}\"); }" HAS_${feature})
    if(HAS_${feature})
      set(sanitized_kernels ${candidate})
    endif()
  endforeach()
endif()

function(add_kernel_build target name lanes options)
  add_library(${target}_${name} OBJECT ${ARGN})
  target_compile_definitions(${target}_${name} PRIVATE WIDE_LANES=${lanes})
  target_compile_options(${target}_${name} PRIVATE ${options})
  if(THRONG_SANITIZE AND NOT name STREQUAL sanitized_kernels)
    target_compile_options(${target}_${name} PRIVATE -fno-sanitize=all)
  endif()
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${name}>)
endfunction()

function(add_kernels target)
  if(NOT ARGN)
    return()
  endif()
  add_kernel_build(${target} scalar 1 -fno-tree-vectorize ${ARGN})
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(CMAKE_EXPORT_COMPILE_COMMANDS OFF) # editors and linters need to see each source only once
    set(both -mfma -mbmi -mbmi2 -mpopcnt)
    # With 16 registers, GCC's kernels are about 2 % faster if it orders instructions before it assigns those.
    set(ordered "$<$<C_COMPILER_ID:GNU>:-fschedule-insns>" "$<$<C_COMPILER_ID:GNU>:-fsched-pressure>")
    add_kernel_build(${target} avx2 8 "-mavx2;${both};${ordered}" ${ARGN})
    set(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl)
    if(THRONG_EMULATE_AVX512)
      set(emulated "-include${PROJECT_SOURCE_DIR}/tests/avx512/emulated.h" -Wno-psabi -mavx2)
      set_source_files_properties(${PROJECT_SOURCE_DIR}/src/core/simd.c PROPERTIES COMPILE_OPTIONS "${emulated}")
      set(avx512 ${emulated} -O1 -w) # the real build checks these sources for warnings
    endif()
    add_kernel_build(${target} avx512 16 "${avx512};${both}" ${ARGN})
  endif()
endfunction()
