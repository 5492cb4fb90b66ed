# The core as a component of ESP-IDF 5, whose own mbedTLS it uses.
idf_component_register(SRCS board.c INCLUDE_DIRS . PRIV_REQUIRES driver esp_app_format esp_timer mbedtls)

get_filename_component(firmware "${COMPONENT_DIR}/../../.." ABSOLUTE)
idf_build_get_property(python PYTHON)
execute_process(
  COMMAND ${python} -m tools.native firmware sources
  WORKING_DIRECTORY "${firmware}/../.."
  OUTPUT_VARIABLE fetched OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Fetching PQClean and mlkem-native needs Cargo, and Python 3.11 or later")
endif()
string(REPLACE "\n" ";" fetched "${fetched}")
list(POP_FRONT fetched pqclean pqclean_version mlkem_native mlkem_native_version)

file(GLOB sources "${firmware}/core/*.c" "${pqclean}/crypto_kem/ml-kem-*/clean/*.c"
     "${pqclean}/crypto_sign/ml-dsa-*/clean/*.c")
set(fips202 "${CMAKE_CURRENT_BINARY_DIR}/fips202.c")
file(WRITE "${fips202}" "#define PQLAB_REPLACE_MALLOC\n#include \"pqlab_heap.h\"\n"
     "#include \"${pqclean}/common/fips202.c\"\n")
foreach(size 512 768 1024)
  set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/mlkem${size}.c")
  file(WRITE "${wrapper}" "#define MLK_CONFIG_PARAMETER_SET ${size}\n"
       "#include \"${mlkem_native}/mlkem_native_bcm.c\"\n")
  list(APPEND sources "${wrapper}")
endforeach()
target_sources(${COMPONENT_LIB} PRIVATE ${sources} "${fips202}")
target_include_directories(${COMPONENT_LIB} PRIVATE
  "${firmware}/core" "${firmware}/config" "${pqclean}" "${pqclean}/common")

if(CONFIG_COMPILER_OPTIMIZATION_SIZE)
  set(optimization Os)
elseif(CONFIG_COMPILER_OPTIMIZATION_PERF)
  set(optimization O2)
elseif(CONFIG_COMPILER_OPTIMIZATION_NONE)
  set(optimization O0)
else()
  set(optimization Og)
endif()

set(acceleration)
foreach(option HARDWARE_MPI HARDWARE_SHA HARDWARE_AES HARDWARE_ECC LARGE_KEY_SOFTWARE_MPI)
  if(CONFIG_MBEDTLS_${option})
    list(APPEND acceleration ${option})
  endif()
endforeach()
if(NOT acceleration)
  set(acceleration none)
endif()
list(JOIN acceleration ", " acceleration)

get_filename_component(compiler "${CMAKE_C_COMPILER}" NAME)
target_compile_definitions(${COMPONENT_LIB} PRIVATE
  "PQLAB_CHIP=\"${IDF_TARGET}\""
  "PQLAB_PLATFORM=\"ESP-IDF ${IDF_VERSION_MAJOR}.${IDF_VERSION_MINOR}.${IDF_VERSION_PATCH}\""
  "PQLAB_COMPILER=\"${compiler}\""
  "PQLAB_FLAGS=\"-${optimization} and those of ESP-IDF\""
  "PQLAB_OPTIMIZATION=\"${optimization}\""
  "PQLAB_ACCELERATION=\"${acceleration}\""
  "PQLAB_PQCLEAN=\"${pqclean_version}\""
  "PQLAB_MLKEM_NATIVE=\"${mlkem_native_version}\""
  "PQLAB_STACK_ROOM=${CONFIG_PQLAB_STACK_ROOM}")
