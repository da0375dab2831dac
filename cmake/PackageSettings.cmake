# CPack reads this once for each kind of package.
if(CPACK_GENERATOR STREQUAL DEB)
  # Not /usr: the driver gives gcc its include folder with -isystem, which for /usr/include would break the C++ library.
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/acctune)
  set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY OFF)
  set(CPACK_COMPONENTS_ALL product)
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_PRODUCT_PACKAGE_NAME acctune)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The acctune developers")
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libstdc++6 (>= 12), gcc (>= 4:12), g++ (>= 4:12)")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS gfortran)
  set(CPACK_DEBIAN_PRODUCT_DESCRIPTION
      "It finds the fastest schedule for each compute region of an unmodified program.\nA GPU needs NVIDIA's driver and NVRTC.")
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/SystemLinks.cmake)
endif()
