from evtorch.cli import main

main()
