include(GNUInstallDirs)
install(TARGETS assertcat)
