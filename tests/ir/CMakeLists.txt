acctune_tests(ir LIBRARIES acctune_ir)
