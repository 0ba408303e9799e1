from facespace.cli import main

main()
