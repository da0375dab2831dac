acctune_component(support LIBRARIES Threads::Threads)
target_link_libraries(acctune_support PUBLIC fmt::fmt)
