from symgates.cli import main

main()
