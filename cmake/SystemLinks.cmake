# Adds to the staged .deb what lets shells, man and pkg-config find an installation in /opt. CMake looks there itself.
set(root ${CPACK_TEMPORARY_DIRECTORY}/product)
set(prefix ${root}${CPACK_PACKAGING_INSTALL_PREFIX})

file(GLOB parts RELATIVE ${prefix} ${prefix}/bin/* ${prefix}/share/man/*/* ${prefix}/share/doc/*
     ${prefix}/share/*/*completions*/*)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  file(MAKE_DIRECTORY ${root}/usr/${folder})
  file(RELATIVE_PATH target ${root}/usr/${folder} ${prefix}/${part})
  file(CREATE_LINK ${target} ${root}/usr/${part} SYMBOLIC)
endforeach()

file(READ ${prefix}/lib/pkgconfig/acctune.pc description)
string(REPLACE "\${pcfiledir}/../.." ${CPACK_PACKAGING_INSTALL_PREFIX} description "${description}")
file(WRITE ${root}/usr/lib/pkgconfig/acctune.pc "${description}")
