fn main() -> std::process::ExitCode {
    faturista::main()
}
