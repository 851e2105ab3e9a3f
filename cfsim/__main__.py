from cfsim.cli.main import main

main()
