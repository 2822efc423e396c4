from churnsite.cli import main

main()
