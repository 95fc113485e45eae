from phylomotif.cli.main import main

main()
