# An ESP-IDF project that only starts the component beside it.
cmake_minimum_required(VERSION 3.16)
set(EXTRA_COMPONENT_DIRS "${CMAKE_CURRENT_LIST_DIR}/pqlab")
include($ENV{IDF_PATH}/tools/cmake/project.cmake)
project(pqlab_firmware)
