fn main() -> std::process::ExitCode {
    faturista::cli::main()
}
