acctune_component(directive USES support)
