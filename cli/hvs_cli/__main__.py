from hvs_cli.main import main

main(prog_name="hvs")
