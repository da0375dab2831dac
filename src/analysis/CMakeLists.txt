pkg_check_modules(isl REQUIRED IMPORTED_TARGET isl)
acctune_component(analysis USES ir LIBRARIES PkgConfig::isl)
