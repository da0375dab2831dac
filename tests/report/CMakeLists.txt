acctune_tests(report LIBRARIES acctune_report)
