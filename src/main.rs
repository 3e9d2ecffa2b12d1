fn main() -> std::process::ExitCode {
    toadscript::cli_main()
}
