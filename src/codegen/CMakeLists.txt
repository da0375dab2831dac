acctune_component(codegen USES ir analysis)
