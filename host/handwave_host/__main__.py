from handwave_host.cli import main

main(prog_name="handwave")
