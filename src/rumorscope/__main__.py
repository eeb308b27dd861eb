from rumorscope.cli import main

main()
