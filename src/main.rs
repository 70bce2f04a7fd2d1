fn main() -> std::process::ExitCode {
    shapewright::run_command_line()
}
