from whyso.ui.cli import main

main()
